#include "compiler/passes/common/alias.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"

namespace shrike::passes {
namespace {

using ir::Mode;
using ir::Op;

constexpr uint32_t MemoryBit(Mode mode) { return 1U << std::to_underlying(mode); }

constexpr uint32_t kAllMemories = UINT32_MAX;
constexpr uint32_t kMemoriesThatOthersSee = MemoryBit(Mode::kGlobal) | MemoryBit(Mode::kShared) |
                                            MemoryBit(Mode::kVertexOutput) | MemoryBit(Mode::kPatchOutput) |
                                            MemoryBit(Mode::kPrimitiveOutput) | MemoryBit(Mode::kPayload);
// A set with more places than this takes their whole memories instead.
constexpr size_t kMaxPlacesInSet = 64;
constexpr int64_t kRuntimeArrayReach = int64_t{1} << 40;

Mode MemoryOfMode(Mode mode) { return mode == Mode::kUniform || mode == Mode::kStorage ? Mode::kGlobal : mode; }

// 0 for no value.
uint64_t KeyOfScalar(Scalar scalar) { return uint64_t{scalar.value.index + 1} << 2 | scalar.component; }

}  // namespace

bool MayOverlap(const MemoryPlace& a, const MemoryPlace& b) {
  if (a.memory != b.memory) return false;
  if (a.object != b.object) return !a.named || !b.named;
  if (a.indices == b.indices) {
    // Lowered offsets wrap.
    const uint32_t ahead = static_cast<uint32_t>(b.offset) - static_cast<uint32_t>(a.offset);
    return ahead < a.size || 0U - ahead < b.size;
  }
  if (a.offset + a.reach + a.size <= b.offset || b.offset + b.reach + b.size <= a.offset) return false;
  // As in x[i].first and x[j].second.
  const int64_t period = std::gcd(a.period, b.period);
  if (period == 0) return true;
  const int64_t ahead = ((b.offset - a.offset) % period + period) % period;
  return ahead < a.size || period - ahead < b.size;
}

MemoryPlace PlainAccess::component(uint32_t index) const {
  MemoryPlace part = place;
  part.offset += int64_t{index} * stride;
  part.size = ir::MemoryBytes(shape.bits);
  return part;
}

bool MemorySet::MayTouch(const MemoryPlace& place) const {
  return (memories_ & MemoryBit(place.memory)) != 0 ||
         std::ranges::any_of(places_, [&](const MemoryPlace& member) { return MayOverlap(member, place); });
}

void MemorySet::Add(const MemoryPlace& place) {
  if (std::ranges::any_of(places_, [&](const MemoryPlace& member) { return IsSamePlace(member, place); })) return;
  if (places_.size() < kMaxPlacesInSet) {
    places_.push_back(place);
  } else {
    memories_ |= MemoryBit(place.memory);
  }
}

void MemorySet::Add(const MemorySet& other) {
  memories_ |= other.memories_;
  for (const MemoryPlace& place : other.places_) Add(place);
}

uint32_t AliasAnalysis::Intern(Name kind, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  return names_.try_emplace({std::to_underlying(kind), a, b, c, d}, names_.size() + 1).first->second;
}

uint64_t AliasAnalysis::KeyOf(ir::Value word, MemoryPlace& place) const {
  if (!word) return 0;
  if (const std::optional<uint64_t> constant = ResolveConstant(shader_, word)) return ~*constant;
  place.fixed = false;
  return KeyOfScalar(Resolve(shader_, word));
}

MemoryPlace AliasAnalysis::PlaceOfVariable(ir::VarId var, ir::Value selector) {
  const ir::Variable& variable = shader_[var];
  MemoryPlace place{.memory = MemoryOfMode(variable.mode),
                    .named = !HasDescriptor(variable.mode),
                    .size = shader_[variable.type].size};
  const uint64_t picked = KeyOf(selector, place);
  const bool in_record = IsStageIo(variable.mode);
  const bool has_other_names = in_record || variable.aliased || variable.mode == Mode::kPayload;
  place.object = has_other_names ? Intern(Name::kMemory, std::to_underlying(variable.mode))
                                 : Intern(Name::kVariable, var.index, picked);
  if (in_record) place.offset = variable.offset;
  // The records of all vertices have one layout, so the vertex counts as an index that adds nothing.
  if (in_record && selector) place.indices = Intern(Name::kIndex, 0, picked);
  return place;
}

MemoryPlace AliasAnalysis::PlaceOfDeref(ir::Value deref) {
  const ir::Pointee pointee = PointeeOf(shader_, deref);
  const uint64_t mode = std::to_underlying(pointee.mode);
  MemoryPlace place{.memory = MemoryOfMode(pointee.mode)};
  if (pointee.var) {
    place = PlaceOfVariable(pointee.var, shader_.operand(pointee.root, 0));
  } else if (shader_[pointee.root].op == Op::kDerefParam) {
    place.object = Intern(Name::kParameter, mode, shader_[pointee.root].attrs.index);
  } else {
    place.object = Intern(Name::kAddress, mode, KeyOfScalar(Resolve(shader_, shader_.operand(pointee.root, 0))));
    place.fixed = false;
  }
  for (const DerefStep step : DerefSteps(shader_, deref)) {
    const ir::Type& parent = *step.parent;
    if (const std::optional<uint32_t> child = KnownChild(shader_, step)) {
      place.offset += parent.child(*child).offset;
      continue;
    }
    place.indices =
        Intern(Name::kIndex, place.indices, KeyOf(shader_.operand(step.deref, 1), place), parent.stride, parent.length);
    place.period = std::gcd(place.period, int64_t{parent.stride});
    place.reach += parent.length == 0 ? kRuntimeArrayReach : int64_t{parent.length - 1} * parent.stride;
  }
  place.size = shader_[pointee.type].size;
  return place;
}

MemoryPlace AliasAnalysis::PlaceOfAccess(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  const ir::Value address = shader_.operand(id, 0);
  if (shader_.shape(address) == ir::kPointer) return PlaceOfDeref(address);
  const ir::Shape shape = AccessedShape(shader_, id);
  const auto [term, factor, constant] = offsets_.Of(address);
  MemoryPlace place{
      .memory = MemoryOfMode(instr.attrs.mode), .fixed = !term.value, .size = shape.components * shape.bits / 8};
  // A far constant goes into the object, so that no sum of offsets overflows.
  const int64_t total = ir::SignExtend(constant + instr.attrs.base, shader_.shape(address).bits);
  place.offset = static_cast<int32_t>(total);
  const uint64_t far = static_cast<uint64_t>(total) - static_cast<uint64_t>(place.offset);
  place.object = Intern(Name::kLowered, far | std::to_underlying(instr.attrs.mode),
                        KeyOf(shader_.operand(id, 1), place), KeyOfScalar(term), factor);
  return place;
}

std::optional<PlainAccess> AliasAnalysis::AsPlainAccess(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  const bool lowered = instr.op == Op::kLoad || instr.op == Op::kStore;
  const bool stores = instr.op == Op::kStore || instr.op == Op::kStoreDeref;
  if ((!lowered && !stores && instr.op != Op::kLoadDeref) || IsVolatile(instr.attrs.access)) return std::nullopt;
  const ir::Value data = stores ? shader_.operand(id, instr.num_srcs - 1) : ir::Value{};
  const ir::Shape shape = shader_.shape(stores ? data : id);
  if (lowered) return PlainAccess{instr.attrs.mode, PlaceOfAccess(id), shape, shape.bits / 8U, data};
  const ir::Pointee pointee = PointeeOf(shader_, shader_.operand(id, 0));
  return PlainAccess{pointee.mode, PlaceOfAccess(id), shape, shader_[pointee.type].stride, data};
}

MemoryEffects AliasAnalysis::EffectsOf(ir::InstrId id) {
  const ir::Instr& instr = shader_[id];
  MemoryEffects effects;
  const auto read_and_write = [&](uint32_t memories) {
    effects.reads.AddMemories(memories);
    effects.writes.AddMemories(memories);
  };
  // These may be how invocations tell each other that other memory is ready.
  if (IsVolatile(instr.attrs.access) || instr.info().has(ir::Attribute::kAtomic) || instr.op == Op::kBarrier) {
    read_and_write(kMemoriesThatOthersSee);
  }
  switch (instr.op) {
    case Op::kLoad:
    case Op::kLoadDeref:
      effects.reads.Add(PlaceOfAccess(id));
      if (IsVolatile(instr.attrs.access)) effects.writes = effects.reads;
      break;
    case Op::kCopyDeref:
      effects.reads.Add(PlaceOfDeref(shader_.operand(id, 1)));
      [[fallthrough]];
    case Op::kStore:
    case Op::kStoreDeref:
      effects.writes.Add(PlaceOfAccess(id));
      break;
    case Op::kTraceRay:
    case Op::kCallShader:
    case Op::kReportHit:
      read_and_write(kMemoriesThatOthersSee | MemoryBit(Mode::kCallData));
      break;
    case Op::kBeginInterlock:
    case Op::kEndInterlock:
    case Op::kSetMeshSize:
    case Op::kLaunchMeshes:
    case Op::kIgnoreHit:
    case Op::kEndRay:
      read_and_write(kMemoriesThatOthersSee);
      break;
    case Op::kCall:
      read_and_write(kAllMemories);
      break;
    case Op::kReturn:
      effects.reads.AddMemories(kAllMemories);
      break;
    case Op::kEmitVertex:
      read_and_write(MemoryBit(Mode::kOutput));
      break;
    case Op::kImageStore:
      effects.writes.AddMemories(MemoryBit(Mode::kGlobal));
      break;
    case Op::kTerminate:
    case Op::kDemote:
    case Op::kImageLoad:
    case Op::kTexSample:
    case Op::kTexGather:
      effects.reads.AddMemories(MemoryBit(Mode::kGlobal));
      break;
    default:
      break;
  }
  return effects;
}

const MemoryEffects& AliasAnalysis::EffectsOfLoop(ir::NodeId loop) {
  const auto [entry, is_new] = loops_.try_emplace(loop);
  if (is_new) Gather(loop, entry->second);
  return entry->second;
}

void AliasAnalysis::Gather(ir::NodeId parent, MemoryEffects& effects) {
  const auto add = [&](const MemoryEffects& part) {
    effects.reads.Add(part.reads);
    effects.writes.Add(part.writes);
  };
  for (uint32_t arm = 0; arm < NumArms(shader_[parent]); ++arm) {
    for (const ir::NodeId child : Children(shader_, parent, arm)) {
      if (shader_[child].kind == ir::NodeKind::kIf) Gather(child, effects);
      if (shader_[child].kind == ir::NodeKind::kLoop) add(EffectsOfLoop(child));
      for (const ir::InstrId instr : Instrs(shader_, child)) {
        if (!shader_[instr].info().is(ir::op_property::kPure)) add(EffectsOf(instr));
      }
    }
  }
}

}  // namespace shrike::passes
