#include "fuzz/campaign/seeds.h"

#include <algorithm>

#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

bool IsCorpusFile(std::string_view path) {
  const std::string folder = fs::path(path).parent_path().filename();
  return FileExtension(path).empty() && std::ranges::count(AllTargets(), folder, &Target::name) != 0;
}

using Seeds = std::vector<std::pair<const Target*, Bytes>>;

Seeds SeedsOfFile(const std::string& path, std::span<const Target* const> targets) {
  Seeds seeds;
  const Bytes contents = Unwrap(ReadFile(path));
  if (IsCorpusFile(path)) {
    for (const Target* target : targets) {
      if (fs::path(path).parent_path().filename() == target->name) seeds.emplace_back(target, contents);
    }
  } else {
    const std::vector<validate::Job> jobs = Unwrap(validate::LoadJobs(path, contents));
    for (const Target* target : targets) {
      if (target->takes_file != nullptr) {
        if (target->takes_file(path)) seeds.emplace_back(target, contents);
        continue;
      }
      for (const validate::Job& job : jobs) {
        for (Bytes& seed : target->seeds(job)) seeds.emplace_back(target, std::move(seed));
      }
    }
  }
  const size_t too_large = std::erase_if(seeds, [](const auto& seed) { return seed.second.size() > kMaxInputBytes; });
  if (too_large != 0 && seeds.empty()) Unsupported("it is over the limit of {} KiB for an input", kMaxInputBytes >> 10);
  return seeds;
}

}  // namespace

SeedReport WriteSeeds(std::span<const fs::path> sources, std::span<const Target* const> targets,
                      const fs::path& destination, const validate::PoolOptions& pool) {
  const auto wanted = [](std::string_view path) { return validate::HasInputExtension(path) || IsCorpusFile(path); };
  std::vector<std::string> files;
  for (const fs::path& source : sources)
    std::ranges::move(validate::ListInputs(source, wanted), std::back_inserter(files));
  // Returns why the file is skipped, if it is.
  const auto convert = [&](size_t index) {
    const Result<Seeds> seeds = Guard([&] { return SeedsOfFile(files[index], targets); });
    if (!seeds) return seeds.error().message;
    for (const auto& [target, seed] : *seeds) {
      const fs::path file = destination / target->name / fmt::format("{:016x}", HashBytes(seed));
      Unwrap(WriteFile(file, seed), file.native());
    }
    return std::string();
  };
  SeedReport report = {.left = files.size()};
  RunPool(files.size(), pool, convert, [&](size_t index, const validate::Answer<std::string>& answer) {
    const std::string cause = answer ? *answer : ReportOf(answer.error().finding).message;
    if (!cause.empty()) report.skipped.push_back(fmt::format("{}: {}", files[index], cause));
    --report.left;
  });
  return report;
}

}  // namespace shrike::fuzz
