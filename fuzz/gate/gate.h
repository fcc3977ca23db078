// The gate: accepts a pass that changes enough conclusive inputs and gets none of them wrong.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compiler/passes/pass.h"
#include "fuzz/record/record.h"
#include "runtime/base/error.h"
#include "validate/pipeline/report.h"

namespace shrike::fuzz {

// A pass that changed fewer has shown nothing.
inline constexpr uint64_t kMinChangedInputs = 20;

struct GateProgress {
  double seconds = 0;
  // The plan grows when a pass has changed too few.
  uint64_t tried = 0;
  uint64_t planned = 0;
  uint64_t findings = 0;
};

// Called a few times a second.
using GateObserver = std::function<void(const GateProgress&)>;

// The verdict depends on the corpus, the seed and the count alone.
struct GateOptions {
  // Files and folders.
  std::vector<std::string> corpus;
  uint64_t seed = 0;
  // Fresh programs and mutants. A pass that they leave short gets up to as many more, made from inputs that it changed.
  uint64_t count = 500;
  size_t processes = 1;
  // Whether to look for a case file that repeats each crash.
  bool reproduce_crashes = false;
  GateObserver observer = {};
};

struct GateFinding {
  // A file, or how the input was made.
  std::string input;
  validate::Finding finding;
  // A case file. It may be empty after a crash or a hang.
  std::string reproducer;
  // The inputs that gave its signature.
  uint64_t count = 1;
};

struct GateVerdict {
  // Null for a command of the user's.
  const passes::Pass* pass = nullptr;
  uint64_t inputs = 0;
  // Conclusive inputs that it changed. A command is taken to change all that it does not refuse.
  uint64_t changed = 0;
  uint64_t refused = 0;
  // The first of each signature.
  std::vector<GateFinding> findings = {};

  std::string_view name() const { return pass != nullptr ? pass->name : "tool"; }
  bool accepted() const { return findings.empty() && changed >= (pass != nullptr ? kMinChangedInputs : 1); }
  // One line that says why.
  std::string Describe() const;
};

struct GateReport {
  std::vector<GateVerdict> verdicts;
  // Against other passes and stages. They reject nothing.
  std::vector<GateFinding> others;
  // Files of the corpus that could not be used, each with the cause.
  std::vector<std::string> skipped;
  // The counts and the samples. GateFolder adds the verdicts and the findings.
  Record record;
};

GateReport RunGate(std::span<const passes::Pass* const> gated, const GateOptions& options);

// If one with its signature is there, it only counts.
void AddFinding(std::vector<GateFinding>& findings, GateFinding found);

// The input, the signature and the listings of a finding.
std::string Describe(const GateFinding& found);
std::string ToJunit(const GateReport& report);

}  // namespace shrike::fuzz
