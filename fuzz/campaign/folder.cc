#include "fuzz/campaign/folder.h"

#include "runtime/base/file.h"
#include "validate/finding/crash_log.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kVersionLine = "shrike-campaign 1\n";

Bytes Read(const fs::path& path) { return Unwrap(ReadFile(path), path.native()); }
void Write(const fs::path& path, ByteSpan contents) { Unwrap(WriteFile(path, contents), path.native()); }

}  // namespace

CampaignFolder::CampaignFolder(const fs::path& root) : root_(fs::absolute(root)) {
  const fs::path stamp = root_ / "campaign";
  if (fs::exists(stamp)) {
    if (DecodeText(Read(stamp)) != kVersionLine) Unsupported("{}: a later release made this campaign", stamp.native());
  } else {
    fs::create_directories(root_);
    if (fs::exists(root_ / "seeds"))
      Reject("{}: this folder has a 'seeds' of its own, which a campaign would replace", root_.native());
    Write(stamp, AsBytes(kVersionLine));
  }
  fs::create_directories(root_ / "findings");
  for (const Target* target : AllTargets()) fs::create_directories(corpus(*target));
}

void CampaignFolder::WriteSeeds(const fs::path& sources, std::span<const Target* const> targets) const {
  for (const Target* target : targets) {
    fs::remove_all(seeds(*target));
    fs::create_directories(seeds(*target));
  }
  for (const std::string& path : validate::ListInputs(sources)) {
    // Some inputs of old findings are invalid on purpose.
    for (const validate::Job& job : validate::LoadJobs(path, Read(path)).value_or(std::vector<validate::Job>{})) {
      for (const Target* target : targets) {
        for (const Bytes& seed : target->seeds(job)) {
          if (seed.size() <= kMaxInputBytes) Write(seeds(*target) / fmt::format("{:016x}", HashBytes(seed)), seed);
        }
      }
    }
  }
}

fs::path CampaignFolder::artifact(size_t worker) const { return root_ / fmt::format("artifact-{}", worker); }

fs::path CampaignFolder::AddFinding(const Target& target, const validate::Finding& finding, ByteSpan input) const {
  fs::path path = root_ / "findings" / (finding.file_stem() + (validate::LooksLikeCaseFile(input) ? ".case" : ""));
  if (!fs::exists(path) || input.size() < fs::file_size(path)) {
    Write(path, input);
    Write(fs::path(path).replace_extension(".txt"), AsBytes(FormatForLog(finding)));
  }
  for (const fs::path& folder : {seeds(target), corpus(target)}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      std::error_code vanished;
      if (entry.file_size(vanished) == input.size() && ReadFile(entry.path()) == Bytes(input.begin(), input.end()))
        fs::remove(entry);
    }
  }
  return path;
}

}  // namespace shrike::fuzz
