// The outcome of checking one input, and the way from a failure to a finding.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/error.h"
#include "validate/finding/finding.h"

namespace shrike::validate {

// From the least to the most pressing.
enum class Verdict : uint8_t { kInconclusive, kPass, kUnsupported, kInvalid, kFinding };

std::string_view VerdictName(Verdict verdict);

struct Report {
  Verdict verdict = Verdict::kInconclusive;
  // The words written that were compared, and the other words written.
  uint64_t compared = 0;
  uint64_t unknown = 0;
  std::string message;
  std::optional<Finding> finding;
  // With a finding: a case file that shows it, unless the input must serve.
  std::string reproducer;

  // Adds the counts, and takes the rest from the report with the more pressing verdict.
  void Merge(Report other);
};

Report ReportOf(const Error& error);
Report ReportOf(Finding finding);

// Thrown to end a check at its first finding.
struct Found {
  Finding finding;
};

// Knows the running stage, so that whatever goes wrong can be blamed on it.
class Blame {
 public:
  explicit Blame(StageListener listener = {}) : listener_(std::move(listener)) {}

  void Enter(std::string_view stage);
  StageListener AsListener();
  // Throws a finding against the running stage.
  [[noreturn]] void Fail(FindingKind kind, std::string check, std::string message, std::string detail = {}) const;
  // Runs `work`, and returns what it found. A failed internal check, or any other exception, is a crash.
  std::optional<Finding> Catch(const std::function<void()>& work) const;
  // As Catch, and also a Guard: work that rejects its input gives the error.
  Result<std::optional<Finding>> Try(const std::function<void()>& work) const;

 private:
  StageListener listener_;
  std::string_view stage_ = stage::kLoad;
};

// Whether `work` ends with neither an error nor a finding, for callers that would report neither.
bool Succeeds(const std::function<void()>& work);

}  // namespace shrike::validate
