// A record is the sizes of a report and of an input, in one word each, and then those two.
#include "fuzz/targets/journal.h"

#include <array>

#include "validate/finding/crash_log.h"

namespace shrike::fuzz {

std::string JournalWriter::Record(const validate::Finding& finding, ByteSpan input) {
  const bool first = seen_.insert(finding.signature()).second;
  const std::string report =
      FormatForLog(first ? finding : validate::Finding{finding.kind, finding.pass, finding.check, ""});
  if (!first) input = {};
  const std::array sizes = {static_cast<uint32_t>(report.size()), static_cast<uint32_t>(input.size())};
  return std::string(AsText(AsBytes(sizes))).append(report).append(AsText(input));
}

std::vector<Sighting> TakeSightings(std::string_view& journal) {
  constexpr size_t kHeader = 8;
  std::vector<Sighting> sightings;
  while (journal.size() >= kHeader) {
    const size_t report_size = LoadBits(AsBytes(journal), 0, 4);
    const size_t input_size = LoadBits(AsBytes(journal), 4, 4);
    if (journal.size() < kHeader + report_size + input_size) break;
    const std::string_view input = journal.substr(kHeader + report_size, input_size);
    sightings.push_back(
        {validate::ReadCrashLog(journal.substr(kHeader, report_size), "").value(), {input.begin(), input.end()}});
    journal.remove_prefix(kHeader + report_size + input_size);
  }
  return sightings;
}

}  // namespace shrike::fuzz
