// The way out of the IR to other compilers: a SPIR-V module for Vulkan. docs/ir.md says what it keeps.
#pragma once

#include "compiler/ir/shader.h"
#include "compiler/passes/pass.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::spirv {

// What the shader needs that the writer cannot say in any form of the shader, or nothing.
std::string_view FindMissingFeature(const ir::Shader& shader);

// Applies those passes, if any, without which Write would refuse the shader.
void PrepareForWriting(const ir::Shader& shader, const passes::ApplyStep& apply);

// A program that runs the same cases as the shader, which must be valid. What SPIR-V cannot say is unsupported.
Result<SpirvProgram> Write(const ir::Shader& shader);

}  // namespace shrike::spirv
