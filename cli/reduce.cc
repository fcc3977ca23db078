#include "cli/reduce.h"

#include <atomic>
#include <chrono>
#include <csignal>

#include "cli/batch.h"
#include "cli/input.h"
#include "cli/installation.h"
#include "cli/terminal.h"
#include "fuzz/campaign/replay.h"
#include "fuzz/others/bug_report.h"
#include "fuzz/targets/target.h"
#include "fuzz/triage/reduce/reduce.h"
#include "runtime/base/file.h"
#include "validate/isolate/process.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::cli {
namespace {

using fuzz::Reducible;
using validate::Finding;
using validate::StageListener;

// An input, its finding, and the way to find that again.
struct Suspect {
  Reducible input;
  Finding finding;
  fuzz::ReductionJudge judge;
  fuzz::ReduceOptions options;
};

std::optional<Finding> JudgeSanitized(const Reducible& input, const StageListener&) {
  return fuzz::ReplaySanitized(FuzzersFolder(), fuzz::StoredForm(input));
}

// The judge in this process is much the faster, but the sanitizers find more crashes, and tell them apart.
std::optional<Suspect> Question(const Reducible& input, const fuzz::ReductionJudge& judge,
                                const fuzz::ReduceOptions& options = {}) {
  const std::optional<Finding> plain = Examine(input, judge, options);
  const std::optional<Finding> sanitized = JudgeSanitized(input, {});
  const bool tells_more =
      sanitized &&
      (!plain || (sanitized->kind == validate::FindingKind::kCrash && sanitized->signature() != plain->signature()));
  if (tells_more) return Suspect{input, *sanitized, JudgeSanitized, {.fuel = fuzz::kFuzzingFuel}};
  return plain ? std::optional(Suspect{input, *plain, judge, options}) : std::nullopt;
}

// With little fuel at first, since a case that never ends would cost every candidate all that there is.
std::optional<Suspect> QuestionJob(const validate::Job& job) {
  const validate::CheckOptions defaults;
  for (const uint64_t fuel : {fuzz::kFuzzingFuel, defaults.fuel, defaults.own_case_fuel}) {
    if (job.cases.empty() && fuel != defaults.fuel) continue;
    const auto judge = [fuel](const Reducible& input, const StageListener& listener) {
      return validate::Check(std::get<validate::Job>(input), {.own_case_fuel = fuel, .listener = listener}).finding;
    };
    if (std::optional<Suspect> suspect = Question(job, judge, {.fuel = fuel})) return suspect;
  }
  return std::nullopt;
}

// It starts from the reproducer, which has its cases, and no flag past the guilty one.
std::optional<Suspect> QuestionOthers(const validate::Job& job, const validate::OthersOptions& options) {
  const validate::Report report = validate::Others(options).Check(job);
  if (!report.finding) return std::nullopt;
  const fuzz::ReduceOptions reduce = {.fuel = validate::CheckOptions().own_case_fuel, .keep_spirv = true};
  const auto judge = [others = std::make_shared<validate::Others>(options)](const Reducible& input,
                                                                            const StageListener& listener) {
    return others->Check(std::get<validate::Job>(input), {.listener = listener}).finding;
  };
  return Suspect{Unwrap(validate::ReadCaseFile(AsBytes(report.reproducer))), *report.finding, judge, reduce};
}

std::optional<Finding> JudgeReaders(const Reducible& input, const StageListener& listener) {
  const auto& bytes = std::get<Bytes>(input);
  for (const fuzz::Target* target : fuzz::TargetsFor(bytes)) {
    if (target->executes) continue;
    if (std::optional<Finding> finding = target->test(bytes, listener).finding) return finding;
  }
  return std::nullopt;
}

// A file that is neither valid nor harmful abandons the enclosing Guard.
std::optional<Suspect> QuestionFile(const std::string& path, const RecipeOverride& recipe,
                                    const validate::OthersOptions& others) {
  const Reducible contents = Unwrap(ReadInput(path));
  const std::string name(Unwrap(KindName(path, std::get<Bytes>(contents), recipe.stdin_name())));
  const auto load = [name](const Reducible& input, const StageListener&) {
    return validate::Blame().Catch([&] { std::ignore = validate::LoadJobs(name, std::get<Bytes>(input)); });
  };
  if (const std::optional<Finding> crash = fuzz::Examine(contents, load))
    return Question(contents, JudgeReaders).value_or(Suspect{contents, *crash, load, {}});
  const Result<std::vector<validate::Job>> jobs = recipe.Load(path);
  if (!jobs) {
    std::optional<Suspect> suspect = Question(contents, JudgeReaders);
    if (!suspect) Unwrap(jobs);
    return suspect;
  }
  for (const validate::Job& job : *jobs) {
    if (std::optional<Suspect> suspect = job.route ? QuestionOthers(job, others) : QuestionJob(job)) return suspect;
  }
  return std::nullopt;
}

constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kStopReasons = {
    {{"minimal", "no step makes it smaller"}, {"time", "the time ran out"}, {"interrupted", "it was interrupted"}}};

Outcome ReduceSuspect(const std::string& path, Suspect suspect, const ReduceArguments& arguments, bool verbose) {
  const auto save = [&](const Reducible& input) {
    Unwrap(WriteFile(arguments.output, fuzz::StoredForm(input)), arguments.output);
  };
  save(suspect.input);
  suspect.options.seconds = arguments.seconds;
  StatusLine progress;
  suspect.options.improved = [&](const fuzz::Reduction& smaller) {
    save(smaller.input);
    const fuzz::InputSize size = fuzz::SizeOf(smaller.input);
    if (arguments.shows_progress) progress.Show(fmt::format("reduced to {} {} so far", size.count, size.unit));
  };
  // Children see the flag too, and a signal handler can only reach one that is static.
  static const validate::Shared<std::atomic<bool>> interrupted;
  suspect.options.interrupted = [] { return interrupted->load(); };
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted->store(true); });

  const auto start = std::chrono::steady_clock::now();
  const fuzz::Reduction result = fuzz::Reduce(suspect.input, suspect.finding, suspect.judge, suspect.options);
  progress.Clear();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  const fuzz::InputSize before = fuzz::SizeOf(suspect.input);
  const fuzz::InputSize after = fuzz::SizeOf(result.input);
  const auto [stop, reason] = kStopReasons[static_cast<size_t>(result.stop)];

  Outcome outcome = OutcomeOf(path, ReportOf(result.finding), "reduced", arguments.output, verbose,
                              {{"size_before", before.count},
                               {"unit_before", std::string(before.unit)},
                               {"size", after.count},
                               {"unit", std::string(after.unit)},
                               {"candidates", result.candidates},
                               {"seconds", seconds.count()},
                               {"stopped", std::string(stop)}});
  outcome.text += fmt::format("  from {} {} to {} {}, after {} candidates in {:.1f} s\n  stopped: {}\n", before.count,
                              before.unit, after.count, after.unit, result.candidates, seconds.count(), reason);
  return outcome;
}

}  // namespace

