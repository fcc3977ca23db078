#include "oracle/machine/history.h"

#include <algorithm>
#include <utility>

namespace shrike::oracle {
namespace {

constexpr uint32_t kPageBytes = 256;

bool Holds(const Accessor::Circle& circle, uint32_t invocation) { return invocation - circle.first < circle.count; }

// Equal for writes that may commute, and 0 for those that never do.
uint8_t CommutingClass(AtomicOp op, uint32_t size) {
  return op == AtomicOp::kCompareExchange ? 0 : static_cast<uint8_t>(std::to_underlying(op) << 4 | size);
}

}  // namespace

AccessHistory::Crowd::Spread AccessHistory::Crowd::SpreadWith(const Accessor& accessor) const {
  const Spread distance = invocation == accessor.invocation       ? Spread::kInvocation
                          : Holds(accessor.subgroup, invocation)  ? Spread::kSubgroup
                          : Holds(accessor.workgroup, invocation) ? Spread::kWorkgroup
                                                                  : Spread::kLaunch;
  return empty() ? Spread::kInvocation : std::max(spread, distance);
}

void AccessHistory::Crowd::Add(const Accessor& accessor) {
  *this = {accessor.invocation, std::max(time, accessor.time), SpreadWith(accessor)};
}

bool AccessHistory::Crowd::IsBehindBarrier(const Accessor& accessor) const {
  if (empty()) return false;
  const Spread together = SpreadWith(accessor);
  return (together <= Spread::kSubgroup && time < accessor.subgroup.synchronized) ||
         (together <= Spread::kWorkgroup && time < accessor.workgroup.synchronized);
}

bool AccessHistory::Crowd::IsUnordered(const Accessor& accessor) const {
  return !IsBehindBarrier(accessor) && SpreadWith(accessor) != Spread::kInvocation;
}

void AccessHistory::Entry::AddReader(const Accessor& accessor, ReadKind kind) {
  if (recent_readers.crowd.IsBehindBarrier(accessor)) {
    const Readers moved = std::exchange(recent_readers, {});
    earlier_readers.crowd = moved.crowd;
    earlier_readers.kinds |= moved.kinds;
    earlier_readers.outdated |= moved.outdated;
  }
  recent_readers.crowd.Add(accessor);
  recent_readers.kinds |= kind;
}

void AccessHistory::Entry::AddWriter(const Accessor& accessor, uint8_t commuting, bool changes) {
  if (recent_writers.crowd.IsBehindBarrier(accessor)) {
    const Writers moved = std::exchange(recent_writers, {});
    if (earlier_writers.crowd.empty()) earlier_writers.commuting = moved.commuting;
    earlier_writers.crowd = moved.crowd;
    earlier_writers.changed_value |= moved.changed_value;
  }
  if (recent_writers.crowd.empty()) recent_writers.commuting = commuting;
  recent_writers.crowd.Add(accessor);
  recent_writers.changed_value |= changes;
}

template <typename Visit>
void AccessHistory::ForEachEntry(ByteRange range, const Visit& visit) {
  const bool whole_words = range.offset % 4 == 0 && range.size % 4 == 0;
  for (uint32_t offset = range.offset; offset < range.offset + range.size;) {
    if (offset / kPageBytes >= pages_.size()) pages_.resize(offset / kPageBytes + 1);
    std::vector<Entry>& page = pages_[offset / kPageBytes];
    if (page.empty()) page.resize(kPageBytes / 4);
    if (!whole_words && page.size() != kPageBytes) {
      page.resize(kPageBytes);
      for (uint32_t byte = kPageBytes - 1; byte > 0; --byte) page[byte] = page[byte / 4];
    }
    const bool split = page.size() == kPageBytes;
    visit(page[split ? offset % kPageBytes : offset % kPageBytes / 4]);
    offset += split ? 1 : 4;
  }
}

bool AccessHistory::Read(const Accessor& accessor, ByteRange range, ReadKind kind) {
  bool races = false;
  ForEachEntry(range, [&](const Entry& entry) {
    for (const Writers* writers : {&entry.recent_writers, &entry.earlier_writers}) {
      races |= writers->changed_value && writers->crowd.IsUnordered(accessor);
    }
  });
  // A result that is unknown already has nothing to lose to a later write.
  if (!races) ForEachEntry(range, [&](Entry& entry) { entry.AddReader(accessor, kind); });
  return races;
}

AccessHistory::Conflicts AccessHistory::Write(const Accessor& accessor, ByteRange range, AtomicOp op, bool changes) {
  const uint8_t commuting = CommutingClass(op, range.size);
  const bool may_commute = commuting != 0 && !(op == AtomicOp::kExchange && changes);
  Conflicts conflicts;
  ForEachEntry(range, [&](Entry& entry) {
    for (Readers* readers : {&entry.recent_readers, &entry.earlier_readers}) {
      readers->outdated |= changes && !readers->crowd.empty();
      if (readers->outdated && readers->crowd.IsUnordered(accessor)) conflicts.with_reads |= readers->kinds;
    }
    for (Writers* writers : {&entry.recent_writers, &entry.earlier_writers}) {
      conflicts.overlaps |= accessor.exclusive && writers->crowd.IsUnordered(accessor);
      if (may_commute && writers->commuting == commuting) continue;
      writers->commuting = 0;
      conflicts.with_writes |= writers->crowd.IsUnordered(accessor);
    }
    entry.AddWriter(accessor, commuting, changes);
  });
  return conflicts;
}

}  // namespace shrike::oracle
