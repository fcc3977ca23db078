// How a fuzz target hands its campaign the findings that it survives, so that it need not stop and start again.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "validate/finding/finding.h"

namespace shrike::fuzz {

// The environment variable that holds the descriptor of the journal. Without it, a target aborts on a finding.
inline constexpr const char* kJournalVariable = "SHRIKE_FUZZ_JOURNAL";

struct Sighting {
  validate::Finding finding;
  Bytes input;
};

class JournalWriter {
 public:
  // The record to append. After the first of a signature, it holds the signature alone.
  std::string Record(const validate::Finding& finding, ByteSpan input);

 private:
  std::set<std::string> seen_;
};

// Takes the whole records off the front of `journal`.
std::vector<Sighting> TakeSightings(std::string_view& journal);

}  // namespace shrike::fuzz
