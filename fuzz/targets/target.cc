#include "fuzz/targets/target.h"

#include <array>

#include "validate/job/load.h"

namespace shrike::fuzz {

std::span<const Target* const> AllTargets() {
  static constexpr std::array kTargets = {&kSpirvTarget,    &kFrontEndTarget,   &kScriptReaderTarget, &kIrTarget,
                                          &kIrReaderTarget, &kCaseReaderTarget, &kCodeReaderTarget};
  return kTargets;
}

validate::Report TestReading(std::string_view step, const std::function<void(validate::Blame&)>& read) {
  validate::Blame blame;
  blame.Enter(step);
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

std::optional<validate::Finding> TestReaders(ByteSpan input) {
  for (const Target* target : TargetsFor(input)) {
    if (target->executes) continue;
    if (std::optional<validate::Finding> finding = target->test(input).finding) return finding;
  }
  return std::nullopt;
}

}  // namespace shrike::fuzz
