#include "fuzz/record/record.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace shrike::fuzz {
namespace {

constexpr double kMaxSamples = 240;
// Far more than the file keeps, so that a cause which is rare at first can still rise.
constexpr size_t kMaxCausesInMemory = 2000;

}  // namespace

uint64_t Total(const Counts& counts) {
  uint64_t total = 0;
  for (const uint64_t count : std::views::values(counts)) total += count;
  return total;
}

std::vector<std::pair<std::string, uint64_t>> Ranked(const Counts& counts) {
  std::vector<std::pair<std::string, uint64_t>> ranked(counts.begin(), counts.end());
  std::ranges::sort(ranked, [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  return ranked;
}

void KeepLargest(Counts& counts, size_t limit) {
  if (counts.size() <= limit) return;
  const auto ranked = Ranked(counts);
  for (const auto& [name, count] : ranked | std::views::drop(limit)) counts.erase(name);
}

void TargetRecord::AddSample(double seconds, uint64_t covered) {
  std::vector<Sample> kept;
  for (const Sample& sample : samples) {
    if (kept.empty() || sample.seconds - kept.back().seconds >= seconds / kMaxSamples) kept.push_back(sample);
  }
  kept.push_back({seconds, Total(verdicts), covered});
  samples = std::move(kept);
}

void Record::Absorb(const std::string& target, Counters& counters) {
  TargetRecord& into = targets[target];
  // The causes go first, so that they never add up to more than the inputs.
  for (const auto& [verdict, cause, count] : counters.causes.Take()) into.causes[verdict][cause] += count;
  for (Counts& causes : std::views::values(into.causes)) KeepLargest(causes, kMaxCausesInMemory);
  const Tally tally = counters.tally;
  for (size_t verdict = 0; verdict < tally.size(); ++verdict) {
    into.verdicts[std::string(VerdictName(static_cast<validate::Verdict>(verdict)))] +=
        tally[verdict] - counters.recorded[verdict];
  }
  counters.recorded = tally;
  for (const auto& [pass, rule, count] : counters.fired.Take())
    (rule.empty() ? passes[pass].fired : passes[pass].rules[rule]) += count;
}

}  // namespace shrike::fuzz
