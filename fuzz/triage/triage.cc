#include "fuzz/triage/triage.h"

#include <algorithm>
#include <sstream>
#include <utility>

namespace shrike::fuzz {

Signatures ParseKnownSignatures(std::string_view text) {
  Signatures known;
  std::istringstream lines{std::string(text)};
  size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    line.erase(line.find_last_not_of(" \t") + 1).erase(0, line.find_first_not_of(" \t"));
    if (line.empty() || line.starts_with('#')) continue;
    if (std::ranges::count(line, '/') < 2 && !line.ends_with('*'))
      Reject("line {}: a signature has the form kind/pass/check", number);
    known.insert(line);
  }
  return known;
}

Triage::Triage(const Workbench& bench, TriageOptions options) : options_(std::move(options)) {
  const auto handler = [bench](const TriageRequest& request) { return RunTriageTask(request, bench); };
  while (slots_.size() < options_.processes)
    slots_.emplace_back(validate::Service<TriageRequest, TriageReply>(handler, validate::kFuzzingStepSeconds));
}

bool Triage::IsKnown(const validate::Finding& finding) {
  const std::string signature = finding.signature();
  const bool known = std::ranges::any_of(options_.known, [&](std::string_view line) {
    return line.ends_with('*') ? signature.starts_with(line.substr(0, line.size() - 1)) : signature == line;
  });
  known_count_ += known;
  return known;
}

Bucket* Triage::FindBucket(const validate::Finding& finding) {
  const auto found =
      std::ranges::find(buckets_, finding.signature(), [](const Bucket& old) { return old.finding().signature(); });
  return found == buckets_.end() ? nullptr : &*found;
}

void Triage::Open(StoredFinding stored) {
  Bucket& bucket = buckets_.emplace_back(std::move(stored), 1);
  if (!bucket.stored.reduced()) waiting_.push_back({{TriageTask::kReduce, bucket.stored.first_input}, &bucket});
}

void Triage::Add(const Testcase& testcase) {
  if (IsKnown(testcase.finding)) return;
  if (Bucket* bucket = FindBucket(testcase.finding)) return void(++bucket->count);
  Open(AddFinding(options_.folder, testcase));
}

void Triage::Resume(const std::filesystem::path& first_input) {
  waiting_.push_front({{TriageTask::kReplay, first_input}});
}

void Triage::Collect(const Task& task, const validate::Answer<TriageReply>& answer) {
  if (task.request.task == TriageTask::kReduce) {
    if (answer && answer->testcase) AddReduction(task.bucket->stored, *answer->testcase, answer->pictures);
    return;
  }
  const std::optional<Testcase> again =
      answer ? answer->testcase : Testcase{answer.error().finding, answer.error().held};
  StoredFinding stored = LoadFinding(task.request.first_input);
  if (!again || IsKnown(again->finding)) return;
  if (!stored.finding || stored.finding->signature() != again->finding.signature()) return Add(*again);
  Open(std::move(stored));
}

bool Triage::Tend() {
  bool busy = false;
  for (auto& [service, task] : slots_) {
    if (const std::optional<validate::Answer<TriageReply>> answer = service.Poll()) Collect(task, *answer);
    if (!service.busy() && !waiting_.empty()) {
      task = waiting_.front();
      waiting_.pop_front();
      service.Start(task.request);
    }
    busy = busy || service.busy();
  }
  return busy || !waiting_.empty();
}

std::vector<int> Triage::descriptors() const {
  std::vector<int> all;
  for (const Slot& slot : slots_) std::ranges::copy(slot.service.descriptors(), std::back_inserter(all));
  return all;
}

bool Triage::replaying() const {
  const auto replays = [](const Task& task) { return task.request.task == TriageTask::kReplay; };
  return std::ranges::any_of(waiting_, replays) ||
         std::ranges::any_of(slots_, [&](const Slot& slot) { return slot.service.busy() && replays(slot.task); });
}

}  // namespace shrike::fuzz
