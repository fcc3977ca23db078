// The ops that come in two rounding modes.
#pragma once

#include <array>
#include <optional>

#include "compiler/ir/op.h"

namespace shrike::ir {

struct RoundingPair {
  Op to_nearest;
  Op toward_zero;
};

inline constexpr auto kRoundingPairs = std::to_array<RoundingPair>({
    {Op::kFadd, Op::kFaddRtz},
    {Op::kFmul, Op::kFmulRtz},
    {Op::kFfma, Op::kFfmaRtz},
    {Op::kI2f, Op::kI2fRtz},
    {Op::kU2f, Op::kU2fRtz},
    {Op::kF2f, Op::kF2fRtz},
});

// The _rtz op for one that rounds to nearest, if there is one.
constexpr std::optional<Op> TowardZeroTwin(Op op) {
  for (const RoundingPair& pair : kRoundingPairs) {
    if (pair.to_nearest == op) return pair.toward_zero;
  }
  return std::nullopt;
}

// The other way. Nothing unless `op` is an _rtz op.
constexpr std::optional<Op> ToNearestTwin(Op op) {
  for (const RoundingPair& pair : kRoundingPairs) {
    if (pair.toward_zero == op) return pair.to_nearest;
  }
  return std::nullopt;
}

}  // namespace shrike::ir
