// Tells when a process, with all that it has started, hangs or takes too much memory.
//
// A busy machine must not make slow work look like a hang. So work hangs only when it has had its time limit both by
// the clock and of the processors; or, if it does not use them, when three times the limit have passed and none of its
// threads is even waiting for one.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "validate/finding/finding.h"
#include "validate/isolate/process.h"

namespace shrike::validate {

// OSS-Fuzz's limit. It is on resident memory, since sanitizers and virtual machines reserve terabytes.
inline constexpr uint64_t kMemoryLimitMib = 2560;

// How often a parent should look at its children.
inline constexpr double kWatchSeconds = 0.05;

class Watchdog {
 public:
  // The work starts now.
  explicit Watchdog(double seconds) : seconds_(seconds) {}

  // A finding without a step, if the work has passed a limit.
  std::optional<Finding> Look(pid_t root);

 private:
  double seconds_;
  double start_ = Now();
  double next_look_ = start_ + kWatchSeconds;
  // The processor time used before the first look, since quick work should not pay for a look at its start.
  std::optional<double> used_before_;
};

// The children of a process, their children, and so on.
std::vector<pid_t> DescendantsOf(pid_t root);

}  // namespace shrike::validate
