// The text form (.sir), which docs/ir.md describes. Printing and parsing lose nothing but the handles' numbers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/shader.h"
#include "runtime/base/error.h"

namespace shrike::ir {

inline constexpr uint32_t kTextVersion = 1;

// A remark to print under an instruction.
struct Note {
  InstrId instr;
  // The source to point at, or -1.
  int src = -1;
  std::string text;
};

// "32" or "16x4".
std::string FormatShape(Shape shape);

// The tree and the instruction lists must be sound. Anything else may be wrong, and prints as well as it can.
std::string Print(const Shader& shader, const std::vector<Note>& notes = {});

// Checks syntax, names and limits, and gives errors as "line L, column C: cause". The result may still be invalid IR.
Result<Shader> Parse(std::string_view text);

}  // namespace shrike::ir
