#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <numeric>

#include "cli/installation.h"
#include "cli/output.h"
#include "fuzz/campaign/campaign.h"
#include "runtime/base/file.h"

namespace shrike::cli {
namespace {

using fuzz::Progress;
using fuzz::TargetProgress;

constexpr double kSecondsBetweenLines = 10;
constexpr double kSecondsToReduce = 60;

std::vector<const fuzz::Target*> ChooseTargets(const std::vector<std::string>& names) {
  const std::span<const fuzz::Target* const> all = fuzz::AllTargets();
  for (const std::string& name : names) {
    if (std::ranges::count(all, name, &fuzz::Target::name) == 0) {
      Reject("--target: there is no target {:?}; the targets are spirv, ir, front_end and ir_reader", name);
    }
  }
  std::vector<const fuzz::Target*> chosen;
  std::ranges::copy_if(all, std::back_inserter(chosen), [&](const fuzz::Target* target) {
    return names.empty() || std::ranges::count(names, target->name) != 0;
  });
  return chosen;
}

uint64_t Inputs(const TargetProgress& progress) { return std::reduce(progress.tally.begin(), progress.tally.end()); }
uint64_t Passed(const TargetProgress& progress) {
  return progress.tally[static_cast<size_t>(validate::Verdict::kPass)];
}
double Percent(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string StatusLine(const Progress& progress) {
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
  std::string text = fmt::format("{:<10} {:>9}  {:<17}  coverage of the compiler\n", "target", "inputs", "useful");
  for (const TargetProgress& target : progress.targets) {
    const auto [covered, edges] = target.coverage;
    text += fmt::format("{:<10} {:>9}  {:>5.1f}% {:<10}  {} of {} edges ({:.1f}%)\n", target.target->name,
                        Inputs(target), Percent(Passed(target), Inputs(target)),
                        target.target->executes ? "conclusive" : "accepted", covered, edges, Percent(covered, edges));
  }
  for (const TargetProgress& target : progress.targets) {
    if (target.pruned != 0) text += fmt::format("pruned {} inputs of {}\n", target.pruned, target.target->name);
  }
  for (const fuzz::Bucket& bucket : progress.buckets) {
    text += fmt::format("finding, seen {} times: {}\n  {}\n", bucket.count, bucket.finding.signature(),
                        bucket.input.native());
  }
  return text + StatusLine(progress) + '\n';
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
  for (const auto& [finding, input, count] : progress.buckets) {
    text += JsonLine({{"file", input.native()},
                      {"verdict", "finding"},
                      {"message", finding.message},
                      {"kind", std::string(KindName(finding.kind))},
                      {"pass", finding.pass},
                      {"signature", finding.signature()},
                      {"count", count}});
  }
  return text;
}

void ReduceQuietly(const std::filesystem::path& input, const std::filesystem::path& output) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::ignore = Guard([&] { Reduce({.paths = {input}}, {.output = output, .seconds = kSecondsToReduce}); });
}

// A signal handler has nowhere else to leave word.
volatile std::sig_atomic_t interrupted = 0;

}  // namespace

ExitStatus Fuzz(const CommonArguments& common, const FuzzArguments& arguments) {
  fuzz::CampaignOptions options = {.targets = ChooseTargets(arguments.targets),
                                   .fuzzers = FuzzersFolder(),
                                   .sources = arguments.no_seeds ? "" : CorpusFolder(),
                                   .folder = arguments.work,
                                   .seconds = arguments.seconds,
                                   .processes = common.processes,
                                   .reduce = ReduceQuietly,
                                   .prune = arguments.prune};
  for (const std::string& path : arguments.corpus) {
    if (std::error_code error; !std::filesystem::exists(path, error)) Reject("--corpus: {} does not exist", path);
    options.imports.emplace_back(path);
  }
  if (!arguments.known.empty()) {
    const auto read = [&] { return fuzz::ParseKnownSignatures(DecodeText(Unwrap(ReadFile(arguments.known)))); };
    options.known = Unwrap(Guard(read), arguments.known);
  }
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });

  const bool terminal = isatty(STDERR_FILENO) != 0;
  const std::string_view line_start = terminal ? "\r\033[K" : "";
  size_t announced = 0;
  size_t skipped = 0;
  double next_line = kSecondsBetweenLines;
  const Progress progress = Unwrap(RunCampaign(options, [&](const Progress& now) {
    for (; skipped < now.skipped.size(); ++skipped) Write(stderr, fmt::format("skipped {}\n", now.skipped[skipped]));
    for (; announced < now.buckets.size(); ++announced) {
      Write(stderr, fmt::format("{}new finding: {}\n", line_start, now.buckets[announced].finding.signature()));
    }
    if (terminal || now.seconds >= next_line) {
      Write(stderr, fmt::format("{}{}{}", line_start, StatusLine(now), terminal ? "" : "\n"));
      next_line = now.seconds + kSecondsBetweenLines;
    }
    return interrupted == 0 && (now.buckets.empty() || !arguments.stop_at_finding);
  }));
  Write(stderr, line_start);
  if (common.json) Write(stdout, JsonSummary(progress));
  Write(TextStream(common), Summary(progress));
  return progress.buckets.empty() ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace shrike::cli
