#include "oracle/inputs/numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/image/convert.h"

namespace shrike::oracle {

uint64_t FloatBits(double number, uint32_t width) {
  return image::EncodeChannel({.bits = static_cast<uint16_t>(width), .numeric = image::Numeric::kSfloat}, number);
}

Numbers::Numbers(const Recipe& recipe, uint32_t index_limit, uint64_t seed)
    : recipe_(recipe), index_limit_(recipe.respects_index_limit ? index_limit : 0), random_(seed) {}

double Numbers::WithSign(double magnitude) {
  return recipe_.negative_floats && random_.OneIn(3) ? -magnitude : magnitude;
}

// Most lie below 1, as colours, weights and texture coordinates do.
double Numbers::SmallFloat() {
  return WithSign(random_.OneIn(6) ? random_.Between(4, 16) / 4.0 : random_.Between(2, 31) / 32.0);
}

double Numbers::MatrixEntry(bool diagonal) {
  return WithSign(diagonal ? random_.Between(4, 8) / 4.0 : random_.Between(1, 4) / 16.0);
}

uint64_t Numbers::WildFloat(uint32_t width) {
  if (recipe_.special_floats != 0 && random_.OneIn(recipe_.special_floats)) {
    const uint64_t infinity = FloatBits(std::numeric_limits<double>::infinity(), width);
    const uint64_t smallest_normal = infinity & -infinity;
    const uint64_t quiet_nan = infinity | smallest_normal >> 1;
    const uint64_t sign = random_.OneIn(2) ? FloatBits(-0.0, width) : 0;
    return sign |
           random_.Pick<uint64_t>({0, 1, smallest_normal - 1, smallest_normal, infinity - 1, infinity, quiet_nan});
  }
  if (random_.OneIn(3)) return FloatBits(WithSign(random_.Pick({0.0, 0.5, 1.0, 2.0, 2.5, 255.0})), width);
  const double significand = 1 + std::ldexp(static_cast<double>(random_.Next() >> 12), -52);
  return FloatBits(WithSign(std::ldexp(significand, random_.Between(-4, 3))), width);
}

uint64_t Numbers::Integer(uint32_t width, bool is_signed) {
  if (recipe_.integers == Recipe::Integers::kZero) return 0;
  if (recipe_.integers == Recipe::Integers::kLeast && is_signed) return uint64_t{1} << (width - 1);
  if (recipe_.wild_integers != 0 && random_.OneIn(recipe_.wild_integers)) {
    const uint64_t sign = uint64_t{1} << (width - 1);
    if (recipe_.signed_edges && random_.OneIn(2)) return random_.Pick<uint64_t>({sign, ~uint64_t{0}});
    if (random_.OneIn(2)) return random_.Next();
    const uint64_t power = uint64_t{1} << random_.Below(width);
    return random_.Pick<uint64_t>({0, ~uint64_t{0}, sign, sign - 1, width - 1, width, power, power - 1});
  }
  const auto highest = static_cast<int32_t>(IndexCount(recipe_.highest_integer + 1) - 1);
  const int32_t lowest = is_signed ? recipe_.lowest_integer : std::max(recipe_.lowest_integer, 0);
  return static_cast<uint64_t>(random_.Between(std::min(lowest, highest), highest));
}

uint32_t Numbers::IndexCount(uint32_t wanted) const {
  return index_limit_ == 0 ? wanted : std::min(wanted, index_limit_);
}

}  // namespace shrike::oracle
