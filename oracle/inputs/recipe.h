// What an input style and a seed mean: how wild the values are, and how large the launch and its arrays.
#pragma once

#include <cstdint>

#include "oracle/inputs/make_case.h"

namespace shrike::oracle {

struct Recipe {
  bool negative_floats = false;
  // Small integers lie in this range.
  int32_t lowest_integer = 0;
  int32_t highest_integer = 0;
  // Whether small integers and built-in indices stay below the interface's index_limit.
  bool respects_index_limit = true;
  // One number in so many is an edge or random value. 0 for none.
  uint32_t wild_floats = 0;
  uint32_t wild_integers = 0;
  // One wild float in so many is a zero, a NaN, an infinity, a denormal or an extreme. 0 for none.
  uint32_t special_floats = 0;
  // Whether half the wild integers are the least one or -1.
  bool signed_edges = false;
  // In place of all the above, zero for every integer, or the least value for every signed one.
  enum class Integers : uint8_t { kVaried, kZero, kLeast } integers = Integers::kVaried;

  // Odd formats, sizes, samplers and buffer offsets, rather than the most forgiving ones.
  bool varied = false;
  // About how many invocations to launch. With more than a subgroup's worth, there are several workgroups.
  uint32_t invocations = 1;
  LaunchWishes wishes;
  // A runtime array has so many elements for each invocation, and so many more.
  uint32_t elements_per_invocation = 1;
  uint32_t spare_elements = 0;
  // The length of a runtime array of descriptors.
  uint32_t descriptors = 1;
};

// Within a style, consecutive seeds take turns at its mixes.
Recipe ChooseRecipe(const Interface& interface, InputStyle style, uint64_t seed);

// The same values in the smallest arrays and images, for an interface that would otherwise pass a limit.
Recipe Frugal(Recipe recipe);

}  // namespace shrike::oracle
