// The options and the outcome of a tracked run, in either interpreter.
#pragma once

#include <cstdint>
#include <optional>

#include "oracle/envelope/envelope.h"
#include "oracle/value/context.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

struct RunOptions {
  // For the whole launch. A loop's back edge or a call costs 1 for each subgroup that takes it.
  uint64_t fuel = 100'000;
  // Gives undefined values their nominal bits. With 0 they are zero.
  uint64_t garbage_seed = 0;
  Precision precision = Precision::kOurs;
};

struct FirstRun {
  Contents nominal;
  Envelope envelope;
  // The first thing that the nominal run did wrong. It goes on past anything but a hang.
  std::optional<Fault> fault;
  uint64_t fuel_used = 0;
  // Whether a branch or an address was undecided, whatever the envelope names as its cause.
  bool imprecise = false;
};

}  // namespace shrike::oracle
