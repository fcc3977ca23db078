#include "fuzz/campaign/recorder.h"

#include <algorithm>

namespace shrike::fuzz {

Recorder::Recorder(std::filesystem::path folder, std::span<const Target* const> targets)
    : folder_(std::move(folder)), record_(ReadRecord(folder_).value_or(Record())) {
  for (const Target* target : targets) {
    const std::string name(target->name);
    TargetRecord& history = record_.targets[name];
    history.executes = target->executes;
    covered_[name] = history.samples.empty() ? 0 : history.samples.back().covered;
    history.AddSample(earlier_.seconds, covered_[name]);
  }
}

void Recorder::Absorb(const Target& target, Shift& shift) {
  const std::string name(target.name);
  record_.Absorb(name, shift.counters());
  const auto [covered, edges] = shift.coverage();
  if (covered == 0) return;
  // What another build covered says nothing about this one.
  const bool same_build = std::exchange(record_.targets[name].edges, edges) == edges;
  covered_[name] = same_build ? std::max(covered_[name], covered) : covered;
}

void Recorder::Save(double seconds, const Triage& triage, const std::vector<std::string>& replay_options) {
  record_.findings = earlier_.findings;
  uint64_t listed = 0;
  for (const Bucket& bucket : triage.buckets()) {
    if (bucket.listed) {
      listed += bucket.count;
      continue;
    }
    FindingRecord& finding = record_.findings[bucket.stored.name()];
    if (finding.count == 0 && std::ranges::count(replay_options, "--" + bucket.finding().subject) != 0)
      finding.replay_options = replay_options;
    finding.count += bucket.count;
  }
  buckets_ = triage.buckets().size();
  record_.known_findings = earlier_.known_findings + triage.known_count() + listed;
  record_.seconds = earlier_.seconds + seconds;
  for (const auto& [name, covered] : covered_) record_.targets[name].AddSample(record_.seconds, covered);
  WriteRecord(folder_, record_);
  due_ = seconds + std::clamp(seconds / 100, 1.0, 10.0);
}

}  // namespace shrike::fuzz
