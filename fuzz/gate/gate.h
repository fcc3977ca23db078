// The gate: accepts a pass, or another compiler, that gets no input wrong and is seen at work on enough of them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "fuzz/record/record.h"
#include "validate/finding/report.h"
#include "validate/subjects/shrike/shrike.h"

namespace shrike::fuzz {

// A pass that changed fewer has shown nothing.
inline constexpr uint64_t kMinChangedInputs = 20;

// What gets a verdict: one of our passes, or other compilers in a row.
struct Candidate {
  // That of the pass, or of the last compiler.
  std::string name;
  validate::SubjectUses uses;
};

// `step` is a pass's name with any options, which then stay as they are given.
Candidate PassCandidate(const std::string& step);

struct GateProgress {
  double seconds = 0;
  // The plan grows when a pass has changed too few.
  uint64_t tried = 0;
  uint64_t planned = 0;
  uint64_t findings = 0;
};

// The verdict depends on the corpus, the seed and the count alone.
struct GateOptions {
  validate::Subjects* subjects = &validate::OwnSubjects();
  // A pass that a candidate names though it is not in the registry.
  const passes::Pass* outside_pass = nullptr;
  // Files and folders.
  std::vector<std::string> corpus;
  SourceOptions source = {};
  uint64_t seed = 0;
  // Fresh programs and mutants. A pass that they leave short gets up to as many more, made from inputs that it changed.
  uint64_t count = 500;
  size_t processes = 1;
  // Called a few times a second.
  std::function<void(const GateProgress&)> observer = {};
};

struct GateFinding {
  // A file, or how the input was made.
  std::string input;
  validate::Finding finding;
  // A case file. It is empty after a crash in reading the input or in its first run.
  std::string reproducer;
  // The inputs that gave its signature.
  uint64_t count = 1;
};

struct GateVerdict {
  Candidate candidate;
  bool ours = true;
  // The inputs that reached it; those of them on which a word was compared; and of those, the ones that it changed.
  uint64_t inputs = 0;
  uint64_t compared = 0;
  uint64_t changed = 0;
  uint64_t refused = 0;
  // The first of each signature.
  std::vector<GateFinding> findings = {};

  bool accepted() const;
  // One line that says why.
  std::string Describe() const;
};

// What became of a file of the corpus, as a whole.
struct GatedFile {
  std::string path;
  validate::Report report;
};

struct GateReport {
  std::vector<GateVerdict> verdicts;
  // Against other passes and steps. They reject nothing.
  std::vector<GateFinding> others;
  std::vector<GatedFile> files;
  // The counts and the samples. GateFolder adds the verdicts and the findings.
  Record record;
};

// The candidates must be all ours, or all not. It ends at another compiler's first hang, since each would cost the
// whole time limit. A command that cannot serve abandons the enclosing Guard.
GateReport RunGate(const std::vector<Candidate>& candidates, const GateOptions& options);

// The input, the signature and the evidence of a finding.
std::string Describe(const GateFinding& found);

}  // namespace shrike::fuzz
