#include "oracle/inputs/recipe.h"

#include <array>

namespace shrike::oracle {
namespace {

constexpr auto kMixes = std::to_array<Recipe>({
    {.highest_integer = 7},
    {.negative_floats = true, .highest_integer = 15, .wild_floats = 16},
    {.lowest_integer = -4, .highest_integer = 12, .respects_index_limit = false, .wild_floats = 4, .wild_integers = 8},
    {.negative_floats = true, .highest_integer = 7, .wild_floats = 12, .wild_integers = 3, .special_floats = 4},
});

}  // namespace

Recipe ChooseRecipe(const Interface& interface, InputStyle style, uint64_t seed) {
  // Zero is the safest index, and one the safest divisor and count.
  const int32_t odd = seed % 2 == 0 ? 0 : 1;
  switch (style) {
    case InputStyle::kMixed:
      break;
    case InputStyle::kSmall:
      return {.lowest_integer = 1 - odd,
              .highest_integer = 3,
              .invocations = 36,
              .elements_per_invocation = 2,
              .spare_elements = 64,
              .descriptors = 16};
    case InputStyle::kOneWorkgroup:
      return {.lowest_integer = 1,
              .highest_integer = 1 + odd,
              .invocations = 8,
              .elements_per_invocation = 4,
              .spare_elements = 128,
              .descriptors = 32};
    case InputStyle::kOneInvocation:
      return {.highest_integer = odd, .elements_per_invocation = 8, .spare_elements = 1024, .descriptors = 128};
  }
  Recipe recipe = kMixes[seed % kMixes.size()];
  // The two wilder mixes dwell on the values that the program gives a meaning.
  if (interface.has_float_controls && recipe.wild_integers != 0) {
    recipe.wild_floats = 1;
    recipe.special_floats = recipe.special_floats == 0 ? 2 : 1;
  }
  recipe.signed_edges = interface.divides_signed;
  recipe.varied = true;
  recipe.invocations = 36;
  recipe.spare_elements = 16 + seed % 7;
  recipe.descriptors = 16;
  return recipe;
}

Recipe Frugal(Recipe recipe) {
  recipe.elements_per_invocation = 1;
  recipe.spare_elements = 4;
  recipe.descriptors = 4;
  return recipe;
}

}  // namespace shrike::oracle
