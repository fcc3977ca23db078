// A compiler may remove operations that leave a number as it was, and then regroup the arithmetic on both sides of
// them: x * 3, widened, narrowed again and multiplied by 5, may become x * 15. So the result of a sum or a product
// keeps its polynomial through every operation that may be part of such a detour. The bounds of that operation's own
// result do not change; only those of later arithmetic do.
#pragma once

#include <array>

#include "oracle/value/value.h"

namespace shrike::oracle {

// `result`, which a float operation made of `source`. If it is the same number, it takes the source's polynomial.
Value FollowNumber(Value result, const Value& source);

// For an operation on bits. Only exact floats get through one, as any other is unknown to it. The result carries the
// operands' polynomials unseen.
void FollowBits(Value& result, Values operands);

// The same, at no cost where no operand comes from float arithmetic.
template <typename... Operands>
void FollowBitsOf(Value& result, const Operands&... operands) {
  if ((operands.from_arithmetic() || ...)) FollowBits(result, std::array{operands...});
}

// What float arithmetic sees of a value. A carried polynomial applies again if the value has the magnitude of the
// floats that it came with.
Value AsFloatOperand(const Value& value);

}  // namespace shrike::oracle
