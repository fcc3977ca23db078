// The code between selection and encoding: the machine's own instructions, on virtual registers.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/shader.h"
#include "compiler/isa/vec4/instruction.h"
#include "runtime/abi/kernel.h"

namespace shrike::vec4 {

enum class Lifetime : uint8_t {
  kTemporary,  // Written in one run of straight code, which dominates all reads.
  kVariable,   // It may carry a value from one iteration of any loop around it to the next.
};

struct Program {
  std::vector<Instruction> code;
  // The registers below this hold arrays, and are physical already.
  uint32_t first_virtual = 0;
  // For each register from there on.
  std::vector<Lifetime> lifetimes;
  std::vector<abi::Binding> bindings;
};

Program SelectInstructions(const ir::Shader& shader);
// Makes every register physical, drops the moves that this makes needless, and returns how many registers there are.
uint32_t AllocateRegisters(Program& program);

}  // namespace shrike::vec4
