// The outcome of checking one input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/error.h"
#include "validate/finding/finding.h"

namespace shrike::validate {

// From the least to the most pressing.
enum class Verdict : uint8_t { kInconclusive, kPass, kUnsupported, kInvalid, kFinding };

std::string_view VerdictName(Verdict verdict);

// What another compiler made of the program, as far as it got.
struct SubjectOutput {
  std::vector<uint32_t> words;
  // Source text that it made on the way.
  std::string source;
  // The one that was judged, if the words are a valid module.
  std::optional<std::string> entry_point;

  SHRIKE_FIELDS(words, source, entry_point)
};

// How much of a program ran in cases that compared a word.
struct Coverage {
  // Those that the entry point can reach, but for those that only say that they are unreachable.
  uint64_t blocks = 0;
  uint64_t checked = 0;

  SHRIKE_FIELDS(blocks, checked)

  // Whether it is at least the 90% that a pass needs.
  bool suffices() const { return 10 * checked >= 9 * blocks; }
  Coverage operator+(const Coverage& other) const { return {blocks + other.blocks, checked + other.checked}; }
};

struct Report {
  // kPass is any check that compared a word and found nothing, so it includes the partial ones.
  Verdict verdict = Verdict::kInconclusive;
  // The words written that were compared, and the other words written.
  uint64_t compared = 0;
  uint64_t unknown = 0;
  std::string message;
  std::optional<Finding> finding;
  // With a finding: a case file that shows it, unless the input must serve.
  std::string reproducer;
  // With a finding in another compiler: one for each subject of the reproducer.
  std::vector<SubjectOutput> outputs;

  // Of the input, and of the second module of a diff.
  Coverage coverage;
  Coverage second_coverage;
  // Without a finding: the first place that was not checked, why, and what may help. Then a line for each such place.
  std::string shortfall;
  std::vector<std::string> unchecked;
  // If a back end had to be left out: where the check ended instead, and why.
  std::string ended;

  SHRIKE_FIELDS(verdict, compared, unknown, message, finding, reproducer, outputs, coverage, second_coverage, shortfall,
                unchecked, ended)

  // Whether words were compared and nothing was found, but in too few of the blocks.
  bool partial() const { return verdict == Verdict::kPass && !(coverage.suffices() && second_coverage.suffices()); }
  // Whether people are told "pass".
  bool passed() const { return verdict == Verdict::kPass && !partial(); }

  // Adds the counts, and takes the rest from the report with the more pressing verdict.
  void Merge(Report other);
};

// The verdict's name, or "partial".
std::string_view VerdictName(const Report& report);

Report ReportOf(const Error& error);
Report ReportOf(Finding finding);

}  // namespace shrike::validate
