// What a campaign or a gate run does with its findings: it puts them in buckets, and reduces the first of each.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <list>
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

  const validate::Finding& finding() const { return *stored.finding; }
};

using Signatures = std::set<std::string, std::less<>>;

// One signature a line, in which a last `*` stands for any text. Empty lines and those that start with # are skipped.
// A line that is no signature abandons the enclosing Guard.
Signatures ParseKnownSignatures(std::string_view text);

struct TriageOptions {
  // That of the campaign or the gate run.
  std::filesystem::path folder;
  // Findings with these signatures are only counted.
  Signatures known = {};
  size_t processes = 1;
};

// The work is done in workers, so no call takes long. Failures abandon the enclosing Guard.
class Triage {
 public:
  Triage(const Workbench& bench, TriageOptions options);

  void Add(const Testcase& testcase);
  // A stored finding gets a bucket if it still fails.
  void Resume(const std::filesystem::path& first_input);

  // Collects what the workers have done, and gives them more. Returns whether any work is left.
  bool Tend();
  // These become readable when there is something to collect.
  std::vector<int> descriptors() const;

  const std::list<Bucket>& buckets() const { return buckets_; }
  // How often a known signature came up.
  uint64_t known_count() const { return known_count_; }
  // Whether a stored finding has still to be replayed.
  bool replaying() const;

 private:
  struct Task {
    TriageRequest request;
    Bucket* bucket = nullptr;
  };
  struct Slot {
    validate::Service<TriageRequest, TriageReply> service;
    Task task = {};
  };

  bool IsKnown(const validate::Finding& finding);
  Bucket* FindBucket(const validate::Finding& finding);
  void Open(StoredFinding stored);
  void Collect(const Task& task, const validate::Answer<TriageReply>& answer);

  TriageOptions options_;
  std::list<Bucket> buckets_;
  uint64_t known_count_ = 0;
  std::deque<Task> waiting_;
  std::list<Slot> slots_;
};

}  // namespace shrike::fuzz
