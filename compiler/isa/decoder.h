// Machine code to instructions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "compiler/isa/instruction.h"
#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike::isa {

struct DecodedInstruction {
  Instruction instruction;
  // Its place in the code, in bytes.
  uint32_t offset = 0;
  uint32_t size = 0;

  // The offset that a branch goes to.
  int64_t target() const { return int64_t{offset} + size + 4 * int64_t{instruction.immediate}; }
};

// Takes any bytes, and accepts exactly those that Encode can produce.
Result<std::vector<DecodedInstruction>> Decode(ByteSpan code);

// The index of the instruction that starts at `offset`.
std::optional<uint32_t> FindInstruction(std::span<const DecodedInstruction> instructions, int64_t offset);

}  // namespace shrike::isa