Outcome ReduceFile(const std::string& path, const RecipeOverride& recipe, const validate::OthersOptions& others,
                   const ReduceArguments& arguments, bool verbose) {
  const Result<std::optional<Suspect>> suspect = Guard([&] { return QuestionFile(path, recipe, others); });
  if (suspect && *suspect) return ReduceSuspect(path, **suspect, arguments, verbose);
  const validate::Report report =
      suspect ? validate::Others(others).CheckAll(recipe.Load(path)) : validate::ReportOf(suspect.error());
  return OutcomeOf(path, report,
                   report.verdict <= validate::Verdict::kPass ? "nothing to reduce" : VerdictName(report.verdict), path,
                   verbose);
}

ExitStatus Reduce(const CommonArguments& common, const ReduceArguments& arguments) {
  const validate::OthersOptions others = OptionsOf(common.others);
  Outcome outcome =
      ReduceFile(common.paths.front(), RecipeOverride(arguments.recipe, common), others, arguments, common.verbose);
  if (!arguments.report.empty() && outcome.status == ExitStatus::kFailure) {
    const validate::Job job = Unwrap(RecipeOverride({}).Load(arguments.output), "--report").at(0);
    Unwrap(fuzz::WriteBugReport(job, others, arguments.report), "--report");
    outcome.text += fmt::format("  report: {}/report.md\n", arguments.report);
  }
  Write(stdout, common.json ? outcome.json : outcome.text);
  if (common.json && common.verbose) Write(stderr, outcome.text);
  return outcome.status;
}

}  // namespace shrike::cli
