// What a campaign or a gate run does with its findings: it sorts them into buckets, one for each bug.
//
// A signature that names a crash site or a broken rule is one bucket. But all wrong results of a step are one family,
// which may stand for many bugs, and the commonest would hide the rest. So the first input of a bucket is reduced, and
// what the fault needs of it becomes the bucket's trigger. A later input whose fault goes away without a known trigger
// is a repeat, which costs a run or two to see. One that still fails opens a bucket, and is reduced in its turn.
//
// An input waits in the folder's pending/ until it has a bucket, so the end of a run loses none. If it has a trigger
// that cannot be taken out, only a reduction can place it. A run has time for few of those, and leaves the rest in
// unsure/.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/triage/store.h"
#include "fuzz/triage/tasks.h"
#include "validate/isolate/service.h"

namespace shrike::fuzz {

// The inputs that show one bug.
struct Bucket {
  StoredFinding stored;
  // In this run.
  uint64_t count = 0;
  // Whether it is one of the bugs that Shrike lists, whose file lies outside the folder.
  bool listed = false;
  // Whether its reduction is over, and whether that found what its trigger is.
  bool settled = false;
  bool has_trigger = false;

  const validate::Finding& finding() const { return *stored.finding; }
};

using Signatures = std::set<std::string, std::less<>>;

// One signature a line, in which a last `*` stands for any text. A # starts a comment, at the start of a line or
// after a space, but for a rule's variable such as #a. A line that is no signature abandons the enclosing Guard.
Signatures ParseKnownSignatures(std::string_view text);

struct TriageOptions {
  // That of the campaign or the gate run.
  std::filesystem::path folder;
  // Findings with these signatures are only counted.
  Signatures known = {};
  // A folder of case files that each show a bug that is listed already.
  std::filesystem::path listed = {};
  // The most buckets for one signature.
  size_t keep = SIZE_MAX;
  size_t processes = 1;
  // Whether to reduce every input that only a reduction can place.
  bool exhaustive = false;
};

// The work is done in workers, so no call takes long. Failures abandon the enclosing Guard.
class Triage {
 public:
  Triage(const Workbench& bench, TriageOptions options);

  void Add(Testcase testcase);
  // For an input that was cut short, and may show a finding.
  void AddUnfinished(std::string_view input);
  // A stored finding gets a bucket if it still fails. An input in pending/ or unsure/ is added if it does.
  void Resume(const std::filesystem::path& input);

  // Collects what the workers have done, and gives them more. Returns whether any work is left.
  bool Tend();
  // These become readable when there is something to collect.
  std::vector<int> descriptors() const;

  const std::list<Bucket>& buckets() const { return buckets_; }
  // How often a known signature came up.
  uint64_t known_count() const { return known_count_; }
  // The stored findings that have still to be replayed.
  size_t unreplayed() const;
  // The inputs that wait for a bucket, and the most that wait for one family's reduction.
  size_t pending() const;
  size_t longest_queue() const;

 private:
  struct Pending {
    std::filesystem::path path;
    validate::Finding finding;
    size_t cost = 0;
  };
  // All that concerns one family. It has one task at a time, since each may change its triggers. Only reductions of
  // unsure inputs run side by side: each is placed by the buckets that there are when it ends.
  struct Group {
    std::vector<Bucket*> buckets;
    // Hashes of the inputs that have had to wait.
    std::set<uint64_t> seen;
    std::deque<Pending> fresh;
    // Those that only a reduction can place.
    std::deque<Pending> unsure;
    // How many were unsure, by their likeliest bucket and by what the compiler changed in them.
    std::map<std::pair<const Bucket*, Features>, uint64_t> doubts;
    // Replays, and any other task, that are waiting or running.
    size_t tasks = 0;
    // How many of those reduce an unsure input.
    size_t placing = 0;
  };
  struct Task {
    TriageRequest request;
    // Those whose triggers the request has.
    std::vector<Bucket*> rivals = {};
    // What is reduced or compared: a bucket's first input, or else one that is pending.
    Bucket* bucket = nullptr;
    validate::Finding finding = {};
    // For the replay of a listed bug, `finding` is what it must show.
    bool listed = false;
  };
  struct Slot {
    validate::Service<TriageRequest, TriageReply> service;
    Task task = {};
  };

  bool IsKnown(const validate::Finding& finding);
  void ReadListedBugs();
  Group& GroupOf(const std::string& family);
  void QueueReplay(Task task);
  std::filesystem::path Keep(std::string_view input, std::string_view subfolder = "pending") const;
  // Counts the input for a bucket, or opens one for it, if that takes no run.
  bool PlaceAtOnce(Group& group, const Testcase& testcase);
  Bucket& Open(Group& group, const Testcase& testcase);
  std::optional<Task> NextTask(const std::string& family, Group& group);
  void CollectReplay(const Task& task, const validate::Answer<TriageReply>& answer);
  void CollectComparison(const Task& task, const TriageReply& reply);
  void CollectReduction(const Task& task, const TriageReply& reply);

  const validate::Subjects& subjects_;
  TriageOptions options_;
  // The replays of listed bugs, by family. They are read at the first finding.
  std::optional<std::multimap<std::string, Task>> listed_;
  std::list<Bucket> buckets_;
  std::map<std::string, Group> groups_;
  uint64_t known_count_ = 0;
  size_t unsure_files_ = ListUnsure(options_.folder).size();
  std::deque<Task> replays_;
  // Replays of what an earlier run left in pending/. They come last, or short runs would do nothing else.
  std::deque<Task> leftovers_;
  std::list<Slot> slots_;
};

}  // namespace shrike::fuzz
