#include "fuzz/gate/gate.h"

#include <filesystem>

#include "cli/batch.h"
#include "cli/installation.h"
#include "runtime/base/file.h"

namespace shrike::cli {
namespace {

std::string QuoteForShell(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + '\'';
}

std::string ReplayCommand(std::string_view pass, const GateArguments& arguments) {
  std::string command = fmt::format("shrike gate {} --seed {} --count {}", pass, arguments.seed, arguments.count);
  for (const std::string& folder : arguments.corpus) command += " --corpus " + QuoteForShell(folder);
  return command;
}

std::vector<const passes::Pass*> ChoosePasses(const std::vector<std::string>& names) {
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
  const std::vector<const passes::Pass*> gated = ChoosePasses(arguments.passes);
  const std::vector<std::string> corpus =
      arguments.corpus.empty() ? std::vector{CorpusFolder().native()} : arguments.corpus;
  for (const std::string& path : corpus) {
    if (std::error_code error; !std::filesystem::exists(path, error)) Reject("--corpus: {} does not exist", path);
  }
  const fuzz::GateReport report = fuzz::RunGate(gated, {corpus, arguments.seed, arguments.count, common.processes});

  // Some of our own inputs are invalid on purpose.
  for (size_t i = 0; !arguments.corpus.empty() && i < report.skipped.size(); ++i)
    Write(stderr, "skipped " + report.skipped[i] + '\n');
  for (const fuzz::GateFinding& found : report.others) Show(found, false, common, arguments);
  ExitStatus status = ExitStatus::kSuccess;
  for (const fuzz::GateVerdict& verdict : report.verdicts) {
    const std::string word = verdict.accepted() ? "accepted" : "rejected";
    const std::string replay = ReplayCommand(verdict.pass->name, arguments);
    JsonFields fields = {{"pass", std::string(verdict.pass->name)},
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
    Write(TextStream(common), fmt::format("{}: {}: {}\n", verdict.pass->name, word, verdict.Describe()));
    if (verdict.accepted()) continue;
    Write(TextStream(common), fmt::format("replay: {}\n", replay));
    status = ExitStatus::kFailure;
  }
  if (!arguments.junit.empty()) Unwrap(WriteFile(arguments.junit, AsBytes(ToJunit(report))), arguments.junit);
  return status;
}

}  // namespace shrike::cli
