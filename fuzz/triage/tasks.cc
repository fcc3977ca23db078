#include "fuzz/triage/tasks.h"

#include <filesystem>
#include <utility>

#include "fuzz/triage/diagnose.h"
#include "fuzz/triage/store.h"
#include "runtime/base/file.h"
#include "validate/isolate/service.h"

namespace shrike::fuzz {
namespace {

constexpr double kSecondsToReduce = 60;

TriageReply ReplayStored(const StoredFinding& stored, const Workbench& bench) {
  const NamedInput input = ReadNamedInput(stored.input);
  validate::this_worker::Hold(AsText(input.contents));
  const validate::Report report = Replay(input, bench, stored.finding);
  if (!report.finding) return {};
  return {.testcase = {{*report.finding, std::string(AsText(input.contents))}}};
}

// It also describes the result, while the bug and any tool are at hand.
TriageReply ReduceStored(const StoredFinding& stored, const Workbench& bench) {
  const std::filesystem::path draft = DraftPath(stored.first_input);
  const NamedInput input = {.contents = ReadNamedInput(exists(draft) ? draft : stored.input).contents};
  std::optional<Diagnosis> found = Diagnose(input, bench, stored.finding->signature());
  if (!found) return {};
  create_directories(draft.parent_path());
  found->options.seconds = kSecondsToReduce;
  found->options.improved = [&](const Reduction& next) {
    std::ignore = WriteFile(draft, StoredForm(next.input, next.finding));
  };
  const Reduction result = Reduce(found->input, found->finding, found->judge, found->options);
  const Bytes reduced = StoredForm(result.input, result.finding);
  TriageReply reply = {.testcase = {{result.finding, std::string(AsText(reduced))}}};
  if (!result.finding.evidence.memory) return reply;
  const auto describe = [&] {
    validate::Report report = {.finding = result.finding, .reproducer = reply.testcase->input};
    Explain(report);
    reply.testcase->finding = *report.finding;
    reply.pictures = PicturesOf(Replay(ReadNamedInput(stored.first_input), {bench.subjects}));
    return reply;
  };
  return validate::CallApart(describe).value_or(reply);
}

}  // namespace

TriageReply RunTriageTask(const TriageRequest& request, const Workbench& bench) {
  const auto run = [&] {
    const StoredFinding stored = LoadFinding(request.first_input);
    return request.task == TriageTask::kReplay ? ReplayStored(stored, bench) : ReduceStored(stored, bench);
  };
  return Guard(run).value_or(TriageReply());
}

}  // namespace shrike::fuzz
