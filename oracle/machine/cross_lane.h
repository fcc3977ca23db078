// Subgroup operations and derivatives on tracked values, one scalar component at a time.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "oracle/machine/lanes.h"
#include "oracle/value/context.h"
#include "oracle/value/value.h"

namespace shrike::oracle {

// The lanes that execute an instruction together.
struct Tangle {
  // Of the subgroup.
  uint32_t size = 0;
  LaneMask active = 0;
  // The lanes, active here or not, that another run might have elsewhere or with other values.
  LaneMask doubtful = 0;
};

// A row has a value for each lane. These functions read and write those of active lanes only.
using Row = std::span<Value>;

Value Elect(const Tangle& tangle, uint32_t lane);
// The value of lane `source`, an unsigned integer. Undefined if that lane is not active.
Value ReadLane(const Tangle& tangle, Values row, const Value& source);
Value ReadFirstLane(const Tangle& tangle, Values row);
// Whether the row is the same in all active lanes. Floats compare as numbers, not as bits.
Value AllEqual(const Tangle& tangle, const FloatContext& context, Values row, Reading reading);

// A set of lanes in four 32-bit words.
using BallotWords = std::array<Value, 4>;
BallotWords BallotOf(LaneMask lanes);
BallotWords Ballot(const Tangle& tangle, Values conditions);
// These see only the bits below `count`. Their integers have 32 bits.
Value BallotBit(const BallotWords& ballot, uint32_t count, const Value& index);
Value BallotBitCount(const BallotWords& ballot, uint32_t count);
Value BallotFindLsb(const BallotWords& ballot, uint32_t count);
Value BallotFindMsb(const BallotWords& ballot, uint32_t count);

// At width 1, kAnd and kOr are also the votes All and Any.
enum class Reduction : uint8_t {
  kIAdd,
  kIMul,
  kSMin,
  kUMin,
  kSMax,
  kUMax,
  kAnd,
  kOr,
  kXor,
  kFAdd,
  kFMul,
  kFMin,
  kFMax
};
enum class Scan : uint8_t { kReduce, kInclusive, kExclusive };
// Within each `cluster` lanes. The result is undefined unless that is a power of two, at most the subgroup's size.
void Reduce(const Tangle& tangle, const FloatContext& context, Reduction reduction, Scan scan, uint64_t cluster,
            Values row, Row result);

enum class Axis : uint8_t { kX, kY };
// A coarse derivative may come from either row or column of the quad; nominally, from the first.
enum class Grain : uint8_t { kFine, kCoarse, kEither };
Value Derivative(const Tangle& tangle, const FloatContext& context, Values row, uint32_t lane, Axis axis, Grain grain);

}  // namespace shrike::oracle
