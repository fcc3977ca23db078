// Shrinks an input that shows a finding, for as long as a judge finds the same in it. docs/fuzzing.md has the steps.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>

#include "runtime/base/bytes.h"
#include "validate/finding/finding.h"
#include "validate/job/case_file.h"

namespace shrike::fuzz {

// A job, or bytes of which nothing is known.
using Reducible = std::variant<validate::Job, Bytes>;

// Runs in a worker, so it may crash or hang: that is a finding too, against the last step that it entered. It only gets
// jobs that are valid.
using ReductionJudge = std::function<std::optional<validate::Finding>(const Reducible& input)>;

struct Reduction {
  enum class Stop : uint8_t { kMinimal, kOutOfTime, kInterrupted };

  Reducible input;
  // What the judge said of `input`.
  validate::Finding finding;
  // How many candidates the judge saw.
  uint64_t candidates = 0;
  Stop stop = Stop::kMinimal;
};

struct ReduceOptions {
  // For the whole reduction, by the clock. 0 is no limit.
  double seconds = 0;
  // Or the most candidates to judge, which gives the same result each time.
  uint64_t candidates = UINT64_MAX;
  // The processor time after which a step of the judge hangs. Candidates get less where that is safe.
  double step_seconds = 25;
  // The most loop iterations and calls that the judge gives a first run.
  uint64_t fuel = 20'000;
  // SPIR-V stays SPIR-V, as another compiler's findings must.
  bool keep_spirv = false;
  // Called in the calling process, with each smaller input.
  std::function<void(const Reduction&)> improved = {};
  // Polled several times a second.
  std::function<bool()> interrupted = {};
};

// What the judge finds in the input, in a process of its own.
std::optional<validate::Finding> Examine(const Reducible& input, const ReductionJudge& judge,
                                         const ReduceOptions& options = {});

// `finding` is what Examine gave. The result has its signature, and no first run of it loses work for a new cause.
Reduction Reduce(Reducible input, validate::Finding finding, const ReductionJudge& judge,
                 const ReduceOptions& options = {});

// A case file, or the bytes themselves.
Bytes StoredForm(const Reducible& input);

// An input's size for a person.
struct InputSize {
  uint64_t count = 0;
  // "IR instructions", with ifs and loops; "SPIR-V instructions", of those in functions; or "bytes".
  std::string_view unit;
};
InputSize SizeOf(const Reducible& input);

}  // namespace shrike::fuzz
