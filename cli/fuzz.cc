#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <numeric>
#include <ranges>

#include "cli/installation.h"
#include "cli/output.h"
#include "cli/subject_arguments.h"
#include "cli/terminal.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/targets/other_compilers.h"
#include "runtime/base/file.h"

namespace shrike::cli {
namespace {

using fuzz::Progress;
using fuzz::TargetProgress;

constexpr double kSecondsBetweenLines = 10;

// `others` keeps the targets of other compilers.
std::vector<const fuzz::Target*> ChooseTargets(std::vector<std::string> names, const ChosenSubjects& chosen,
                                               std::deque<fuzz::Target>& others) {
  std::vector<const fuzz::Target*> all(fuzz::AllTargets().begin(), fuzz::AllTargets().end());
  for (const validate::SubjectUse& use : chosen.choice().others) names.push_back(use.name);
  if (names.empty()) return all;
  for (std::string& name : names) std::ranges::replace(name, '-', '_');
  for (const validate::Subject* row : chosen.subjects().rows()) {
    if (row->ours()) continue;
    const std::optional<validate::SubjectOptions> options = chosen.OptionsFor(*row);
    all.push_back(&others.emplace_back(fuzz::TargetFor(chosen.subjects(), *row, options)));
    if (std::ranges::count(names, all.back()->name) == 0) continue;
    const validate::SubjectUses uses = {{std::string(row->name), options.value_or(validate::SubjectOptions())}};
    if (!chosen.subjects().HaveCommands(uses)) Reject("--target: {0} needs --{0}", row->name);
    if (FindUse(chosen.choice().others, row->name) == nullptr) chosen.subjects().Require(uses);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(all, name, &fuzz::Target::name) == 0) {
      Reject("--target: there is no target {:?}; the targets are {}", name,
             fmt::join(std::views::transform(all, &fuzz::Target::name), ", "));
    }
  }
  std::erase_if(all, [&](const fuzz::Target* target) { return std::ranges::count(names, target->name) == 0; });
  return all;
}

// Leaves the targets that reach a back end.
void ConfineToBackEnd(const FuzzArguments& arguments, fuzz::CampaignOptions& options) {
  options.back_end = *arguments.backend;
  if (options.back_end != validate::subject::kGfx10 && options.back_end != validate::subject::kVec4)
    Unsupported("--backend: {:?} is unsupported; this command takes gfx10 or vec4", options.back_end);
  const auto lacks_back_end = [](const fuzz::Target* target) { return target->for_back_end == nullptr; };
  const size_t dropped = std::erase_if(options.targets, lacks_back_end);
  if (options.targets.empty() || (dropped != 0 && !arguments.targets.empty()))
    Reject("--backend is for the targets spirv and ir, and another one is named");
}

uint64_t Inputs(const TargetProgress& progress) { return std::reduce(progress.tally.begin(), progress.tally.end()); }
uint64_t Passed(const TargetProgress& progress) {
  return progress.tally[static_cast<size_t>(validate::Verdict::kPass)];
}
double Percent(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string DescribeProgress(const Progress& progress) {
  uint64_t programs = 0;
  uint64_t conclusive = 0;
  uint64_t read = 0;
  for (const TargetProgress& target : progress.targets) {
    (target.target->executes ? programs : read) += Inputs(target);
    if (target.target->executes) conclusive += Passed(target);
  }
  return fmt::format("{:.0f} s: {} programs run, {:.1f}% conclusive; {} inputs read; {} findings{}", progress.seconds,
                     programs, Percent(conclusive, programs), read, progress.buckets.size(),
                     progress.known_findings == 0 ? "" : fmt::format(", and {} known ones", progress.known_findings));
}

std::string Summary(const Progress& progress) {
  std::string text = fmt::format("{:<13} {:>9}  {:<17}  coverage of the compiler\n", "target", "inputs", "useful");
  for (const TargetProgress& target : progress.targets) {
    const auto [covered, edges] = target.coverage;
    const std::string coverage = fmt::format("{} of {} edges ({:.1f}%)", covered, edges, Percent(covered, edges));
    text += fmt::format("{:<13} {:>9}  {:>5.1f}% {:<10}  {}\n", target.target->name, Inputs(target),
                        Percent(Passed(target), Inputs(target)), target.target->executes ? "conclusive" : "accepted",
                        target.target->guided ? coverage : "not measured");
  }
  for (const TargetProgress& target : progress.targets) {
    if (target.pruned != 0) text += fmt::format("pruned {} inputs of {}\n", target.pruned, target.target->name);
  }
  for (const fuzz::Bucket& bucket : progress.buckets) {
    text += fmt::format("finding, seen {} times: {}\n  {}\n", bucket.count, bucket.finding().signature(),
                        bucket.stored.input.native());
  }
  return text + DescribeProgress(progress) + '\n';
}

std::string JsonSummary(const Progress& progress) {
  std::string text;
  for (const TargetProgress& target : progress.targets) {
    text += JsonLine({{"target", std::string(target.target->name)},
                      {"inputs", Inputs(target)},
                      {target.target->executes ? "conclusive" : "accepted", Passed(target)},
                      {"covered", target.coverage.covered},
                      {"edges", target.coverage.edges},
                      {"pruned", target.pruned}});
  }
  for (const fuzz::Bucket& bucket : progress.buckets) {
    const validate::Finding& finding = bucket.finding();
    text += JsonLine({{"file", bucket.stored.input.native()},
                      {"verdict", "finding"},
                      {"message", finding.message},
                      {"kind", std::string(KindName(finding.kind))},
                      {"subject", finding.subject},
                      {"pass", finding.step},
                      {"signature", finding.signature()},
                      {"count", bucket.count}});
  }
  return text;
}

}  // namespace

ExitStatus Fuzz(const CommonArguments& common, const FuzzArguments& arguments) {
  const std::function<bool()> interrupted = WatchForInterruption();
  const ChosenSubjects chosen(common);
  std::deque<fuzz::Target> others;
  fuzz::CampaignOptions options = {.targets = ChooseTargets(arguments.targets, chosen, others),
                                   .sources = arguments.no_seeds ? "" : CorpusFolder(),
                                   .folder = arguments.work,
                                   .seconds = arguments.seconds,
                                   .processes = common.processes,
                                   .prune = arguments.prune,
                                   .replay_options = chosen.Words(/*all=*/false)};
  if (arguments.backend) ConfineToBackEnd(arguments, options);
  for (const std::string& path : arguments.corpus) {
    if (std::error_code error; !std::filesystem::exists(path, error)) Reject("--corpus: {} does not exist", path);
    options.imports.emplace_back(path);
  }
  if (!arguments.known.empty()) {
    const auto read = [&] { return fuzz::ParseKnownSignatures(DecodeText(Unwrap(ReadFile(arguments.known)))); };
    options.known = Unwrap(Guard(read), arguments.known);
  }

  StatusLine status;
  size_t announced = 0;
  size_t skipped = 0;
  double next_line = kSecondsBetweenLines;
  const Progress progress = Unwrap(RunCampaign(options, {chosen.subjects(), FuzzersFolder()}, [&](const Progress& now) {
    for (; skipped < now.skipped.size(); ++skipped) Write(stderr, fmt::format("skipped {}\n", now.skipped[skipped]));
    for (; announced < now.buckets.size(); ++announced) {
      status.Clear();
      Write(stderr, fmt::format("new finding: {}\n", now.buckets[announced].finding().signature()));
    }
    status.Show(DescribeProgress(now));
    if (!status.on_terminal() && now.seconds >= next_line) {
      Write(stderr, DescribeProgress(now) + '\n');
      next_line = now.seconds + kSecondsBetweenLines;
    }
    return !interrupted() && (now.buckets.empty() || !arguments.stop_at_finding);
  }));
  status.Clear();
  if (common.json) Write(stdout, JsonSummary(progress));
  Write(TextStream(common), Summary(progress));
  return progress.buckets.empty() ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace shrike::cli
