// Small modules for the front end's tests, and a way to run them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/shader.h"
#include "runtime/device/case.h"

namespace shrike::testing {

using Words = std::vector<uint32_t>;

// The parts of a compute module in assembly. `body` follows the entry block's start, which defines %lane, the
// invocation's index, and %slot, a pointer to its word of the buffer %data. Types (%void, %bool, %uint, %uvec4, %float,
// %ulong, the pointers %local and %word) and the constants %0 to %9, %true and %false are there too.
struct Module {
  std::string_view body = "OpReturn";
  std::string_view declarations;
  std::string_view annotations;
  std::string_view functions;
  std::string_view capabilities;
  // The variables that the entry point lists besides its index.
  std::string_view interface;
  uint32_t lanes = 4;
};

SpirvProgram Assemble(const Module& module);
SpirvProgram Compile(std::string_view glsl, Stage stage);
// A compute shader with all arithmetic and subgroup extensions, and the buffer `uint data[]`.
SpirvProgram CompileMain(std::string_view body, std::string_view declarations = "", uint32_t lanes = 1);

// Throws unless the program gives valid IR.
ir::Shader TranslateValid(const SpirvProgram& program);
// Runs one workgroup on `data`, and returns what becomes of it. Throws on a fault or an undefined result.
Words Execute(const SpirvProgram& program, const Words& data);
size_t CountOps(const ir::Shader& shader, ir::Op op);

}  // namespace shrike::testing
