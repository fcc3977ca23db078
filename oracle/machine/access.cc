// A subgroup's loads, stores and atomics.
#include "oracle/machine/subgroup.h"
#include "oracle/value/float.h"
#include "oracle/value/integer.h"
#include "runtime/base/error.h"

namespace shrike::oracle {
namespace {

// No float control is taken to bind an atomic. A sum may be regrouped, so its bounds hold in any order of invocations.
Value Apply(const FloatContext& context, AtomicOp op, const Value& old, const Value& operand, const Value& comparator) {
  switch (op) {
    case AtomicOp::kExchange:
      return operand;
    case AtomicOp::kCompareExchange:
      return Select(IEqual(old, comparator), operand, old, Reading::kInteger);
    case AtomicOp::kAdd:
      return IAdd(old, operand);
    case AtomicOp::kSMin:
      return SMin(old, operand);
    case AtomicOp::kUMin:
      return UMin(old, operand);
    case AtomicOp::kSMax:
      return SMax(old, operand);
    case AtomicOp::kUMax:
      return UMax(old, operand);
    case AtomicOp::kAnd:
      return BitwiseAnd(old, operand);
    case AtomicOp::kOr:
      return BitwiseOr(old, operand);
    case AtomicOp::kXor:
      return BitwiseXor(old, operand);
    case AtomicOp::kFAdd:
      return FAdd(context, old, operand);
    case AtomicOp::kFMin:
      return FMin(context, old, operand);
    case AtomicOp::kFMax:
      return FMax(context, old, operand);
  }
  SHRIKE_FAIL("no such atomic operation");
}

uint32_t StartOf(const Address& address) { return static_cast<uint32_t>(address.region.offset + address.offset); }

// Whether the access lies outside even the range that a device may check, whose size it rounds up. The alignments are
// the largest that Vulkan allows for robustUniformBufferAccessSizeAlignment and robustStorageBufferAccessSizeAlignment.
bool IsFarOutside(const Address& address, uint32_t size) {
  const uint64_t alignment = address.checked == Address::Checked::kUniformBuffer ? 256 : 4;
  return address.IsCaught(size) && address.offset >= (address.region.size + alignment - 1) / alignment * alignment;
}

}  // namespace

bool Subgroup::HasDroppedWrite(uint32_t lane, const Region& region) const {
  const auto found = dropped_writes_.find(region.memory);
  return found != dropped_writes_.end() && HasLane(found->second, lane);
}

Address Subgroup::AtDeviceAddress(const Value& address) const {
  return {memory().OfAddress(address.bits), address.bits & UINT32_MAX,
          address.exact() ? Address::Doubt::kNone : Address::Doubt::kRegion};
}

ByteSpan Subgroup::Nominal(const Region& region) const {
  if (region.size == 0) return {};
  return ByteSpan(state_.memory.bytes(region.memory).nominal()).subspan(region.offset, region.size);
}

bool Subgroup::IsOwn(const Region& region) const {
  return memory().IsPrivate(region) ||
         (region.kind == MemoryClass::kOutput && !TraitsOf(launch().stage).shares_outputs);
}

bool Subgroup::MayRepeat(const Region& region) const {
  return for_others() && !options().device.shades_vertices_once && !TraitsOf(launch().stage).runs_once &&
         region.kind != MemoryClass::kOutput;
}

std::optional<Accessor> Subgroup::AccessorOf(uint32_t lane, const Address& address, bool writes) const {
  const Region& region = address.region;
  if (!memory().IsContested(region.memory)) return std::nullopt;
  // An invocation that runs twice races with itself, so its reads count as those of a stranger.
  if (!writes && MayRepeat(region)) return Accessor{.invocation = ~Invocation(lane), .time = Accessor::kNever};
  const auto kind = static_cast<size_t>(region.kind);
  const Ordering ordering = for_others() ? address.ordering : Ordering();
  return Accessor{
      .invocation = Invocation(lane),
      .time = ordering.precedes ? state_.time : Accessor::kNever,
      .subgroup = {Invocation(0), lane_count_, ordering.follows ? synchronized_[kind] : 0},
      .workgroup = {group_.first_invocation, group_.invocations, ordering.follows ? group_.synchronized[kind] : 0},
      .exclusive = !ordering.may_coincide};
}

bool Subgroup::Admit(uint32_t lane, const Address& address, uint32_t size, bool writes) {
  const Region& region = address.region;
  const bool inside = region.Holds(address.offset, size);
  if (inside && address.doubt == Address::Doubt::kNone) return true;

  const std::string_view cause = address.doubt == Address::Doubt::kNone ? "out of bounds" : "undecided address";
  state_.memory.NoteLoss(cause);
  // A helper is often outside the picture, and nothing comes of what it reads there.
  if (!inside && !state_.fault && !HasLane(helpers_, lane)) {
    const bool nameable = region.memory < launch().contents.size();
    NoteFault(lane, Fault::Kind::kOutOfBounds, writes ? "write out of bounds" : "read out of bounds",
              nameable ? ", of the object at " + launch().DescribePlace(region.memory, region.offset) : "");
  }
  if (!writes) return inside;
  if (memory().IsPrivate(region) || region.memory == Region::kNowhere) Lose(LaneBit(lane), cause);
  if (address.doubt == Address::Doubt::kRegion) SpoilProgramWrites();
  if (!memory().IsPrivate(region)) state_.memory.SpoilAll(region.memory);
  // An emit would copy what the write did to the record.
  if (region.kind == MemoryClass::kOutput && launch().emitted) state_.memory.SpoilAll(Emitted(lane, 0).memory);
  return inside;
}

Value Subgroup::Load(uint32_t lane, const Address& address, unsigned width) {
  if (address.IsCaught(width / 8)) {
    const bool is_zero = IsFarOutside(address, width / 8) && !HasDroppedWrite(lane, address.region);
    return is_zero ? Value::Exact(0, width) : Value::Unknown(0, width);
  }
  if (!Admit(lane, address, width / 8, false)) return Undefined(width);
  const std::optional<Accessor> accessor = AccessorOf(lane, address, false);
  const Value value =
      state_.memory.Read(accessor ? &*accessor : nullptr, address.region.memory, StartOf(address), width, kPlainRead);
  return address.doubt == Address::Doubt::kNone ? value : oracle::Forget(value);
}

void Subgroup::Write(uint32_t lane, const Address& address, const Value& value, AtomicOp op) {
  const std::optional<Accessor> accessor = AccessorOf(lane, address, true);
  if (accessor) unfenced_ |= ClassBit(address.region.kind);
  state_.memory.Write(accessor ? &*accessor : nullptr, address.region.memory, StartOf(address), value, op);
  if (options().wrote != nullptr)
    (*options().wrote)(Invocation(lane), address.region.memory, StartOf(address), value.width / 8);
}

void Subgroup::Store(uint32_t lane, const Address& address, const Value& value) {
  if (HasLane(helpers_, lane) && !IsOwn(address.region)) return;
  if (IsFarOutside(address, value.width / 8)) return DropWrite(lane, address.region);
  if (Admit(lane, address, value.width / 8, true)) Write(lane, address, value, AtomicOp::kExchange);
}

Value Subgroup::Atomic(uint32_t lane, const Address& address, AtomicOp op, const Value& operand,
                       const Value& comparator, bool result_used) {
  const unsigned width = operand.width;
  if (HasLane(helpers_, lane)) return Undefined(width);
  if (IsFarOutside(address, width / 8)) {
    const Value old = address.checked == Address::Checked::kImage ? Load(lane, address, width) : Undefined(width);
    DropWrite(lane, address.region);
    return old;
  }
  if (!Admit(lane, address, width / 8, true)) return Undefined(width);
  const MemoryId memory = address.region.memory;
  // A descriptor may start at any word of its memory, which need not suit a wider atomic.
  if (memory < launch().contents.size() && StartOf(address) % (width / 8) != 0)
    Lose(LaneBit(lane), "misaligned atomic");
  const Value old = state_.memory.bytes(memory).Load(StartOf(address), width);
  Value result = oracle::Forget(old);
  if (result_used && address.doubt == Address::Doubt::kNone) {
    const std::optional<Accessor> accessor = AccessorOf(lane, address, false);
    result = state_.memory.Read(accessor ? &*accessor : nullptr, memory, StartOf(address), width, kAtomicRead);
  }
  const FloatContext context = {.precision = options().precision,
                                .keeps_infinities = !for_others() || options().keeps_infinities};
  const Value updated = Apply(context, op, old, operand, comparator);
  const bool counts_runs =
      op == AtomicOp::kAdd || op == AtomicOp::kFAdd || op == AtomicOp::kXor || op == AtomicOp::kCompareExchange;
  // Sums of floats commute only while no order of them can round.
  const Interval sum = op == AtomicOp::kFAdd ? updated.FloatBounds() : Interval();
  Write(lane, address, counts_runs && MayRepeat(address.region) ? oracle::Forget(updated) : updated,
        sum.low == sum.high ? op : AtomicOp::kCompareExchange);
  return result;
}

}  // namespace shrike::oracle
