#include "fuzz/gate/gate.h"

#include <algorithm>
#include <filesystem>

#include "cli/batch.h"
#include "cli/findings.h"
#include "cli/installation.h"
#include "cli/recipe.h"
#include "cli/terminal.h"
#include "fuzz/gate/folder.h"
#include "fuzz/others/tool_gate.h"
#include "runtime/base/file.h"

namespace shrike::cli {
namespace {

using validate::QuoteForShell;

std::string ReplayCommand(std::string_view subject, const fuzz::GateOptions& options, bool own_corpus) {
  std::string command = fmt::format("shrike gate {} --seed {} --count {}", subject, options.seed, options.count);
  for (size_t i = 0; !own_corpus && i < options.corpus.size(); ++i)
    command += " --corpus " + QuoteForShell(options.corpus[i]);
  return command;
}

std::vector<const passes::Pass*> ChoosePasses(const std::vector<std::string>& names) {
  if (names.empty()) Reject("gate needs a pass, or --tool");
  std::vector<const passes::Pass*> gated;
  for (const std::string& name : names) {
    if (name != "all") {
      gated.push_back(Unwrap(passes::ParseStep(name)).pass);
      continue;
    }
    for (const passes::Pass& pass : passes::AllPasses()) gated.push_back(&pass);
  }
  return gated;
}

// Prints a finding, and returns its case file.
std::string ShowFinding(const fuzz::GateFinding& found, bool whole, const CommonArguments& common,
                        const GateArguments& arguments) {
  validate::Report report = {.finding = found.finding, .reproducer = found.reproducer};
  std::string saved = SaveReproducer(found.input, report, arguments.findings);
  const std::string text =
      whole ? Describe(found) : fmt::format("not held against any gated pass: {}\n", found.finding.signature());
  Write(TextStream(common), fmt::format("{}reproducer: {}{}\n", text, saved, report.message));
  return saved;
}

void ShowVerdict(const fuzz::GateVerdict& verdict, const std::string& replay, const CommonArguments& common,
                 const GateArguments& arguments) {
  const std::string word = verdict.accepted() ? "accepted" : "rejected";
  const std::string name(verdict.name());
  JsonFields fields = {{"pass", name},
                       {"verdict", word},
                       {"inputs", verdict.inputs},
                       {"changed", verdict.changed},
                       {"message", verdict.Describe()},
                       {"replay", replay}};
  for (const fuzz::GateFinding& found : verdict.findings) {
    const std::string saved = ShowFinding(found, true, common, arguments);
    if (&found != &verdict.findings.front()) continue;
    fields.insert(fields.end(), {{"kind", std::string(KindName(found.finding.kind))},
                                 {"signature", found.finding.signature()},
                                 {"reproducer", saved}});
  }
  if (common.json) Write(stdout, JsonLine(fields));
  Write(TextStream(common), fmt::format("{}: {}: {}\n", name, word, verdict.Describe()));
  if (!verdict.accepted()) Write(TextStream(common), fmt::format("replay: {}\n", replay));
}

fuzz::GateReport RunWithProgress(const std::vector<const passes::Pass*>& gated, fuzz::GateOptions options,
                                 const CommonArguments& common) {
  StatusLine status;
  status.Show("loading the corpus");
  options.observer = [&](const fuzz::GateProgress& now) {
    status.Show(
        fmt::format("{:.0f} s: {} of {} inputs tried; {} findings", now.seconds, now.tried, now.planned, now.findings));
  };
  return common.others.tool ? fuzz::GateTool(OptionsOf(common.others), options) : fuzz::RunGate(gated, options);
}

void ReduceFindings(const std::vector<std::filesystem::path>& inputs, const OthersArguments& others) {
  StatusLine status;
  for (size_t index = 0; index < inputs.size(); ++index) {
    status.Show(fmt::format("reducing finding {} of {}", index + 1, inputs.size()));
    fuzz::ReducerProcess(QuietReducer(others), inputs[index]).Finish(/*wait=*/true);
  }
}

}  // namespace

ExitStatus Gate(const CommonArguments& common, const GateArguments& arguments) {
  const std::optional<std::string>& tool = common.others.tool;
  const auto gated = tool ? std::vector<const passes::Pass*>() : ChoosePasses(arguments.subjects);
  fuzz::GateOptions options = {.corpus = arguments.corpus,
                               .seed = arguments.seed,
                               .processes = common.processes,
                               .reproduce_crashes = !arguments.work.empty()};
  if (tool && !arguments.subjects.empty()) {
    std::ranges::copy(arguments.subjects, std::back_inserter(options.corpus));
    options.count = 0;
  }
  options.count = arguments.count.value_or(options.count);
  const bool own_corpus = options.corpus.empty();
  if (own_corpus) options.corpus = {CorpusFolder()};
  for (const std::string& path : options.corpus) {
    if (std::error_code error; !std::filesystem::exists(path, error)) Reject("{} does not exist", path);
  }
  std::optional<fuzz::GateFolder> folder;
  if (!arguments.work.empty()) folder.emplace(arguments.work);
  const fuzz::GateReport report = RunWithProgress(gated, options, common);

  // Some of our own inputs are invalid on purpose.
  for (size_t i = 0; !own_corpus && i < report.skipped.size(); ++i)
    Write(stderr, "skipped " + report.skipped[i] + '\n');
  for (const fuzz::GateFinding& found : report.others) ShowFinding(found, false, common, arguments);
  const auto replay = [&](const fuzz::GateVerdict& verdict) {
    if (!tool) return ReplayCommand(verdict.name(), options, own_corpus);
    return ReplayCommand(fmt::format("--tool {} --timeout {}", QuoteForShell(*tool), common.others.seconds), options,
                         own_corpus);
  };
  for (const fuzz::GateVerdict& verdict : report.verdicts) ShowVerdict(verdict, replay(verdict), common, arguments);
  if (!arguments.junit.empty()) Unwrap(WriteFile(arguments.junit, AsBytes(ToJunit(report))), arguments.junit);
  if (folder) ReduceFindings(folder->Save(report, replay, ReproOptions(common.others)), common.others);
  return std::ranges::all_of(report.verdicts, &fuzz::GateVerdict::accepted) ? ExitStatus::kSuccess
                                                                            : ExitStatus::kFailure;
}

}  // namespace shrike::cli
