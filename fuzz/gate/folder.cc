#include "fuzz/gate/folder.h"

#include <algorithm>
#include <ranges>

#include "fuzz/triage/store.h"
#include "runtime/base/file.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

GateFolder::GateFolder(std::filesystem::path root) : root_(std::move(root)) {
  if (IsCampaignFolder(root_)) Reject("{}: this is a campaign's folder; give the gate one of its own", root_.native());
  // A file of that name which is no record of ours must not be lost.
  ReadRecord(root_);
  if (std::error_code error; !create_directories(root_ / "findings", error) && error)
    Reject("{}: {}", root_.native(), error.message());
}

std::vector<std::filesystem::path> GateFolder::Save(const GateReport& report,
                                                    const std::function<std::string(const GateVerdict&)>& replay,
                                                    const std::vector<std::string>& replay_options) const {
  Record record = report.record;
  std::vector<std::filesystem::path> inputs;
  std::map<std::string, std::string> names;
  const Record earlier = ReadRecord(root_).value_or(Record());
  for (const std::string& name : std::views::keys(earlier.findings))
    RemoveFinding((root_ / "findings" / std::filesystem::path(name).filename()) += validate::kCaseFileExtension);
  const auto save = [&](const GateFinding& found) {
    const auto [entry, first] = names.try_emplace(found.finding.signature());
    if (first) {
      const StoredFinding stored = AddFinding(root_, {found.finding, found.reproducer});
      record.findings[entry->second = stored.name()] = {0, found.input, replay_options};
      if (!found.reproducer.empty()) inputs.push_back(stored.first_input);
    }
    // One input may show it both in a candidate and on the way to another.
    uint64_t& count = record.findings[entry->second].count;
    count = std::max(count, found.count);
  };
  for (const GateVerdict& verdict : report.verdicts) {
    record.verdicts.emplace_back(verdict.candidate.name, verdict.accepted(), verdict.Describe(), replay(verdict));
    std::ranges::for_each(verdict.findings, save);
  }
  std::ranges::for_each(report.others, save);
  WriteRecord(root_, record);
  return inputs;
}

}  // namespace shrike::fuzz
