#include "fuzz/gate/folder.h"

#include <algorithm>

#include "fuzz/record/finding_files.h"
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
  const auto save = [&](const GateFinding& found) {
    const std::string name = found.finding.file_stem();
    const auto [entry, first] = record.findings.emplace(name, FindingRecord{0, found.input, replay_options});
    // One input may show it both in the gated pass and on the way to another.
    entry->second.count = std::max(entry->second.count, found.count);
    if (!first) return;
    const std::filesystem::path input = (root_ / "findings" / name) += validate::kCaseFileExtension;
    std::error_code absent;
    for (const auto& stale : {input, ReducedPath(input), DescriptionPath(ReducedPath(input))}) remove(stale, absent);
    WriteDescription(input, found.finding);
    if (!found.reproducer.empty())
      Unwrap(WriteFile(inputs.emplace_back(input), AsBytes(found.reproducer)), input.native());
  };
  for (const GateVerdict& verdict : report.verdicts) {
    record.verdicts.emplace_back(std::string(verdict.name()), verdict.accepted(), verdict.Describe(), replay(verdict));
    std::ranges::for_each(verdict.findings, save);
  }
  std::ranges::for_each(report.others, save);
  WriteRecord(root_, record);
  return inputs;
}

}  // namespace shrike::fuzz
