// Holds SPIR-V words to the limits before the validator sees them, since it can take minutes over a module past one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace shrike {

struct Excess {
  // Counts from 1, and is 0 for the whole module.
  size_t instruction = 0;
  // Names the limit.
  std::string message;
};

// The first limit that the module passes. It takes linear time, and any words that start with a header: what is
// malformed is passed over, and left to the validator.
std::optional<Excess> FindExcess(std::span<const uint32_t> words);

}  // namespace shrike
