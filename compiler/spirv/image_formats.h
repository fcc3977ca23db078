// SPIR-V's image formats, for both the front end and the writer.
#pragma once

#include <array>
#include <cstdint>

namespace shrike::spirv {

// The VkFormat of each Image Format, from the Vulkan specification's table of their compatibility.
inline constexpr auto kImageFormats = std::to_array<uint8_t>(
    {0,   109, 97, 100, 37,  38, 103, 83, 122, 76,  91, 64, 77, 16, 70,  9,  92, 78, 17, 71,  10,
     108, 96,  42, 99,  102, 82, 21,  75, 14,  107, 95, 41, 98, 68, 101, 81, 20, 74, 13, 110, 111});

}  // namespace shrike::spirv
