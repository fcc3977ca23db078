// What a campaign does with its findings: one bucket for each signature, whose first input is kept and reduced.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/campaign/folder.h"
#include "fuzz/record/finding_files.h"

namespace shrike::fuzz {

struct Bucket {
  validate::Finding finding;
  // The reduced input once there is one, else the first.
  std::filesystem::path input;
  uint64_t count = 0;
};

using Signatures = std::set<std::string, std::less<>>;

// One signature a line, in which a last `*` stands for any text. Empty lines and those that start with # are skipped.
// A line that is no signature abandons the enclosing Guard.
Signatures ParseKnownSignatures(std::string_view text);

class Triage {
 public:
  // A signature says little about another compiler's wrong result, so each may have up to `keep` buckets.
  Triage(const CampaignFolder& folder, Signatures known, FileReducer reduce, size_t keep = 1)
      : folder_(folder), known_(std::move(known)), reduce_(std::move(reduce)), keep_(keep) {}

  // Returns the sighting's bucket, or null if its signature is known.
  const Bucket* Add(const Sighting& sighting);
  // Keeps one reduction going. Returns whether any is left to do.
  bool Tend();

  const std::vector<Bucket>& buckets() const { return buckets_; }
  // How often a known signature came up.
  uint64_t known_count() const { return known_count_; }

 private:
  const CampaignFolder& folder_;
  Signatures known_;
  FileReducer reduce_;
  size_t keep_;
  std::vector<Bucket> buckets_;
  uint64_t known_count_ = 0;
  // Positions in `buckets_`. The first is being reduced, if there is a reducer.
  std::deque<size_t> unreduced_;
  std::unique_ptr<ReducerProcess> reducer_;
};

}  // namespace shrike::fuzz
