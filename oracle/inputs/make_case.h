// Seeded resources and stage inputs for a program that comes without any.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "oracle/inputs/interface.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// The retry ladder: when a case compares nothing, the next style is more likely to.
enum class InputStyle : uint8_t {
  kMixed,          // Small, edge and random values, in a mix that the seed chooses.
  kSmall,          // Small positive values, and generous runtime arrays.
  kOneWorkgroup,   // Tamer still, and one workgroup or one subgroup.
  kOneInvocation,  // The tamest values, and one invocation, quad, primitive or workgroup.
};

inline constexpr std::array kInputStyles = {InputStyle::kMixed, InputStyle::kSmall, InputStyle::kOneWorkgroup,
                                            InputStyle::kOneInvocation};

// What a caller may decide in place of the style.
struct LaunchWishes {
  std::optional<std::array<uint32_t, 3>> workgroups;
  // The least width and height of a flat image.
  uint32_t image_side = 0;

  auto operator<=>(const LaunchWishes&) const = default;
};

// The same arguments give the same case. Consecutive seeds take turns at a style's mixes, of which kMixed has four and
// the others two. An interface past the limits is unsupported.
Result<Case> MakeCase(const Interface& interface, uint64_t seed, InputStyle style, const LaunchWishes& wishes = {});

// Further cases for a program that divides integers, with the values that a random choice seldom puts in the one place
// that matters: a zero divisor, and the least dividend. Most programs get none.
std::vector<Case> MakeDivisionCases(const Interface& interface, uint64_t seed);

}  // namespace shrike::oracle
