// Instructions of the vec4 machine as bytes and as text.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "compiler/isa/vec4/instruction.h"
#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike::vec4 {

// An instruction with a violation fails a check.
Bytes Encode(std::span<const Instruction> instructions);
// Accepts exactly what Encode can give.
Result<std::vector<Instruction>> Decode(ByteSpan code);

std::string ToText(const Instruction& instruction);
// One numbered line for each instruction, indented by its nesting.
Result<std::string> Disassemble(ByteSpan code);

}  // namespace shrike::vec4
