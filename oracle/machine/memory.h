// The tracked memories of a launch: those of its case, then workgroup memory, then private memory.
//
// Invocations run one after another here, so a write may turn out to race with a read that has already given its
// result. Such a place becomes a hazard, and the launch is run again with every read of it unknown from the start.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "oracle/envelope/first_run.h"
#include "oracle/envelope/tracked_bytes.h"
#include "oracle/machine/garbage.h"
#include "oracle/machine/history.h"
#include "oracle/machine/program_traits.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// The kinds of memory that barriers order separately. Private memory and other stages' records need no order.
enum class MemoryClass : uint8_t { kBuffer, kImage, kWorkgroup, kOutput };
inline constexpr uint32_t kMemoryClassCount = 4;

using MemoryClasses = uint8_t;
constexpr MemoryClasses ClassBit(MemoryClass kind) { return 1 << static_cast<uint8_t>(kind); }

// The bytes that an access must stay within. They exist, unless the region is the default one.
struct Region {
  static constexpr MemoryId kNowhere = UINT32_MAX;

  MemoryId memory = kNowhere;
  uint32_t offset = 0;
  uint32_t size = 0;
  MemoryClass kind = MemoryClass::kBuffer;

  bool Holds(uint64_t start, uint32_t bytes) const { return start <= size && bytes <= size - start; }
};

// Records, push constants and the print log have no address that a shader could know.
bool IsAddressable(const Case& launch, MemoryId memory);

// What earlier rounds of a launch have learnt.
struct Hazards {
  struct OfMemory {
    // Spoiled bytes may be overwritten with anything at any time.
    bool all_spoiled = false;
    // Empty, or for each byte its ReadKinds that race, and whether it is spoiled.
    std::vector<uint8_t> bytes;
  };

  std::vector<OfMemory> memories;
  std::string_view cause;
  bool imprecise = false;
  bool has_racing_read = false;
  // Whether writes conflicted for another reason than that their equal bits were not exact.
  bool has_racing_write = false;
};

class Memory {
 public:
  // Without `hazards`, only the nominal values mean anything.
  Memory(const Case& launch, const ProgramTraits& traits, uint32_t resident_invocations, Hazards* hazards);

  Region OfDescriptor(uint64_t index, MemoryClass kind) const;
  Region OfRecord(const std::optional<RecordTable>& table, uint64_t index) const { return OfRecords(table, index, 1); }
  Region OfRecords(const std::optional<RecordTable>& table, uint64_t first, uint64_t count) const;
  Region OfAddress(uint64_t device_address) const;
  Region push_constants() const;
  Region workgroup() const;
  Region OfPrivate(uint32_t resident_invocation) const;
  bool IsPrivate(const Region& region) const { return region.memory == private_; }

  TrackedBytes& bytes(MemoryId memory) { return memories_[memory].bytes; }
  // Whether accesses to the memory can race. If not, they need no Accessor.
  bool IsContested(MemoryId memory) const { return memories_[memory].contested; }

  Value Read(const Accessor* accessor, MemoryId memory, uint32_t offset, unsigned width, ReadKind kind);
  // `value` is the result of `op`.
  void Write(const Accessor* accessor, MemoryId memory, uint32_t offset, const Value& value, AtomicOp op);

  void SpoilAll(MemoryId memory);
  void Spoil(const Region& region);
  void Spoil(const WriteSet& writes);
  // Keeps the first cause, which is a literal. Imprecision gives way to any other.
  void NoteLoss(std::string_view cause);
  std::string_view loss() const { return hazards_ == nullptr ? std::string_view() : hazards_->cause; }

  // Gives workgroup memory its first state. Without `garbage`, its undefined bytes are nominally zero.
  void StartWorkgroup(Garbage* garbage);
  // Whether a read has been trusted that the hazards now forbid.
  bool stale() const { return stale_; }
  // The nominal contents and the envelope.
  FirstRun Finish() &&;

 private:
  struct Tracked {
    TrackedBytes bytes;
    AccessHistory history;
    bool contested = false;
    bool was_read = false;
  };

  Region Clip(MemoryId memory, uint64_t offset, uint64_t size, MemoryClass kind) const;
  // Calls `visit` with each region that `writes` stands for.
  template <typename Visit>
  void ForEachRegion(const WriteSet& writes, const Visit& visit) const;
  bool IsHazard(MemoryId memory, ByteRange range, ReadKind kind) const;
  // Returns whether that is news.
  bool AddHazard(MemoryId memory, ByteRange range, uint8_t flags);
  void ForgetSpoiled(MemoryId memory);

  const Case& launch_;
  const ProgramTraits& traits_;
  Hazards* hazards_;
  std::vector<Tracked> memories_;
  MemoryId workgroup_;
  MemoryId private_;
  bool stale_ = false;
  bool stores_overlap_ = false;
};

}  // namespace shrike::oracle
