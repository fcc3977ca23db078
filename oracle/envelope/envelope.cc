#include "oracle/envelope/envelope.h"

#include <fmt/format.h>

#include <utility>

#include "runtime/base/error.h"

namespace shrike::oracle {

std::string Mismatch::Describe() const { return fmt::format("{}: expected {}, got {}", place, allowed, actual); }

Envelope::Envelope(std::vector<std::optional<TrackedBytes>> memories, std::string_view cause)
    : memories_(std::move(memories)), cause_(cause) {
  for (const std::optional<TrackedBytes>& memory : memories_) {
    const WordCounts counts = memory ? memory->Count() : WordCounts();
    counts_.compared += counts.compared;
    counts_.unknown += counts.unknown;
  }
}

std::optional<Mismatch> Envelope::Check(const Case& launch, const Contents& later) const {
  SHRIKE_CHECK(later.size() == memories_.size() && launch.contents.size() == memories_.size());
  for (MemoryId memory = 0; memory < later.size(); ++memory) {
    SHRIKE_CHECK(later[memory].size() == launch.contents[memory].size());
    const std::optional<TrackedBytes>& tracked = memories_[memory];
    if (!tracked && later[memory] == launch.contents[memory]) continue;
    const std::optional<TrackedBytes::Cell> cell =
        tracked ? tracked->FindDeparture(later[memory])
                : TrackedBytes(launch.contents[memory]).FindDeparture(later[memory]);
    if (!cell) continue;
    const unsigned width = cell->value.width;
    const Value actual = Value::Exact(LoadBits(later[memory], cell->offset, width / 8), width);
    const bool is_float = cell->value.kind == Value::Kind::kFloatRange || cell->value.kind == Value::Kind::kNan;
    return Mismatch{.memory = memory,
                    .offset = cell->offset,
                    .place = launch.DescribePlace(memory, cell->offset),
                    .allowed = cell->value.Describe(),
                    .actual = is_float
                                  ? fmt::format("{:#x} ({:.{}g})", actual.bits, actual.AsFloat(), width == 64 ? 17 : 9)
                                  : actual.Describe()};
  }
  return std::nullopt;
}

}  // namespace shrike::oracle
