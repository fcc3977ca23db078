#include "fuzz/campaign/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_set>

#include "fuzz/campaign/seeds.h"
#include "fuzz/record/finding_files.h"
#include "fuzz/record/record.h"
#include "runtime/base/file.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMinFreeBytes = 8 << 20;
// Given up for a finding, if something else fills the disk.
constexpr size_t kReserveBytes = 1 << 20;
constexpr size_t kMinPrunedFiles = 1000;

Bytes Read(const fs::path& path) { return Unwrap(ReadFile(path), path.native()); }
void Write(const fs::path& path, ByteSpan contents) { Unwrap(WriteFile(path, contents), path.native()); }

std::vector<fs::path> FilesIn(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

void Empty(const fs::path& folder) {
  fs::remove_all(folder);
  fs::create_directories(folder);
}

}  // namespace

CampaignFolder::CampaignFolder(const fs::path& root) : root_(fs::absolute(root)) {
  const fs::path stamp = root_ / kCampaignStamp;
  if (!IsCampaignFolder(root_)) {
    for (const char* ours : {"seeds", "corpus", "pruning", "reserve", "record.json"}) {
      if (fs::exists(root_ / ours))
        Reject("{}: this is no campaign's folder, and a campaign would change its '{}'", root_.native(), ours);
    }
    fs::create_directories(root_);
    Write(stamp, AsBytes(kCampaignStampText));
  }
  fs::create_directories(root_ / "findings");
  for (const Target* target : AllTargets()) fs::create_directories(corpus(*target));
  RequireSpace();
  Write(root_ / "reserve", Bytes(kReserveBytes));

  lock_ = open(stamp.c_str(), O_RDONLY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0) return;
  close(lock_);
  Reject("{}: another campaign is running in this folder", root_.native());
}

CampaignFolder::~CampaignFolder() { close(lock_); }

void CampaignFolder::RenewSeeds(const fs::path& sources, std::span<const Target* const> targets) const {
  for (const Target* target : targets) {
    Empty(seeds(*target));
    fs::create_directories(corpus(*target));
    if (!target->guided) WriteSeeds(root_ / "findings", {&target, 1}, root_ / "seeds");
  }
  // The inputs of some old bugs are invalid on purpose.
  if (!sources.empty()) WriteSeeds(sources, targets, root_ / "seeds");
  for (const fs::path& finding : FilesIn(root_ / "findings")) {
    if (finding.extension() != ".case" && finding.has_extension()) continue;
    const Bytes input = Read(finding);
    for (const Target* target : TargetsFor(input)) {
      if (std::ranges::count(targets, target) != 0) Write(seeds(*target) / finding.filename(), input);
    }
  }
}

std::vector<std::string> CampaignFolder::Import(const fs::path& sources, std::span<const Target* const> targets) const {
  return WriteSeeds(sources, targets, root_ / "corpus");
}

fs::path CampaignFolder::AddFinding(const Sighting& sighting, size_t keep) const {
  fs::path stem = root_ / "findings" / sighting.finding.file_stem();
  for (size_t number = 2; number <= keep; ++number) {
    if (ReadFile(stem.native() + ".case").value_or(sighting.input) == sighting.input) break;
    stem.replace_filename(fmt::format("{}-{}", sighting.finding.file_stem(), number));
  }
  const fs::path case_file = fs::path(stem) += ".case";
  for (const fs::path& earlier : {stem, case_file}) {
    if (fs::exists(earlier)) return earlier;
  }
  const fs::path path = validate::LooksLikeCaseFile(sighting.input) ? case_file : stem;
  if (fs::space(root_).available < kMinFreeBytes) fs::remove(root_ / "reserve");
  Write(path, sighting.input);
  WriteDescription(path, sighting.finding);
  return path;
}

void CampaignFolder::Withdraw(const Target& target, ByteSpan input) const {
  for (const fs::path& folder : {seeds(target), corpus(target)}) {
    for (const fs::path& file : FilesIn(folder)) {
      std::error_code vanished;
      if (fs::file_size(file, vanished) == input.size() && ReadFile(file) == Bytes(input.begin(), input.end()))
        fs::remove(file);
    }
  }
}

void CampaignFolder::RequireSpace() const {
  if (fs::space(root_).available >= kMinFreeBytes) return;
  Reject("{}: the disk has under {} MiB free; make room, and run the same command to resume", root_.native(),
         kMinFreeBytes >> 20);
}

bool CampaignFolder::IsOvergrown(const Target& target) const {
  const std::string pruned_to = DecodeText(ReadFile(corpus(target) += ".pruned").value_or(Bytes()));
  return FilesIn(corpus(target)).size() >
         2 * std::max<size_t>(std::strtoull(pruned_to.c_str(), nullptr, 10), kMinPrunedFiles);
}

CampaignFolder::Pruning CampaignFolder::StartPruning(const Target& target) const {
  const fs::path kept = root_ / "pruning" / target.name;
  Empty(kept);
  return {kept, FilesIn(corpus(target))};
}

size_t CampaignFolder::FinishPruning(const Target& target, const Pruning& pruning) const {
  // libFuzzer does not say when it could not write a file.
  RequireSpace();
  std::unordered_set<uint64_t> kept;
  for (const fs::path& file : FilesIn(pruning.kept)) kept.insert(HashBytes(Read(file)));
  const size_t count = kept.size();
  size_t removed = 0;
  for (const fs::path& file : pruning.candidates) {
    // Workers replace inputs with smaller ones, so a candidate may be gone.
    if (const Result<Bytes> input = ReadFile(file); input && kept.erase(HashBytes(*input)) == 0)
      removed += fs::remove(file);
  }
  fs::remove_all(pruning.kept);
  Write(corpus(target) += ".pruned", AsBytes(std::to_string(count)));
  return removed;
}

}  // namespace shrike::fuzz
