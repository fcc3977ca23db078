// What the first run of a case allows every later run to produce. docs/same-result.md gives the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/envelope/tracked_bytes.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// A place where a later run left the envelope.
struct Mismatch {
  MemoryId memory = 0;
  uint32_t offset = 0;
  // For a person: "set 0 binding 1 offset 16", "[0.99, 1.01]", "0x40000000 (2)".
  std::string place;
  std::string allowed;
  std::string actual;

  // "PLACE: expected ALLOWED, got ACTUAL".
  std::string Describe() const;
};

// Whether a cause of lost work is only that a branch or an address depends on rounding.
constexpr bool IsImprecision(std::string_view cause) { return cause.starts_with("undecided"); }

class Envelope {
 public:
  Envelope() = default;
  // A memory that is absent must stay as the case gives it. `cause` is a literal, or empty.
  Envelope(std::vector<std::optional<TrackedBytes>> memories, std::string_view cause);

  // The first place where the result of a later run of `launch` is not allowed.
  std::optional<Mismatch> Check(const Case& launch, const Contents& later) const;

  // What is known of a memory. Nothing if it must stay as the case gives it.
  const std::optional<TrackedBytes>& memory(MemoryId id) const { return memories_[id]; }

  // The words that the shader wrote and that are exact or usefully bounded, and the other words that it wrote.
  uint64_t compared() const { return counts_.compared; }
  uint64_t unknown() const { return counts_.unknown; }
  // Whether a later hang or fault on this input is no finding.
  bool excuses_faults() const { return !cause_.empty(); }
  // Whether the run has one outcome once each operation has one result, so that IR runs can be compared to the bit.
  bool deterministic() const { return cause_.empty() || IsImprecision(cause_); }
  // Why work was first lost, other than to rounding or undefined values: "undecided branch", "race"... Else empty.
  std::string_view cause() const { return cause_; }

 private:
  std::vector<std::optional<TrackedBytes>> memories_;
  WordCounts counts_;
  std::string_view cause_;
};

}  // namespace shrike::oracle
