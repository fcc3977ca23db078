// The instructions of a validated SPIR-V module, for the few facts that the runtime reads itself.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <vector>

namespace shrike {

inline constexpr size_t kSpirvHeaderWords = 5;

struct SpirvInstruction {
  spv::Op op = spv::Op::OpNop;
  std::span<const uint32_t> operands;

  // The literal string that starts at operand `index`.
  std::string_view String(size_t index) const;
};

std::vector<SpirvInstruction> SplitInstructions(std::span<const uint32_t> words);

}  // namespace shrike
