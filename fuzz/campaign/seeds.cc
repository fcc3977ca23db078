#include "fuzz/campaign/seeds.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <unordered_set>

#include "oracle/inputs/make_case.h"
#include "runtime/amber/script.h"
#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "validate/job/load.h"
#include "validate/judge/judge.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

bool IsCorpusFile(std::string_view path) {
  const std::string folder = fs::path(path).parent_path().filename();
  return FileExtension(path).empty() && std::ranges::count(AllTargets(), folder, &Target::name) != 0;
}

using Seeds = std::vector<std::pair<const Target*, Bytes>>;

// What source or a script compiles to may change with its options, and with the files that it names.
bool ContentsDecide(const std::string& path, const Bytes& contents, const SourceOptions& options) {
  if (FileExtension(path).starts_with(".spv") || !(IsShaderFile(path) || amber::IsScriptFile(path))) return true;
  const std::string text = DecodeText(contents);
  return options.defines.empty() && !options.stage && options.entry.empty() && !text.contains("include") &&
         !text.contains(" FILE");
}

void CutBuffers(Case& launch, uint32_t most_bytes) {
  for (Descriptor& descriptor : launch.descriptors) {
    const bool shares_memory = std::ranges::count(launch.descriptors, descriptor.memory, &Descriptor::memory) > 1;
    if (!descriptor.memory || descriptor.image || shares_memory || descriptor.size <= most_bytes) continue;
    descriptor.size = most_bytes;
    launch.contents[*descriptor.memory].resize(descriptor.offset + most_bytes);
  }
}

// An input holds its data, which can be far larger than its program. If the target's seeds are too large, the job gets
// a seeded case of each style in turn, and then ones whose buffers are cut shorter and shorter.
std::vector<Bytes> SeedsThatFit(const Target& target, validate::Job job) {
  std::vector<Bytes> seeds = target.seeds(job);
  const auto fit = [&] {
    return std::ranges::all_of(seeds, [](const Bytes& seed) { return seed.size() <= kMaxInputBytes; });
  };
  if (fit()) return seeds;
  const Result<oracle::Interface> interface = validate::InterfaceOf(job.program);
  if (!interface) return seeds;
  for (const uint32_t most_bytes : {UINT32_MAX, 16U << 10, 4U << 10, 1U << 10, 256U}) {
    for (const oracle::InputStyle style : oracle::kInputStyles) {
      Result<Case> launch = MakeCase(*interface, job.seed, style);
      if (!launch) continue;
      CutBuffers(*launch, most_bytes);
      job.cases = {*std::move(launch)};
      seeds = target.seeds(job);
      if (fit()) return seeds;
    }
  }
  return seeds;
}

Seeds SeedsOfFile(const std::string& path, const Bytes& contents, std::span<const Target* const> targets,
                  const SourceOptions& options) {
  Seeds seeds;
  if (IsCorpusFile(path)) {
    for (const Target* target : targets) {
      if (fs::path(path).parent_path().filename() == target->name) seeds.emplace_back(target, contents);
    }
  } else {
    const std::vector<validate::Job> jobs = Unwrap(validate::LoadValidJobs(path, contents, options));
    for (const Target* target : targets) {
      if (target->takes_file != nullptr) {
        if (target->takes_file(path)) seeds.emplace_back(target, contents);
        continue;
      }
      for (const validate::Job& job : jobs) {
        validate::this_worker::Hold(WriteCaseFile(job));
        validate::this_worker::Enter("", validate::step::kFrontEnd);
        for (Bytes& seed : SeedsThatFit(*target, job)) seeds.emplace_back(target, std::move(seed));
      }
    }
  }
  const size_t too_large = std::erase_if(seeds, [](const auto& seed) { return seed.second.size() > kMaxInputBytes; });
  if (too_large != 0 && seeds.empty())
    Unsupported("it is over the limit of {} KiB for an input, even with little data", kMaxInputBytes >> 10);
  return seeds;
}

}  // namespace

SeedReport WriteSeeds(std::span<const fs::path> sources, std::span<const Target* const> targets,
                      const fs::path& destination, const validate::PoolOptions& pool, const SourceOptions& options) {
  const auto wanted = [](std::string_view path) { return validate::HasInputExtension(path) || IsCorpusFile(path); };
  SeedReport report;
  std::vector<std::string> files;
  for (const fs::path& source : sources) {
    validate::Listing listing;
    AddInputs(listing, source, wanted, options);
    std::ranges::move(listing.files, std::back_inserter(files));
    if (!listing.passed_over.empty())
      report.skipped.push_back(fmt::format("in {}: {}", source.native(), listing.DescribePassedOver()));
  }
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
    const bool is_listed = ContentsDecide(files[index], *contents, options);
    std::string lines;
    std::vector<const Target*> lacking;
    for (const Target* target : targets) {
      const std::string line = fmt::format("{:016x} {}", HashBytes(*contents), target->name);
      if (is_listed && before.contains(line)) continue;
      if (is_listed) lines += line + '\n';
      lacking.push_back(target);
    }
    if (lacking.empty()) return {};
    const Result<Seeds> seeds = Guard([&] { return SeedsOfFile(files[index], *contents, lacking, options); });
    if (!seeds) return {lines, seeds.error().message};
    for (const auto& [target, seed] : *seeds) {
      const fs::path file = destination / target->name / fmt::format("{:016x}", HashBytes(seed));
      Unwrap(WriteFile(file, seed), file.native());
    }
    return {lines, ""};
  };
  report.left = files.size();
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
