#include "fuzz/others/tool_gate.h"

#include <algorithm>
#include <atomic>

#include "fuzz/gate/meter.h"
#include "fuzz/others/programs.h"
#include "fuzz/record/packing.h"
#include "runtime/base/file.h"
#include "validate/isolate/isolate.h"
#include "validate/isolate/process.h"
#include "validate/job/load.h"
#include "validate/others/tool.h"

namespace shrike::fuzz {
namespace {

using validate::Verdict;

const validate::Route kToolAlone = {.tool = true};

Result<std::vector<validate::Job>> LoadForTool(const std::string& path) {
  return Guard([&] {
    std::vector<validate::Job> jobs = Unwrap(validate::LoadJobs(path, Unwrap(ReadFile(path))));
    for (validate::Job& job : jobs) job.route = kToolAlone;
    return jobs;
  });
}

}  // namespace

GateReport GateTool(const validate::OthersOptions& tool, const GateOptions& options) {
  validate::Others others(tool);
  others.Require(kToolAlone);
  std::vector<std::string> files;
  for (const std::string& root : options.corpus)
    std::ranges::move(validate::ListInputs(root), std::back_inserter(files));

  GateReport gate = {.verdicts = {GateVerdict()}};
  GateVerdict& verdict = gate.verdicts.front();
  GateMeter meter(gate, options.observer);
  meter.Expect(files.size() + options.count);
  // Set by the parent, which takes results in order: so what counts does not depend on which child is quicker.
  const validate::Shared<std::atomic<bool>> hung;
  const auto task = [&](size_t index, const validate::StageListener& listener) {
    if (hung->load()) return std::string();
    Random random(Random(options.seed).Next() + index);
    const auto jobs =
        index < files.size() ? LoadForTool(files[index]) : std::vector{GenerateForOthers(kToolAlone, random)};
    const validate::Report report = others.CheckAll(jobs, {.listener = listener});
    return PackReport(report) + (others.hops().empty() ? "" : "reached");
  };
  const auto done = [&](size_t index, const std::expected<std::string, validate::Finding>& result) {
    if (hung->load()) return;
    const std::string name = index < files.size() ? files[index] : "a generated program";
    std::string_view packed = result ? *result : std::string_view();
    const validate::Report report = result ? TakeReport(packed) : ReportOf(result.error());
    // Whether the input got as far as the command.
    const bool reached = !packed.empty();
    verdict.inputs += reached;
    if (report.finding) {
      const bool guilty = report.finding->pass == validate::kToolStage;
      AddFinding(guilty ? verdict.findings : gate.others, {name, *report.finding, report.reproducer});
      if (guilty && report.finding->check == "timeout") hung->store(true);
    } else if (report.verdict == Verdict::kInvalid && reached) {
      Reject("--tool: on {}, {}", name, report.message);
    } else if (report.verdict > Verdict::kPass) {
      gate.skipped.push_back(fmt::format("{}: {}", name, report.message));
      verdict.refused += reached;
    } else {
      verdict.changed += report.verdict == Verdict::kPass;
    }
    meter.Count(report);
  };
  validate::RunIsolated(files.size() + options.count, {.processes = options.processes}, task, done);
  meter.TakeSample();
  return gate;
}

}  // namespace shrike::fuzz
