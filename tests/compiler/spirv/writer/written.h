// Running shaders by way of the SPIR-V writer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/ir/shader.h"
#include "runtime/device/case.h"

namespace shrike::testing {

// Writes a compute shader, validates the module, and runs it with garbage in undefined values and `buffer` at binding
// 0. Gives the buffer afterwards. Throws on any failure.
Bytes RunWritten(const ir::Shader& shader, const Bytes& buffer);

// The assembly of a shader that can be written as it is.
std::string AssemblyOf(const ir::Shader& shader);

}  // namespace shrike::testing
