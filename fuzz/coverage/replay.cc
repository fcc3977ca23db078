// replay FOLDER: runs a campaign's seeds and corpus in this one process, whose profile `./dev coverage` then reads, and
// prints which passes and rules they fire.
#include <fmt/ranges.h>

#include <filesystem>
#include <set>

#include "fuzz/targets/rule_coverage.h"
#include "fuzz/targets/target.h"
#include "runtime/base/file.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {
namespace {

using Names = std::set<std::string_view>;

void PrintShare(std::string_view what, const std::vector<std::string_view>& all, const Names& fired) {
  std::vector<std::string_view> idle;
  for (const std::string_view name : all) {
    if (!fired.contains(name)) idle.push_back(name);
  }
  const size_t count = all.size() - idle.size();
  if (!idle.empty()) fmt::print("{} that never fired:\n  {}\n", what, fmt::join(idle, "\n  "));
  fmt::print("{}: {} of {} fired ({:.1f}%)\n", what, count, all.size(),
             100.0 * static_cast<double>(count) / static_cast<double>(all.size()));
}

void ReplayCampaign(const std::filesystem::path& folder) {
  Names fired;
  const auto note = [&](std::string_view pass, std::span<const std::string_view> rules) {
    fired.insert(pass);
    fired.insert(rules.begin(), rules.end());
  };
  const validate::CheckOptions options = {
      .fuel = kFuzzingFuel, .own_case_fuel = kFuzzingFuel, .searches = false, .fired = note};
  for (const Target* target : AllTargets()) {
    for (const char* part : {"seeds", "corpus"}) {
      for (const std::string& path :
           validate::ListInputs(folder / part / target->name, [](std::string_view) { return true; })) {
        const Result<Bytes> input = ReadFile(path);
        if (!input) continue;
        const validate::Report report =
            target->executes ? CheckAll(validate::LoadJobs("", *input), options) : target->test(*input);
        if (report.finding) fmt::print("{}: {}\n", path, report.finding->signature());
      }
    }
  }

  std::vector<std::string_view> all_passes;
  std::vector<std::string_view> all_rules;
  for (const passes::Pass& pass : passes::AllPasses()) all_passes.push_back(pass.name);
  for (const TableRule& rule : TableRules()) all_rules.push_back(rule.text);
  PrintShare("rules", all_rules, fired);
  PrintShare("passes", all_passes, fired);
}

}  // namespace
}  // namespace shrike::fuzz

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  shrike::fuzz::ReplayCampaign(argv[1]);
}
