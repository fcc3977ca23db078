#include "fuzz/triage/triage.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <sstream>
#include <utility>

#include "runtime/base/file.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

// Bounds the disk that a long campaign takes for a common bug.
constexpr size_t kMostUnsureFiles = 4096;

std::string Contents(const fs::path& path) { return std::string(AsText(Unwrap(ReadFile(path), path.native()))); }

bool IsIn(const fs::path& path, std::string_view folder) { return path.parent_path().filename() == folder; }

bool IsUnsorted(const fs::path& path) { return IsIn(path, "pending") || IsIn(path, "unsure"); }

template <typename T>
std::optional<T> TakeFirst(std::deque<T>& queue) {
  if (queue.empty()) return std::nullopt;
  T first = std::move(queue.front());
  queue.pop_front();
  return first;
}

}  // namespace

Signatures ParseKnownSignatures(std::string_view text) {
  Signatures known;
  std::istringstream lines{std::string(text)};
  size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::ranges::replace(line, '\t', ' ');
    // A rule's text may hold " #a", but no comment follows it so closely. A # before a longer word starts one too.
    for (size_t at = 0; (at = line.find(" #", at)) != std::string::npos; ++at) {
      const bool is_variable = at + 2 < line.size() && std::islower(line[at + 2]) != 0 &&
                               (at + 3 == line.size() || std::isalnum(line[at + 3]) == 0);
      if (!is_variable) line.erase(at);
    }
    line.erase(line.find_last_not_of(' ') + 1).erase(0, line.find_first_not_of(' '));
    if (line.empty() || line.starts_with('#')) continue;
    if (std::ranges::count(line, '/') < 2 && !line.ends_with('*'))
      Reject("line {}: a signature has the form kind/pass/check", number);
    known.insert(line);
  }
  return known;
}

