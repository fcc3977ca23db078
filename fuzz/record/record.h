// What a campaign or a gate run keeps about itself, for `shrike report`. docs/formats.md describes the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/record/counters.h"

namespace shrike::fuzz {

using Counts = std::map<std::string, uint64_t>;

uint64_t Total(const Counts& counts);
// The largest first, and equal ones by name.
std::vector<std::pair<std::string, uint64_t>> Ranked(const Counts& counts);

struct Sample {
  // On the record's clock, which stands still between the runs of a campaign.
  double seconds = 0;
  // So far.
  uint64_t inputs = 0;
  // Edges of the compiler; or in a gate run, the passes and rules that have fired.
  uint64_t covered = 0;
};

struct TargetRecord {
  // Whether it executes programs, rather than only reads them.
  bool executes = true;
  // All that it could cover, or 0 if that is not known.
  uint64_t edges = 0;
  // The inputs by verdict, and those of a verdict by cause. Rare causes are left out.
  Counts verdicts = {};
  std::map<std::string, Counts> causes = {};
  std::vector<Sample> samples = {};

  // Thins the samples out as they come, to a few hundred that are evenly spread.
  void AddSample(double seconds, uint64_t covered);
};

struct PassRecord {
  // The runs of it that changed the shader, and how often it applied each rule.
  uint64_t fired = 0;
  Counts rules = {};
};

struct FindingRecord {
  uint64_t count = 0;
  // In a gate run: the file, or how the input was made.
  std::string origin = {};
  // The words that `shrike repro` needs besides the file. They are only ever shown.
  std::vector<std::string> replay_options = {};
};

struct VerdictRecord {
  std::string pass;
  bool accepted = false;
  std::string message;
  // The command that repeats the gate for this pass. It is only ever shown.
  std::string replay;
};

struct Record {
  double seconds = 0;
  std::map<std::string, TargetRecord> targets = {};
  std::map<std::string, PassRecord> passes = {};
  // By the name of the file in findings/, without its extension.
  std::map<std::string, FindingRecord> findings = {};
  uint64_t known_findings = 0;
  // Only a gate run has any.
  std::vector<VerdictRecord> verdicts = {};

  bool is_gate() const { return !verdicts.empty(); }
  // Takes what the counters have gained since the last call.
  void Absorb(const std::string& target, Counters& counters);
};

// The record of a folder, if it has one. Failures abandon the enclosing Guard, naming the file.
std::optional<Record> ReadRecord(const std::filesystem::path& folder);
void WriteRecord(const std::filesystem::path& folder, const Record& record);

// Whether a campaign, of any release, has made this folder. One of a later release abandons the enclosing Guard.
bool IsCampaignFolder(const std::filesystem::path& folder);
// The file that says so, and its text.
inline constexpr std::string_view kCampaignStamp = "campaign";
inline constexpr std::string_view kCampaignStampText = "shrike-campaign 2\n";

// Drops all but the `limit` largest counts.
void KeepLargest(Counts& counts, size_t limit);

}  // namespace shrike::fuzz
