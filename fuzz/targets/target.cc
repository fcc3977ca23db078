#include "fuzz/targets/target.h"

#include <array>

#include "runtime/source/shader_file.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {

std::span<const Target* const> AllTargets() {
  static constexpr std::array kTargets = {&kSpirvTarget,    &kFrontEndTarget,   &kScriptReaderTarget, &kIrTarget,
                                          &kIrReaderTarget, &kCaseReaderTarget, &kCodeReaderTarget};
  return kTargets;
}

validate::Report TestReading(std::string_view stage, const validate::StageListener& listener,
                             const std::function<void(validate::Blame&)>& read) {
  validate::Blame blame(listener);
  blame.Enter(stage);
  Result<void> accepted;
  const std::optional<validate::Finding> finding = blame.Catch([&] { accepted = Guard([&] { read(blame); }); });
  if (finding) return ReportOf(*finding);
  return accepted ? validate::Report{.verdict = validate::Verdict::kPass} : validate::ReportOf(accepted.error());
}

std::vector<const Target*> TargetsFor(ByteSpan input) {
  if (validate::LooksLikeCaseFile(input))
    return {&kCaseReaderTarget, validate::LooksLikeIr(input) ? &kIrTarget : &kSpirvTarget};
  if (LooksLikeCode(input)) return {&kCodeReaderTarget};
  if (validate::LooksLikeSpirv(input)) return {&kFrontEndTarget, &kSpirvTarget};
  if (validate::LooksLikeIr(input)) return {&kIrReaderTarget, &kIrTarget};
  return {&kFrontEndTarget, &kIrReaderTarget, &kScriptReaderTarget};
}

validate::Report Replay(std::string_view path, ByteSpan contents, const validate::StageListener& listener) {
  const std::string extension = FileExtension(path);
  const bool case_file = validate::LooksLikeCaseFile(contents);
  const bool raw =
      !case_file && (!validate::HasInputExtension(path) || extension == ".spv" || extension.starts_with(".sir"));
  for (const Target* target : raw || case_file ? TargetsFor(contents) : std::vector<const Target*>{}) {
    if (target->executes) continue;
    if (validate::Report report = target->test(contents, listener); report.finding) return report;
  }
  if (listener) listener(validate::stage::kLoad);
  const Result<std::vector<validate::Job>> jobs = validate::LoadJobs(path, contents);
  if (raw && !jobs)
    return {.verdict = validate::Verdict::kPass, .message = "refused without harm: " + jobs.error().message};
  return CheckAll(jobs, {.listener = listener});
}

}  // namespace shrike::fuzz
