#include "runtime/source/instructions.h"

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"

namespace shrike {

std::string_view SpirvInstruction::String(size_t index) const {
  const std::string_view text = AsText(AsBytes(operands.subspan(index)));
  return text.substr(0, text.find('\0'));
}

std::vector<SpirvInstruction> SplitInstructions(std::span<const uint32_t> words) {
  std::vector<SpirvInstruction> instructions;
  for (size_t start = kSpirvHeaderWords; start < words.size();) {
    const size_t length = words[start] >> spv::WordCountShift;
    SHRIKE_CHECK(length > 0 && length <= words.size() - start, "the module was not validated");
    instructions.push_back(
        {static_cast<spv::Op>(words[start] & spv::OpCodeMask), words.subspan(start + 1, length - 1)});
    start += length;
  }
  return instructions;
}

}  // namespace shrike
