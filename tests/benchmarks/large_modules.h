// Compute shaders of any size. All that they compute depends on their input and reaches their output.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace shrike::bench {

struct LargeModule {
  std::string_view name;
  // SPIR-V assembly whose one function has about this many instructions.
  std::string (*write)(uint32_t instructions);
};

std::span<const LargeModule> LargeModules();

inline constexpr std::array<uint32_t, 2> kLargeSizes = {20'000, 200'000};

}  // namespace shrike::bench
