#include "validate/pipeline/unvalidated.h"

#include <utility>

#include "runtime/source/spirv.h"
#include "validate/isolate/service.h"

namespace shrike::validate {

std::optional<Finding> FindDeathOfSubject(const Job& job, Subjects& subjects) {
  const auto transform = [&] {
    if (job.subjects.empty()) return;
    SubjectUse use = job.subjects.front();
    const Subject& subject = subjects.Find(use.name);
    if (subject.transform == nullptr) return;
    use.options = subject.spell_out(use.options);
    SubjectOutput output;
    subjects.Transform(subject, subjects.WorkFor(job, use, std::get<SpirvProgram>(job.program)), subject.name,
                       subjects.TimeoutFor(job), output);
  };
  std::optional<Finding> finding = Blame().Try(transform).value_or(std::nullopt);
  if (finding && finding->kind != FindingKind::kCrash && finding->kind != FindingKind::kHang) finding.reset();
  return finding;
}

Report CheckUnvalidated(const Job& job, const CheckOptions& options, Report (*check)(const Job&, const CheckOptions&)) {
  Answer<Report> answer = CallApart([&] { return check(job, options); });
  Report report = answer ? *std::move(answer) : ReportOf(answer.error().finding);
  if (!report.finding && report.verdict != Verdict::kUnsupported && report.verdict != Verdict::kInvalid) return report;

  const Result<void> valid = ValidateSpirv(std::get<SpirvProgram>(job.program).words);
  if (valid && !report.finding) return report;
  Job again = job;
  if (valid) {
    again.validation = Validation::kStrict;
    return check(again, options);
  }
  if (report.finding && report.finding->kind == FindingKind::kWrongResult) return report;
  again.finding = FindDeathOfSubject(job, *options.subjects);
  if (!again.finding) {
    return {
        .verdict = Verdict::kInvalid,
        .message = fmt::format("{}\n  its check without spirv-val stopped: {}", valid.error().message, report.message)};
  }
  again.subjects.resize(1);
  again.timeout = options.subjects->TimeoutFor(job);
  report = ReportOf(*again.finding);
  report.message += " (on a module that is not valid)";
  report.reproducer = WriteCaseFile(again);
  return report;
}

}  // namespace shrike::validate
