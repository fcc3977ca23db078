#include "oracle/machine/memory.h"

#include <algorithm>
#include <utility>

namespace shrike::oracle {
namespace {

// Beside the ReadKinds.
constexpr uint8_t kSpoiled = 4;

bool IsSame(const Value& a, const Value& b) {
  return a.exact() && b.exact() ? a.bits == b.bits : !a.unknown() && a == b;
}

}  // namespace

bool IsAddressable(const Case& launch, MemoryId memory) {
  return launch.push_constants != memory && std::ranges::none_of(Case::Tables(), [&](const auto table) {
           return launch.*table && (launch.*table)->memory == memory;
         });
}

Memory::Memory(const Case& launch, const ProgramTraits& traits, uint32_t resident_invocations, Hazards* hazards)
    : launch_(launch),
      traits_(traits),
      hazards_(hazards),
      workgroup_(static_cast<MemoryId>(launch.contents.size())),
      private_(workgroup_ + 1) {
  memories_.reserve(private_ + 1);
  for (const Bytes& bytes : launch.contents) memories_.push_back({.bytes = TrackedBytes(bytes)});
  memories_.push_back({.bytes = TrackedBytes(Bytes(traits.workgroup_bytes))});
  memories_.push_back({.bytes = TrackedBytes(Bytes(size_t{traits.private_bytes} * resident_invocations))});
  if (hazards_ == nullptr) return;

  hazards_->memories.resize(memories_.size());
  const auto contest = [&](const Region& region) {
    if (region.memory != Region::kNowhere) memories_[region.memory].contested = true;
  };
  ForEachRegion(traits.writes, contest);
  if (!TraitsOf(launch.stage).shares_outputs) return;
  for (const auto& table : {launch.outputs, launch.patch_outputs, launch.mesh_vertices, launch.mesh_primitives})
    contest(OfRecord(table, 0));
  if (launch.stage == Stage::kTask) contest(OfRecord(launch.payloads, 0));
}

Region Memory::Clip(MemoryId memory, uint64_t offset, uint64_t size, MemoryClass kind) const {
  if (memory >= workgroup_ || offset > memories_[memory].bytes.size()) return {};
  return {memory, static_cast<uint32_t>(offset),
          static_cast<uint32_t>(std::min(size, memories_[memory].bytes.size() - offset)), kind};
}

Region Memory::OfDescriptor(uint64_t index, MemoryClass kind) const {
  if (index >= launch_.descriptors.size()) return {};
  const Descriptor& descriptor = launch_.descriptors[index];
  return descriptor.memory ? Clip(*descriptor.memory, descriptor.offset, descriptor.size, kind) : Region();
}

Region Memory::OfRecords(const std::optional<RecordTable>& table, uint64_t first, uint64_t count) const {
  if (!table || first > UINT32_MAX) return {};
  return Clip(table->memory, first * table->stride, count * table->stride, MemoryClass::kOutput);
}

Region Memory::OfAddress(uint64_t device_address) const {
  const auto memory = static_cast<MemoryId>((device_address >> 32) - 1);
  return IsAddressable(launch_, memory) ? Clip(memory, 0, UINT32_MAX, MemoryClass::kBuffer) : Region();
}

Region Memory::push_constants() const {
  return Clip(launch_.push_constants.value_or(Region::kNowhere), 0, UINT32_MAX, MemoryClass::kBuffer);
}

Region Memory::workgroup() const { return {workgroup_, 0, traits_.workgroup_bytes, MemoryClass::kWorkgroup}; }

Region Memory::OfPrivate(uint32_t resident_invocation) const {
  return {private_, resident_invocation * traits_.private_bytes, traits_.private_bytes};
}

template <typename Visit>
void Memory::ForEachRegion(const WriteSet& writes, const Visit& visit) const {
  if (writes.workgroup) visit(workgroup());
  for (MemoryId memory = 0; writes.addresses && memory < workgroup_; ++memory) visit(OfAddress(MemoryAddress(memory)));
  for (const WriteSet::BindingPart& part : writes.bindings) {
    for (uint32_t element = 0; const auto index = launch_.FindDescriptor(part.set, part.binding, element); ++element) {
      const Region whole = OfDescriptor(*index, MemoryClass::kBuffer);
      if (writes.spared.contains(whole.memory)) continue;
      const bool placed = part.size != 0 && whole.Holds(part.offset, part.size);
      visit(placed ? Region{whole.memory, whole.offset + part.offset, part.size}
                   : Clip(whole.memory, 0, UINT32_MAX, whole.kind));
    }
  }
}

bool Memory::IsHazard(MemoryId memory, ByteRange range, ReadKind kind) const {
  const Hazards::OfMemory& hazards = hazards_->memories[memory];
  if (hazards.all_spoiled || hazards.bytes.empty()) return hazards.all_spoiled;
  return std::ranges::any_of(std::span(hazards.bytes).subspan(range.offset, range.size),
                             [&](uint8_t flags) { return (flags & (kind | kSpoiled)) != 0; });
}

bool Memory::AddHazard(MemoryId memory, ByteRange range, uint8_t flags) {
  Hazards::OfMemory& hazards = hazards_->memories[memory];
  if (hazards.all_spoiled) return false;
  hazards.bytes.resize(memories_[memory].bytes.size());
  bool news = false;
  for (uint8_t& known : std::span(hazards.bytes).subspan(range.offset, range.size)) {
    news |= (known & flags) != flags;
    known |= flags;
  }
  return news;
}

Value Memory::Read(const Accessor* accessor, MemoryId memory, uint32_t offset, unsigned width, ReadKind kind) {
  Tracked& tracked = memories_[memory];
  const Value value = tracked.bytes.Load(offset, width);
  if (hazards_ == nullptr) return value;
  const ByteRange range = {offset, width / 8};
  if (IsHazard(memory, range, kind)) return Value::Unknown(value.bits, width);
  if (accessor != nullptr && tracked.history.Read(*accessor, range, kind)) {
    hazards_->has_racing_read = true;
    NoteLoss(kind == kAtomicRead ? "order-dependent atomic" : "race");
    return Value::Unknown(value.bits, width);
  }
  tracked.was_read = true;
  return value;
}

void Memory::Write(const Accessor* accessor, MemoryId memory, uint32_t offset, const Value& value, AtomicOp op) {
  Tracked& tracked = memories_[memory];
  if (accessor == nullptr) return tracked.bytes.Store(offset, value);

  const ByteRange range = {offset, value.width / 8U};
  const Value old = tracked.bytes.Load(offset, value.width);
  const bool changes = !IsSame(old, value);
  const AccessHistory::Conflicts conflicts = tracked.history.Write(*accessor, range, op, changes);
  stores_overlap_ |= conflicts.overlaps;
  const bool may_be_same = op == AtomicOp::kExchange && changes && old.bits == value.bits;
  if (conflicts.with_writes && !may_be_same) hazards_->has_racing_write = true;
  if (conflicts.with_reads != 0) {
    hazards_->has_racing_read = true;
    stale_ |= AddHazard(memory, range, conflicts.with_reads);
  }
  if (conflicts.with_reads != 0 || conflicts.with_writes) {
    const bool plain = op == AtomicOp::kExchange && conflicts.with_reads != kAtomicRead;
    NoteLoss(plain || (conflicts.with_reads & kPlainRead) != 0 ? "race" : "order-dependent atomic");
  }
  tracked.bytes.Store(offset, conflicts.with_writes ? Forget(value) : value);
}

void Memory::SpoilAll(MemoryId memory) {
  if (hazards_ == nullptr || memory == Region::kNowhere) return;
  if (!std::exchange(hazards_->memories[memory].all_spoiled, true)) stale_ |= memories_[memory].was_read;
}

void Memory::Spoil(const Region& region) {
  if (hazards_ == nullptr || region.size == 0) return;
  if (region.size == memories_[region.memory].bytes.size()) return SpoilAll(region.memory);
  if (AddHazard(region.memory, {region.offset, region.size}, kSpoiled)) stale_ |= memories_[region.memory].was_read;
}

void Memory::Spoil(const WriteSet& writes) {
  if (hazards_ != nullptr) ForEachRegion(writes, [&](const Region& region) { Spoil(region); });
}

void Memory::NoteLoss(std::string_view cause) {
  if (hazards_ == nullptr) return;
  hazards_->imprecise |= IsImprecision(cause);
  if (hazards_->cause.empty() || (IsImprecision(hazards_->cause) && !IsImprecision(cause))) hazards_->cause = cause;
}

void Memory::StartWorkgroup(Garbage* garbage) {
  Tracked& tracked = memories_[workgroup_];
  tracked.history.Clear();
  Bytes bytes(traits_.workgroup_bytes);
  if (garbage != nullptr) std::ranges::generate(bytes, [&] { return static_cast<uint8_t>(garbage->Next()); });
  tracked.bytes = TrackedBytes(std::move(bytes));
  tracked.bytes.Undefine({0, traits_.workgroup_bytes});
  for (const ByteRange& range : traits_.zeroed_workgroup_bytes) {
    for (uint32_t i = 0; i < range.size; ++i) tracked.bytes.Store(range.offset + i, Value::Exact(0, 8));
  }
}

void Memory::ForgetSpoiled(MemoryId memory) {
  const Hazards::OfMemory& hazards = hazards_->memories[memory];
  TrackedBytes& tracked = bytes(memory);
  if (hazards.all_spoiled) return tracked.Forget({0, tracked.size()});
  for (uint32_t offset = 0; offset < hazards.bytes.size(); ++offset) {
    if ((hazards.bytes[offset] & kSpoiled) != 0) tracked.Forget({offset, 1});
  }
}

FirstRun Memory::Finish() && {
  FirstRun run;
  std::vector<std::optional<TrackedBytes>> touched(workgroup_);
  for (MemoryId memory = 0; memory < workgroup_; ++memory) {
    if (hazards_ != nullptr) ForgetSpoiled(memory);
    if (hazards_ == nullptr || bytes(memory).untouched()) {
      run.nominal.push_back(std::move(bytes(memory)).TakeNominal());
    } else {
      run.nominal.push_back(bytes(memory).nominal());
      touched[memory] = std::move(bytes(memory));
    }
  }
  if (hazards_ != nullptr) run.envelope = Envelope(std::move(touched), hazards_->cause);
  run.imprecise = hazards_ != nullptr && hazards_->imprecise;
  run.stores_overlap = stores_overlap_;
  run.only_stores_race = hazards_ != nullptr && hazards_->cause == "race" && !hazards_->has_racing_read;
  run.racing_stores_agree = run.only_stores_race && !hazards_->has_racing_write;
  return run;
}

}  // namespace shrike::oracle
