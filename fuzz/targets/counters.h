// What a running fuzz target tells its campaign, through shared memory.
#pragma once

#include <array>
#include <cstdint>

#include "validate/isolate/process.h"
#include "validate/pipeline/report.h"

namespace shrike::fuzz {

// The environment variable that holds the descriptor of the shared Counters.
inline constexpr const char* kCountersVariable = "SHRIKE_FUZZ_COUNTERS";

// The inputs run, by verdict.
using Tally = std::array<uint64_t, static_cast<size_t>(validate::Verdict::kFinding) + 1>;

struct Counters {
  Tally tally = {};
  validate::StageNote stage;
};

}  // namespace shrike::fuzz
