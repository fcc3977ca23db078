#include "fuzz/others/tool_gate.h"

#include <algorithm>
#include <atomic>
#include <ranges>

#include "fuzz/others/programs.h"
#include "runtime/base/file.h"
#include "validate/finding/crash_log.h"
#include "validate/isolate/isolate.h"
#include "validate/isolate/process.h"
#include "validate/job/load.h"
#include "validate/others/tool.h"

namespace shrike::fuzz {
namespace {

using validate::Verdict;

const validate::Route kToolAlone = {.tool = true};

// What a child says of one input.
struct ToolTrial {
  // Whether the input got as far as the command.
  bool reached = false;
  validate::Report report;

  std::string Pack() const {
    return fmt::format("{1:d}{0}{2}{0}{3}{0}{4}{0}{5}", '\0', reached, std::to_underlying(report.verdict),
                       report.finding ? FormatForLog(*report.finding) : "", report.reproducer, report.message);
  }

  static ToolTrial Unpack(std::string_view packed) {
    std::vector<std::string> fields;
    for (const auto field : std::views::split(packed, '\0')) fields.emplace_back(field.begin(), field.end());
    return {fields.at(0) == "1",
            {.verdict = static_cast<Verdict>(std::stoi(fields.at(1))),
             .message = fields.back(),
             .finding = validate::ReadCrashLog(fields.at(2), ""),
             .reproducer = fields.at(3)}};
  }
};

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
  // Set by the parent, which takes results in order: so what counts does not depend on which child is quicker.
  const validate::Shared<std::atomic<bool>> hung;
  const auto task = [&](size_t index, const validate::StageListener& listener) {
    if (hung->load()) return std::string();
    Random random(Random(options.seed).Next() + index);
    const auto jobs =
        index < files.size() ? LoadForTool(files[index]) : std::vector{GenerateForOthers(kToolAlone, random)};
    const validate::Report report = others.CheckAll(jobs, {.listener = listener});
    return ToolTrial{!others.hops().empty(), report}.Pack();
  };
  const auto done = [&](size_t index, const std::expected<std::string, validate::Finding>& result) {
    if (hung->load()) return;
    const std::string name = index < files.size() ? files[index] : "a generated program";
    const auto [reached, report] = result ? ToolTrial::Unpack(*result) : ToolTrial{false, ReportOf(result.error())};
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
  };
  validate::RunIsolated(files.size() + options.count, {.processes = options.processes}, task, done);
  return gate;
}

}  // namespace shrike::fuzz
