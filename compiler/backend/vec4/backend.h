// The vec4 back end: from IR to a kernel for a machine with four-wide registers. docs/vec4.md describes it.
#pragma once

#include <cstdint>

#include "compiler/ir/shader.h"
#include "compiler/passes/pass.h"
#include "runtime/abi/kernel.h"
#include "runtime/base/error.h"

namespace shrike::vec4 {

struct Output {
  // Its `vgprs` counts the four-wide registers.
  abi::Kernel kernel;
  uint32_t instructions = 0;
};

// Unsupported, with the cause, if the shader has a stage, an op or a bit size that the machine lacks. It takes IR in
// any form, though passes may yet remove what it refuses.
Result<void> CheckSupport(const ir::Shader& shader);

// Brings any valid shader, optimised or not, out of SSA and into the form that Compile takes, through registered
// passes.
void Lower(const ir::Shader& shader, const passes::ApplyStep& apply);

// Takes what Lower leaves. A shader that passes one of the machine's limits is unsupported.
Result<Output> Compile(const ir::Shader& shader);

}  // namespace shrike::vec4
