#include "fuzz/campaign/seeds.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <unordered_set>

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

Seeds SeedsOfFile(const std::string& path, const Bytes& contents, std::span<const Target* const> targets) {
  Seeds seeds;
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
        validate::this_worker::Hold(WriteCaseFile(job));
        validate::this_worker::Enter("", validate::step::kFrontEnd);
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
  // It has a line for each file and target that are done.
  const fs::path list = destination / "converted";
  std::string done = files.empty() ? "" : DecodeText(ReadFile(list).value_or(Bytes()));
  std::unordered_set<std::string> before;
  for (const auto line : std::views::split(done, '\n')) before.emplace(line.begin(), line.end());
  // Returns the file's new lines for that list, and why it is skipped, if it is.
  using Converted = std::tuple<std::string, std::string>;
  const auto convert = [&](size_t index) -> Converted {
    const Result<Bytes> contents = ReadFile(files[index]);
    if (!contents) return {"", contents.error().message};
    std::string lines;
    std::vector<const Target*> lacking;
    for (const Target* target : targets) {
      const std::string line = fmt::format("{:016x} {}", HashBytes(*contents), target->name);
      if (before.contains(line)) continue;
      lines += line + '\n';
      lacking.push_back(target);
    }
    if (lacking.empty()) return {};
    const Result<Seeds> seeds = Guard([&] { return SeedsOfFile(files[index], *contents, lacking); });
    if (!seeds) return {lines, seeds.error().message};
    for (const auto& [target, seed] : *seeds) {
      const fs::path file = destination / target->name / fmt::format("{:016x}", HashBytes(seed));
      Unwrap(WriteFile(file, seed), file.native());
    }
    return {lines, ""};
  };
  SeedReport report = {.left = files.size()};
  RunPool(files.size(), pool, convert, [&](size_t index, const validate::Answer<Converted>& answer) {
    const auto [lines, cause] = answer ? *answer : Converted{"", ReportOf(answer.error().finding).message};
    if (!answer && !answer.error().held.empty())
      report.crashes.emplace_back(answer.error().finding, answer.error().held);
    if (!cause.empty()) report.skipped.push_back(fmt::format("{}: {}", files[index], cause));
    done += lines;
    --report.left;
  });
  if (!files.empty()) Unwrap(WriteFile(list, AsBytes(done)), list.native());
  return report;
}

}  // namespace shrike::fuzz
