#include "fuzz/campaign/triage.h"

#include <algorithm>
#include <sstream>

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

// Only a finished reduction gets its final name, so one that was cut short is done again.
fs::path DraftPath(const fs::path& finding) { return ReducedPath(finding) += ".draft"; }

}  // namespace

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

void Triage::Add(const Sighting& sighting) {
  const std::string signature = sighting.finding.signature();
  const auto matches = [&](std::string_view known) {
    return known.ends_with('*') ? signature.starts_with(known.substr(0, known.size() - 1)) : signature == known;
  };
  if (std::ranges::any_of(known_, matches)) {
    ++known_count_;
    return;
  }
  const bool coarse =
      sighting.finding.kind == validate::FindingKind::kWrongResult && validate::HasRoute(sighting.input);
  const auto counted = [&](const auto& is_its) {
    const auto bucket = std::ranges::find_if(buckets_, is_its);
    if (bucket != buckets_.end()) ++bucket->count;
    return bucket != buckets_.end();
  };
  if (!coarse && counted([&](const Bucket& bucket) { return bucket.finding.signature() == signature; })) return;
  const fs::path first = folder_.AddFinding(sighting, coarse ? keep_ : 1);
  if (counted([&](const Bucket& bucket) { return bucket.input.filename() == first.filename(); })) return;
  const bool reduced = fs::exists(ReducedPath(first));
  if (!reduced && reduce_) unreduced_.push_back(buckets_.size());
  buckets_.push_back({sighting.finding, reduced ? ReducedPath(first) : first, 1});
}

bool Triage::Tend() {
  if (unreduced_.empty()) return false;
  fs::path& input = buckets_[unreduced_.front()].input;
  if (!reducer_) {
    fs::create_directories(DraftPath(input).parent_path());
    fs::remove(DraftPath(input));
    reducer_ = std::make_unique<validate::Child>([&] { reduce_(input, DraftPath(input)); });
  } else if (reducer_->Ended()) {
    if (fs::exists(DraftPath(input))) {
      fs::rename(DraftPath(input), ReducedPath(input));
      input = ReducedPath(input);
    }
    reducer_.reset();
    unreduced_.pop_front();
  }
  return true;
}

}  // namespace shrike::fuzz
