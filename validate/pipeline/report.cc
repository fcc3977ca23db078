#include "validate/pipeline/report.h"

#include <array>

namespace shrike::validate {

std::string_view VerdictName(Verdict verdict) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"inconclusive", "pass", "unsupported", "invalid", "finding"});
  return kNames[static_cast<size_t>(verdict)];
}

void Report::Merge(Report other) {
  other.compared = compared += other.compared;
  other.unknown = unknown += other.unknown;
  if (other.verdict > verdict || (other.verdict == verdict && message.empty())) *this = std::move(other);
}

Report ReportOf(const Error& error) {
  return {.verdict = error.kind == Error::Kind::kInvalid ? Verdict::kInvalid : Verdict::kUnsupported,
          .message = error.message};
}

Report ReportOf(Finding finding) {
  std::string message = fmt::format("{} in {}: {}", KindName(finding.kind), finding.pass, finding.message);
  return {.verdict = Verdict::kFinding, .message = std::move(message), .finding = std::move(finding)};
}

void Blame::Enter(std::string_view stage) {
  stage_ = stage;
  if (listener_) listener_(stage);
}

StageListener Blame::AsListener() {
  return [this](std::string_view stage) { Enter(stage); };
}

void Blame::Fail(FindingKind kind, std::string check, std::string message, std::string detail) const {
  throw Found{{kind, std::string(stage_), std::move(check), std::move(message), std::move(detail)}};
}

std::optional<Finding> Blame::Catch(const std::function<void()>& work) const {
  try {
    work();
    return std::nullopt;
  } catch (Found& found) {
    return std::move(found.finding);
  } catch (const InternalError& error) {
    return Finding{FindingKind::kCrash, std::string(stage_), error.site(), error.what()};
  } catch (const std::exception& error) {
    return Finding{FindingKind::kCrash, std::string(stage_), "exception", error.what()};
  }
}

Result<std::optional<Finding>> Blame::Try(const std::function<void()>& work) const {
  return Guard([&] { return Catch(work); });
}

bool Succeeds(const std::function<void()>& work) {
  const Result<std::optional<Finding>> outcome = Blame().Try(work);
  return outcome.has_value() && !outcome->has_value();
}

}  // namespace shrike::validate
