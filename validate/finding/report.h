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

struct Report {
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

  SHRIKE_FIELDS(verdict, compared, unknown, message, finding, reproducer, outputs)

  // Adds the counts, and takes the rest from the report with the more pressing verdict.
  void Merge(Report other);
};

Report ReportOf(const Error& error);
Report ReportOf(Finding finding);

}  // namespace shrike::validate
