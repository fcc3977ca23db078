#include "validate/finding/report.h"

#include <utility>

namespace shrike::validate {

std::string_view VerdictName(Verdict verdict) {
  switch (verdict) {
    case Verdict::kInconclusive:
      return "inconclusive";
    case Verdict::kPass:
      return "pass";
    case Verdict::kUnsupported:
      return "unsupported";
    case Verdict::kInvalid:
      return "invalid";
    case Verdict::kFinding:
      return "finding";
  }
  std::unreachable();
}

std::string_view VerdictName(const Report& report) {
  return report.partial() ? "partial" : VerdictName(report.verdict);
}

void Report::Merge(Report other) {
  other.coverage = coverage = coverage + other.coverage;
  other.second_coverage = second_coverage = second_coverage + other.second_coverage;
  if (shortfall.empty()) shortfall = other.shortfall;
  other.shortfall = shortfall;
  if (ended.empty()) ended = other.ended;
  other.ended = ended;
  unchecked.insert(unchecked.end(), other.unchecked.begin(), other.unchecked.end());
  other.unchecked = unchecked;
  other.compared = compared += other.compared;
  other.unknown = unknown += other.unknown;
  if (other.verdict > verdict || (other.verdict == verdict && message.empty())) *this = std::move(other);
}

Report ReportOf(const Error& error) {
  return {.verdict = error.kind == Error::Kind::kInvalid ? Verdict::kInvalid : Verdict::kUnsupported,
          .message = error.message};
}

Report ReportOf(Finding finding) {
  std::string message = fmt::format("{} in {}: {}", KindName(finding.kind), finding.step, finding.message);
  return {.verdict = Verdict::kFinding, .message = std::move(message), .finding = std::move(finding)};
}

}  // namespace shrike::validate