Triage::Triage(const Workbench& bench, TriageOptions options)
    : subjects_(bench.subjects), options_(std::move(options)) {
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

void Triage::ReadListedBugs() {
  listed_.emplace();
  if (options_.listed.empty()) return;
  for (const std::string& path : validate::ListInputs(options_.listed)) {
    const Result<validate::Job> settings = validate::ReadCaseSettings(ReadFile(path).value_or(Bytes()));
    if (!settings || !settings->finding) continue;
    const auto add = [&](const validate::Finding& finding, const std::string& engine) {
      const TriageRequest request = {.path = path, .family = finding.family(), .engine = engine};
      listed_->emplace(request.family, Task{.request = request, .finding = finding, .listed = true});
    };
    add(*settings->finding, "");
    for (const validate::Subject* row : subjects_.rows()) {
      if (row->sibling != settings->finding->step) continue;
      validate::Finding shared = *settings->finding;
      shared.step = row->name;
      add(shared, shared.step);
    }
  }
}

// A listed bug counts only if it still fails here: the compiler may be another version, or another device.
Triage::Group& Triage::GroupOf(const std::string& family) {
  if (!listed_) ReadListedBugs();
  while (const auto bug = listed_->extract(family)) QueueReplay(bug.mapped());
  return groups_[family];
}

void Triage::QueueReplay(Task task) {
  ++groups_[task.request.family].tasks;
  (IsUnsorted(task.request.path) ? leftovers_ : replays_).push_back(std::move(task));
}

fs::path Triage::Keep(std::string_view input, std::string_view subfolder) const {
  fs::path path = options_.folder / subfolder / fmt::format("{:016x}", HashBytes(AsBytes(input)));
  for (int number = 2; exists(path); ++number)
    path.replace_filename(fmt::format("{:.16}-{}", path.filename().native(), number));
  create_directories(path.parent_path());
  Unwrap(WriteFile(path, AsBytes(input)), path.native());
  return path;
}

Bucket& Triage::Open(Group& group, const Testcase& testcase) {
  return *group.buckets.emplace_back(&buckets_.emplace_back(AddFinding(options_.folder, testcase), 1));
}

bool Triage::PlaceAtOnce(Group& group, const Testcase& testcase) {
  const size_t own = std::ranges::count(group.buckets, false, &Bucket::listed);
  if (!group.buckets.empty() && (!testcase.finding.vague || own >= options_.keep))
    return ++group.buckets.back()->count, true;
  if (!group.buckets.empty() || group.tasks != 0) return false;
  Open(group, testcase);
  return true;
}

void Triage::Add(Testcase testcase) {
  if (IsKnown(testcase.finding)) return;
  // The bytes that crash a reader must stay as they are.
  if (testcase.finding.step != validate::step::kLoad) testcase.input = WithFinding(testcase.input, testcase.finding);
  Group& group = GroupOf(testcase.finding.family());
  // Every worker starts with the same seeds.
  if (PlaceAtOnce(group, testcase) || !group.seen.insert(HashBytes(AsBytes(testcase.input))).second) return;
  // Small inputs are the quickest to sort and to reduce, and hangs the slowest.
  const size_t cost =
      testcase.input.size() + (testcase.finding.kind == validate::FindingKind::kHang ? kMaxInputBytes : 0);
  group.fresh.emplace(std::ranges::upper_bound(group.fresh, cost, {}, &Pending::cost), Keep(testcase.input),
                      std::move(testcase.finding), cost);
}

void Triage::AddUnfinished(std::string_view input) { Resume(Keep(input)); }

void Triage::Resume(const fs::path& input) {
  const std::optional<validate::Finding> found = IsUnsorted(input) ? std::nullopt : LoadFinding(input).finding;
  QueueReplay({.request = {.path = input, .family = found ? found->family() : ""}});
}

std::optional<Triage::Task> Triage::NextTask(const std::string& family, Group& group) {
  if (group.tasks != group.placing || (group.placing != 0 && !group.fresh.empty())) return std::nullopt;
  while (!group.fresh.empty()) {
    const auto& [path, finding, cost] = group.fresh.front();
    const bool may_place = group.buckets.empty() || !finding.vague || group.buckets.size() >= options_.keep;
    if (!may_place || !PlaceAtOnce(group, {finding, Contents(path)})) break;
    fs::remove(path);
    group.fresh.pop_front();
  }
  Task task = {.request = {.task = TriageTask::kReduce, .family = family}};
  for (Bucket* bucket : group.buckets) {
    if (!bucket->settled && task.bucket == nullptr) task.bucket = bucket;
    if (!bucket->has_trigger) continue;
    task.rivals.push_back(bucket);
    task.request.triggers.push_back(bucket->finding().trigger);
  }
  std::deque<Pending>& queue = group.fresh.empty() ? group.unsure : group.fresh;
  if (task.bucket != nullptr) {
    task.request.path = task.bucket->stored.first_input;
  } else if (!queue.empty()) {
    if (&queue == &group.fresh) task.request.task = TriageTask::kCompare;
    if (&queue == &group.unsure) ++group.placing;
    task.request.path = queue.front().path;
    task.finding = std::move(queue.front().finding);
    queue.pop_front();
  } else {
    return std::nullopt;
  }
  ++group.tasks;
  return task;
}

void Triage::CollectReplay(const Task& task, const validate::Answer<TriageReply>& answer) {
  const fs::path path = task.request.path;
  const std::optional<Testcase> again =
      answer ? answer->testcase : Testcase{answer.error().finding, answer.error().held};
  StoredFinding stored = LoadFinding(path);
  if (task.listed) stored.finding = task.finding;
  const bool same = again && stored.finding && again->finding.signature() == stored.finding->signature() &&
                    !(answer && answer->first_input_only);
  if (IsUnsorted(path)) fs::remove(path);
  if (!same) return again && !task.listed ? Add(*again) : void();
  if (!task.listed && IsKnown(again->finding)) return;
  stored.finding->vague = again->finding.vague;
  // Folders of version 1 have reduced inputs, but no triggers.
  const bool settled = task.listed || (stored.reduced() && (!stored.finding->trigger.empty() || !again->finding.vague));
  groups_[again->finding.family()].buckets.push_back(
      &buckets_.emplace_back(std::move(stored), task.listed ? 0 : 1, task.listed, settled, settled));
}

// Of those that only a reduction can place, it takes the first, second, fourth and so on of each sort.
void Triage::CollectComparison(const Task& task, const TriageReply& reply) {
  Group& group = groups_[task.request.family];
  const auto& [kind, trigger] = reply.likeness;
  Bucket* likeliest = trigger < task.rivals.size() ? task.rivals[trigger] : group.buckets.front();
  const Testcase testcase = reply.testcase ? *reply.testcase : Testcase{task.finding, Contents(task.request.path)};
  fs::remove(task.request.path);
  if (testcase.finding.family() != task.request.family) {
    Add(testcase);
  } else if (kind == Likeness::Kind::kNew && reply.testcase) {
    Open(group, testcase);
  } else if (kind != Likeness::Kind::kUnsure) {
    ++likeliest->count;
  } else if (options_.exhaustive || std::has_single_bit(++group.doubts[{likeliest, reply.changed}])) {
    group.unsure.emplace_back(Keep(testcase.input), testcase.finding);
  } else {
    ++likeliest->count;
    if (unsure_files_++ < kMostUnsureFiles) Keep(testcase.input, "unsure");
  }
}

void Triage::CollectReduction(const Task& task, const TriageReply& reply) {
  Group& group = groups_[task.request.family];
  const fs::path path = task.request.path;
  const bool reduced = reply.testcase && reply.testcase->finding.family() == task.request.family;
  const auto explains = [&](const Bucket* rival) {
    const Features& known = rival->finding().trigger;
    const Features& own = reply.testcase->finding.trigger;
    return rival->has_trigger && (known.empty() ? own.empty() : std::ranges::includes(own, known));
  };
  Bucket* bucket = task.bucket;
  if (bucket == nullptr) {
    --group.placing;
    const auto same = reduced ? std::ranges::find_if(group.buckets, explains)
                              : std::ranges::find_if(group.buckets, &Bucket::has_trigger);
    if (same != group.buckets.end()) {
      ++(*same)->count;
    } else {
      bucket = &Open(group, {task.finding, Contents(path)});
    }
    for (const fs::path& file : {path, DraftPath(path)}) fs::remove(file);
  }
  if (bucket == nullptr) return;
  bucket->settled = true;
  bucket->has_trigger = reduced;
  if (reduced) AddReduction(bucket->stored, *reply.testcase, reply.pictures);
}

bool Triage::Tend() {
  bool busy = false;
  for (auto& [service, task] : slots_) {
    if (const std::optional<validate::Answer<TriageReply>> answer = service.Poll()) {
      --groups_[task.request.family].tasks;
      if (task.request.task == TriageTask::kReplay) CollectReplay(task, *answer);
      if (task.request.task == TriageTask::kCompare) CollectComparison(task, answer->value_or(TriageReply()));
      if (task.request.task == TriageTask::kReduce) CollectReduction(task, answer->value_or(TriageReply()));
    }
  }
  for (auto& [service, task] : slots_) {
    if (!service.busy()) {
      std::optional<Task> next = TakeFirst(replays_);
      for (auto group = groups_.begin(); !next && group != groups_.end(); ++group)
        next = NextTask(group->first, group->second);
      if (!next) next = TakeFirst(leftovers_);
      if (next) service.Start((task = *std::move(next)).request);
    }
    busy = busy || service.busy();
  }
  return busy;
}

std::vector<int> Triage::descriptors() const {
  std::vector<int> all;
  for (const Slot& slot : slots_) std::ranges::copy(slot.service.descriptors(), std::back_inserter(all));
  return all;
}

size_t Triage::unreplayed() const {
  const auto is_stored = [](const Task& task) {
    return task.request.task == TriageTask::kReplay && IsIn(task.request.path, "findings");
  };
  return std::ranges::count_if(replays_, is_stored) +
         std::ranges::count_if(slots_, [&](const Slot& slot) { return slot.service.busy() && is_stored(slot.task); });
}

size_t Triage::pending() const { return ListPending(options_.folder).size(); }

size_t Triage::longest_queue() const {
  size_t longest = 0;
  for (const Group& group : std::views::values(groups_)) longest = std::max(longest, group.fresh.size());
  return longest + leftovers_.size();
}

}  // namespace shrike::fuzz
