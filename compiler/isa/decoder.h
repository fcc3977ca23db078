// Machine code to instructions.
#pragma once

#include <cstdint>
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
};

// Takes any bytes, and accepts exactly those that Encode can produce.
Result<std::vector<DecodedInstruction>> Decode(ByteSpan code);

}  // namespace shrike::isa
