#include "fuzz/gate/gate.h"

#include <filesystem>

#include "cli/batch.h"
#include "cli/installation.h"
#include "cli/recipe.h"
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
std::string Show(const fuzz::GateFinding& found, bool whole, const CommonArguments& common,
                 const GateArguments& arguments) {
  validate::Report report = {.finding = found.finding, .reproducer = found.reproducer};
  std::string saved = SaveReproducer(found.input, report, arguments.findings);
  const std::string text =
      whole ? Describe(found) : fmt::format("not held against any gated pass: {}\n", found.finding.signature());
  Write(TextStream(common), fmt::format("{}reproducer: {}{}\n", text, saved, report.message));
  return saved;
}

}  // namespace

ExitStatus Gate(const CommonArguments& common, const GateArguments& arguments) {
  const std::optional<std::string>& tool = common.others.tool;
  fuzz::GateOptions options = {.corpus = arguments.corpus, .seed = arguments.seed, .processes = common.processes};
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
  const fuzz::GateReport report = tool ? fuzz::GateTool(OptionsOf(common.others), options)
                                       : fuzz::RunGate(ChoosePasses(arguments.subjects), options);

  // Some of our own inputs are invalid on purpose.
  for (size_t i = 0; !own_corpus && i < report.skipped.size(); ++i)
    Write(stderr, "skipped " + report.skipped[i] + '\n');
  for (const fuzz::GateFinding& found : report.others) Show(found, false, common, arguments);
  ExitStatus status = ExitStatus::kSuccess;
  for (const fuzz::GateVerdict& verdict : report.verdicts) {
    const std::string word = verdict.accepted() ? "accepted" : "rejected";
    const std::string name(verdict.name());
    const std::string replay =
        ReplayCommand(tool ? fmt::format("--tool {} --timeout {}", QuoteForShell(*tool), common.others.seconds) : name,
                      options, own_corpus);
    JsonFields fields = {{"pass", name},
                         {"verdict", word},
                         {"inputs", verdict.inputs},
                         {"changed", verdict.changed},
                         {"message", verdict.Describe()},
                         {"replay", replay}};
    for (const fuzz::GateFinding& found : verdict.findings) {
      const std::string saved = Show(found, true, common, arguments);
      if (&found != &verdict.findings.front()) continue;
      fields.insert(fields.end(), {{"kind", std::string(KindName(found.finding.kind))},
                                   {"signature", found.finding.signature()},
                                   {"reproducer", saved}});
    }
    if (common.json) Write(stdout, JsonLine(fields));
    Write(TextStream(common), fmt::format("{}: {}: {}\n", name, word, verdict.Describe()));
    if (verdict.accepted()) continue;
    Write(TextStream(common), fmt::format("replay: {}\n", replay));
    status = ExitStatus::kFailure;
  }
  if (!arguments.junit.empty()) Unwrap(WriteFile(arguments.junit, AsBytes(ToJunit(report))), arguments.junit);
  return status;
}

}  // namespace shrike::cli
