// With the capability for it, conformance tests lay out workgroup variables that are not blocks. The validator objects,
// though such a layout changes nothing. So it is shown the module without them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace shrike {

// Whether that is what the validator's message is about.
bool IsSurplusLayout(std::string_view complaint, std::span<const uint32_t> words);

struct StrippedModule {
  std::vector<uint32_t> words;
  // The old number of each instruction. Both count from 1, and 0 stays 0.
  std::vector<size_t> old_numbers;
};

// Keeps the layouts of only the types that are part of a block, or that a pointer into a buffer leads to.
StrippedModule StripSurplusLayouts(std::span<const uint32_t> words);

}  // namespace shrike
