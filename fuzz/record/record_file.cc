// A Record as JSON, whose members have the names of the structures' own.
#include <nlohmann/json.hpp>
#include <ranges>

#include "fuzz/record/record.h"
#include "runtime/base/file.h"
#include "runtime/store/checked_json.h"

namespace shrike::fuzz {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, seconds, inputs, covered)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TargetRecord, executes, edges, verdicts, causes, samples)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassRecord, fired, rules)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindingRecord, count, origin, replay_options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VerdictRecord, pass, accepted, message, replay)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, seconds, targets, passes, findings, known_findings, verdicts)

namespace {

constexpr std::string_view kRecordFile = "record.json";
constexpr const char* kRecordVersionKey = "shrike_record";
constexpr uint32_t kRecordVersion = 1;
constexpr size_t kMaxStoredCauses = 40;

Record ParseRecord(const std::string& text) {
  try {
    const auto json = CheckedJson::parse(text);
    if (json.at(kRecordVersionKey).get<uint64_t>() != kRecordVersion) Unsupported("a later release made this record");
    return json;
  } catch (const CheckedJson::exception& error) {
    Reject("the record is damaged; remove it to go on without the history ({})", error.what());
  }
}

}  // namespace

std::optional<Record> ReadRecord(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / kRecordFile;
  if (std::error_code error; !exists(file, error)) return std::nullopt;
  return Unwrap(Guard([&] { return ParseRecord(DecodeText(Unwrap(ReadFile(file)))); }), file.native());
}

void WriteRecord(const std::filesystem::path& folder, const Record& record) {
  Record stored = record;
  for (TargetRecord& target : std::views::values(stored.targets)) {
    for (Counts& causes : std::views::values(target.causes)) KeepLargest(causes, kMaxStoredCauses);
  }
  CheckedJson json = stored;
  json[kRecordVersionKey] = kRecordVersion;
  const std::filesystem::path file = folder / kRecordFile;
  Unwrap(WriteFile(file, AsBytes(json.dump(-1, ' ', false, CheckedJson::error_handler_t::replace) + '\n')),
         file.native());
}

bool IsCampaignFolder(const std::filesystem::path& folder) {
  const std::filesystem::path stamp = folder / kCampaignStamp;
  if (std::error_code error; !exists(stamp, error)) return false;
  const std::string text = DecodeText(Unwrap(ReadFile(stamp), stamp.native()));
  if (text != kCampaignStampText && text != "shrike-campaign 1\n")
    Unsupported("{}: a later release made this campaign", stamp.native());
  return true;
}

}  // namespace shrike::fuzz
