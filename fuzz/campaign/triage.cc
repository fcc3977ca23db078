#include "fuzz/campaign/triage.h"

#include <algorithm>
#include <sstream>

namespace shrike::fuzz {

namespace fs = std::filesystem;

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

const Bucket* Triage::Add(const Sighting& sighting) {
  const std::string signature = sighting.finding.signature();
  const auto matches = [&](std::string_view known) {
    return known.ends_with('*') ? signature.starts_with(known.substr(0, known.size() - 1)) : signature == known;
  };
  if (std::ranges::any_of(known_, matches)) {
    ++known_count_;
    return nullptr;
  }
  const bool coarse =
      sighting.finding.kind == validate::FindingKind::kWrongResult && validate::HasRoute(sighting.input);
  auto bucket = std::ranges::find(buckets_, signature, [](const Bucket& old) { return old.finding.signature(); });
  if (coarse || bucket == buckets_.end()) {
    const fs::path first = folder_.AddFinding(sighting, coarse ? keep_ : 1);
    bucket = std::ranges::find(buckets_, first.filename(), [](const Bucket& old) { return old.input.filename(); });
    if (bucket == buckets_.end()) {
      const bool reduced = fs::exists(ReducedPath(first));
      if (!reduced && reduce_) unreduced_.push_back(buckets_.size());
      bucket = buckets_.insert(bucket, {sighting.finding, reduced ? ReducedPath(first) : first});
    }
  }
  ++bucket->count;
  return &*bucket;
}

bool Triage::Tend() {
  if (unreduced_.empty()) return false;
  fs::path& input = buckets_[unreduced_.front()].input;
  if (!reducer_) {
    reducer_ = std::make_unique<ReducerProcess>(reduce_, input);
  } else if (reducer_->Finish()) {
    if (fs::exists(ReducedPath(input))) input = ReducedPath(input);
    reducer_.reset();
    unreduced_.pop_front();
  }
  return true;
}

}  // namespace shrike::fuzz
