// The optional rules for the layout of blocks that a module relies on.
#pragma once

#include <cstdint>
#include <span>

namespace shrike::fuzz {

// Whether the module is valid only under the feature scalarBlockLayout, which is --scalar-block-layout to spirv-val
// and spirv-opt. False for a module that is invalid either way.
bool NeedsScalarBlockLayout(std::span<const uint32_t> words);

}  // namespace shrike::fuzz
