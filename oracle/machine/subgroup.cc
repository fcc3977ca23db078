// A subgroup's place in the launch, its barriers and fuel, and the loss of knowledge.
#include "oracle/machine/subgroup.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace shrike::oracle {

Subgroup::Subgroup(LaunchState& state, const InvocationGroup& group, uint32_t index)
    : state_(state), group_(group), index_(index), lane_count_(std::min(size(), group.invocations - index * size())) {
  const Region first = Private(0);
  if (first.size != 0) state_.memory.bytes(first.memory).Undefine({first.offset, first.size * lane_count_});
  StartOutputs();
}

std::array<uint32_t, 3> Subgroup::LocalId(uint32_t lane) const {
  const auto [width, height, depth] = state_.traits.workgroup_size;
  const uint32_t local = LocalIndex(lane);
  return {local % width, local / width % height, local / width / height};
}

uint32_t Subgroup::Primitive(uint32_t lane) const {
  if (TraitsOf(launch().stage).has_workgroups) return group_.first_invocation / group_.invocations;
  return Invocation(lane) / std::max(launch().invocations_per_primitive, 1U);
}

Region Subgroup::VertexInputs(uint32_t lane, uint64_t vertex) const {
  const uint64_t count = launch().vertices_per_primitive;
  return vertex < count ? memory().OfRecord(launch().vertex_inputs, Primitive(lane) * count + vertex) : Region();
}

Region Subgroup::VertexOutputs(uint32_t lane, uint64_t vertex) const {
  if (launch().stage == Stage::kMesh)
    return MeshRecord(launch().mesh_vertices, launch().mesh_size.vertices, slot::kGroupCounts, vertex);
  const uint64_t count = launch().invocations_per_primitive;
  return vertex < count ? memory().OfRecord(launch().outputs, Primitive(lane) * count + vertex) : Region();
}

void Subgroup::Fence(MemoryClasses classes) {
  fenced_ |= classes;
  unfenced_ &= ~classes;
}

void Subgroup::SubgroupBarrier(LaneMask active, MemoryClasses classes) {
  // A barrier among some of the lanes, or among unknown ones, is taken to order nothing.
  if (active != launched() || !packed()) return;
  ++state_.time;
  for (uint32_t kind = 0; kind < kMemoryClassCount; ++kind) {
    if (((classes | (fenced_ & ~unfenced_)) >> kind & 1) != 0) synchronized_[kind] = state_.time;
  }
}

void Subgroup::WorkgroupBarrier(LaneMask active, MemoryClasses classes, uint64_t site) {
  if (TraitsOf(launch().stage).shares_outputs) classes |= ClassBit(MemoryClass::kOutput);
  unfenced_ &= ~classes;
  arrival_ = {site, active == launched(), classes, std::exchange(fenced_, 0), unfenced_};
}

std::optional<Subgroup::Arrival> Subgroup::TakeArrival() { return std::exchange(arrival_, std::nullopt); }

bool Subgroup::SpendFuel() {
  state_.out_of_fuel = state_.fuel_used == options().fuel;
  if (!state_.out_of_fuel) ++state_.fuel_used;
  return !state_.out_of_fuel;
}

Value Subgroup::Undefined(unsigned width, uint64_t plain) {
  return Value::Arbitrary(options().garbage_seed == 0 ? plain : state_.garbage.Next(), width);
}

void Subgroup::NoteFault(uint32_t lane, Fault::Kind kind, std::string_view check, const std::string& place) {
  state_.fault = {kind, std::string(check), fmt::format("{} in invocation {}{}", check, Invocation(lane), place)};
}

void Subgroup::SpoilProgramWrites() {
  if (!std::exchange(state_.spoiled, true)) state_.memory.Spoil(state_.traits.writes);
}

void Subgroup::Lose(LaneMask lanes, std::string_view cause) {
  if ((lanes & ~lost_) == 0) return;
  state_.memory.NoteLoss(cause);
  // A lane that is not yet lost is a helper in every run if it is one here.
  if ((lanes & ~lost_ & ~helpers_) != 0) SpoilProgramWrites();
  lost_ |= lanes;
  if (kMeshStages.contains(launch().stage)) {
    for (const Region& outputs : WorkgroupOutputs()) state_.memory.Spoil(outputs);
  }
  if (launch().stage != Stage::kTessControl) return;
  state_.memory.Spoil(PatchOutputs(0));
  for (uint32_t vertex = 0; vertex < group_.invocations; ++vertex) state_.memory.Spoil(VertexOutputs(0, vertex));
}

void Subgroup::Fail(LaneMask lanes, Fault::Kind kind, std::string_view cause) {
  if (lanes != 0 && !state_.fault) NoteFault(FirstLane(lanes), kind, cause, "");
  Lose(lanes, cause);
}

void Subgroup::MayWrite(LaneMask lanes, const WriteSet& writes, std::string_view cause) {
  state_.memory.NoteLoss(cause);
  if ((lanes & ~helpers_) != 0 && !state_.spoiled) state_.memory.Spoil(writes);
}

void Subgroup::Forget(const Region& region, ByteRange range) {
  if (range.offset >= region.size) return;
  const uint32_t size = std::min(range.size, region.size - range.offset);
  state_.memory.bytes(region.memory).Forget({region.offset + range.offset, size});
}

}  // namespace shrike::oracle
