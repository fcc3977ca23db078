#include "fuzz/campaign/recorder.h"

#include <algorithm>

namespace shrike::fuzz {

Recorder::Recorder(std::filesystem::path folder, std::span<const Target* const> targets)
    : folder_(std::move(folder)), record_(ReadRecord(folder_).value_or(Record())), earlier_seconds_(record_.seconds) {
  for (const Target* target : targets) {
    const std::string name(target->name);
    TargetRecord& history = record_.targets[name];
    history.executes = target->executes;
    covered_[name] = history.samples.empty() ? 0 : history.samples.back().covered;
    history.AddSample(earlier_seconds_, covered_[name]);
  }
}

void Recorder::Absorb(const Target& target, const Worker& worker) {
  const std::string name(target.name);
  record_.Absorb(name, worker.counters());
  const auto [covered, edges] = worker.coverage();
  if (covered == 0) return;
  // What another build covered says nothing about this one.
  const bool same_build = std::exchange(record_.targets[name].edges, edges) == edges;
  covered_[name] = same_build ? std::max(covered_[name], covered) : covered;
}

void Recorder::CountFinding(const Bucket* bucket, const std::vector<std::string>& replay_options) {
  if (bucket == nullptr) {
    ++record_.known_findings;
    return;
  }
  FindingRecord& finding = record_.findings[DescriptionPath(bucket->input).stem()];
  if (finding.count++ != 0) return;
  finding.replay_options = replay_options;
  due_ = 0;
}

void Recorder::Save(double seconds) {
  record_.seconds = earlier_seconds_ + seconds;
  for (const auto& [name, covered] : covered_) record_.targets[name].AddSample(record_.seconds, covered);
  WriteRecord(folder_, record_);
  due_ = seconds + std::clamp(seconds / 100, 1.0, 10.0);
}

}  // namespace shrike::fuzz
