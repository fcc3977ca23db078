// A static guess at what the oracle will know of each value (docs/same-result.md). It may be too hopeful, which costs
// comparisons but raises no false alarm.
#pragma once

#include <cstdint>

#include "compiler/ir/shader.h"

namespace shrike::fuzz {

enum class Sort : uint8_t {
  kBits,    // Every bit is known.
  kDyadic,  // A float that no order of evaluation rounds. A zero may have either sign.
  kStrict,  // A float from `exact` arithmetic on known bits. A NaN may have any payload.
  kLoose,   // Bounded, unknown or opaque. It is fit only for an output of its own.
};

struct Known {
  Sort sort = Sort::kBits;
  // Dyadic: about how many binary digits it has, on both sides of the point together.
  uint32_t digits = 0;
};

// Dyadic floats in variables and phis are stored with few digits, and taken to have fewer. Short loops bear the lie.
constexpr uint32_t StoredDigits(uint32_t bits) { return bits == 16 ? 5 : 9; }
constexpr Known LoadedDyadic(uint32_t bits) { return {Sort::kDyadic, bits == 16 ? 4U : 6U}; }

using Knowledge = ir::IdMap<ir::Value, Known>;

// From what is known of the instruction's sources.
Known Infer(const ir::Shader& shader, ir::Value value, const Knowledge& knowledge);
Knowledge InferAll(const ir::Shader& shader);

}  // namespace shrike::fuzz
