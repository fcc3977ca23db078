#include "fuzz/targets/target.h"

#include <array>

#include "runtime/source/shader_file.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {

std::span<const Target* const> AllTargets() {
  static constexpr std::array kTargets = {&kSpirvTarget, &kFrontEndTarget, &kIrTarget, &kIrReaderTarget};
  return kTargets;
}

std::vector<const Target*> TargetsFor(ByteSpan input) {
  if (validate::LooksLikeCaseFile(input)) return {validate::LooksLikeIr(input) ? &kIrTarget : &kSpirvTarget};
  if (validate::LooksLikeSpirv(input)) return {&kFrontEndTarget, &kSpirvTarget};
  if (validate::LooksLikeIr(input)) return {&kIrReaderTarget, &kIrTarget};
  return {&kFrontEndTarget, &kIrReaderTarget};
}

validate::Report Replay(std::string_view path, ByteSpan contents, const validate::StageListener& listener) {
  const std::string extension = FileExtension(path);
  const bool raw = !validate::LooksLikeCaseFile(contents) &&
                   (!validate::HasInputExtension(path) || extension == ".spv" || extension.starts_with(".sir"));
  for (const Target* target : raw ? TargetsFor(contents) : std::vector<const Target*>{}) {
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
