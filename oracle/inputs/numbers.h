// The seeded numbers that fill a case. Most are small and dyadic, so that arithmetic on them is exact.
#pragma once

#include <cstdint>

#include "oracle/inputs/recipe.h"
#include "runtime/base/random.h"

namespace shrike::oracle {

uint64_t FloatBits(double number, uint32_t width);

class Numbers {
 public:
  Numbers(const Recipe& recipe, uint32_t index_limit, uint64_t seed);

  const Recipe& recipe() const { return recipe_; }
  Random& random() { return random_; }

  // Never zero, at most 4 in magnitude, and a multiple of 1/32.
  double SmallFloat();
  // An entry of a diagonally dominant matrix.
  double MatrixEntry(bool diagonal);
  // Whether the next float should be a wild one.
  bool NextFloatIsWild() { return recipe_.wild_floats != 0 && random_.OneIn(recipe_.wild_floats); }
  uint64_t WildFloat(uint32_t width);

  // Sign-extended bits, small or wild.
  uint64_t Integer(uint32_t width, bool is_signed);
  // How many values, up to `wanted`, a built-in index may take.
  uint32_t IndexCount(uint32_t wanted) const;

 private:
  double WithSign(double magnitude);

  Recipe recipe_;
  uint32_t index_limit_;
  Random random_;
};

}  // namespace shrike::oracle
