// What a subgroup's stage adds: helpers and discards, output records, emitted vertices and the print log.
#include <algorithm>
#include <array>

#include "oracle/machine/subgroup.h"

namespace shrike::oracle {
namespace {

Value RecordWord(uint32_t bits) { return Value::Exact(bits, 32); }

}  // namespace

uint32_t Subgroup::LoadWord(const Region& record, uint32_t offset) const {
  return record.Holds(offset, 4) ? static_cast<uint32_t>(LoadBits(Nominal(record), offset, 4)) : 0;
}

void Subgroup::StoreOwn(const Region& record, uint32_t offset, const Value& value) {
  if (record.Holds(offset, value.width / 8)) state_.memory.bytes(record.memory).Store(record.offset + offset, value);
}

void Subgroup::Undefine(const Region& region, std::span<const ByteRange> ranges) {
  for (const ByteRange& range : ranges) {
    if (range.offset >= region.size) continue;
    const uint32_t size = std::min(range.size, region.size - range.offset);
    state_.memory.bytes(region.memory).Undefine({region.offset + range.offset, size});
  }
}

void Subgroup::StartOutputs() {
  if (index_ == 0 && kMeshStages.contains(launch().stage)) StartWorkgroupOutputs();
  if (!TraitsOf(launch().stage).has_records) return;
  if (index_ == 0) Undefine(PatchOutputs(0), state_.traits.patch_outputs);
  for (uint32_t lane = 0; lane < lane_count_; ++lane) {
    Undefine(Outputs(lane), state_.traits.outputs);
    if (launch().stage == Stage::kFragment && LoadWord(Inputs(lane), slot::kHelperInvocation) != 0) {
      helpers_ |= LaneBit(lane);
    }
  }
}

// A case does not say which quads belong to one primitive. Two may, unless some input is constant within each and
// differs between them, as a flat input or PrimitiveId does. That does not depend on the program.
bool Subgroup::MayShareAPrimitive(uint32_t quad, uint32_t other) const {
  const auto constant = [&](uint32_t of, uint32_t offset) -> std::optional<uint32_t> {
    const uint32_t word = LoadWord(Inputs(4 * of), offset);
    for (uint32_t lane = 4 * of + 1; lane < 4 * of + 4; ++lane) {
      if (LoadWord(Inputs(lane), offset) != word) return std::nullopt;
    }
    return word;
  };
  for (uint32_t offset = 0; offset < Inputs(0).size; offset += 4) {
    const std::optional<uint32_t> first = constant(quad, offset);
    if (first && constant(other, offset).value_or(*first) != *first) return false;
  }
  return true;
}

LaneMask Subgroup::DerivativeGroup(uint32_t lane) {
  const uint32_t quad = lane / 4;
  if (!for_others()) return LanesBelow(4) << 4 * quad;
  derivative_groups_.resize((lane_count_ + 3) / 4);
  LaneMask& group = derivative_groups_[quad];
  if (group != 0) return group;
  for (uint32_t other = 0; other < derivative_groups_.size(); ++other) {
    if (other == quad || !options().device.separates_primitives || MayShareAPrimitive(quad, other))
      group |= LanesBelow(4) << 4 * other;
  }
  return group;
}

void Subgroup::Demote(LaneMask lanes) {
  for (const uint32_t lane : EachLane(lanes & ~helpers_)) StoreOwn(Outputs(lane), slot::kDiscarded, RecordWord(1));
  helpers_ |= lanes;
}

Region Subgroup::Emitted(uint32_t lane, uint32_t vertex) const {
  return memory().OfRecord(launch().emitted, uint64_t{Invocation(lane)} * launch().max_emitted_vertices + vertex);
}

void Subgroup::EmitVertex(uint32_t lane, uint32_t stream) {
  const Region outputs = Outputs(lane);
  const uint32_t count = LoadWord(outputs, slot::kEmittedCount);
  if (count >= launch().max_emitted_vertices) return Fail(LaneBit(lane), Fault::Kind::kIllegal, "too many vertices");
  const Region vertex = Emitted(lane, count);
  for (const ByteRange& range : state_.traits.outputs) {
    if (!outputs.Holds(range.offset, range.size) || !vertex.Holds(range.offset, range.size)) continue;
    state_.memory.bytes(vertex.memory)
        .CopyFrom(state_.memory.bytes(outputs.memory), {outputs.offset + range.offset, range.size},
                  vertex.offset + range.offset);
  }
  StoreOwn(vertex, slot::kStream, RecordWord(stream));
  StoreOwn(outputs, slot::kEmittedCount, RecordWord(count + 1));
  Undefine(outputs, state_.traits.outputs);
}

void Subgroup::EndPrimitive(uint32_t lane, uint32_t stream) {
  const uint32_t count = LoadWord(Outputs(lane), slot::kEmittedCount);
  if (count == 0 || stream >= 32) return;
  const Region vertex = Emitted(lane, count - 1);
  StoreOwn(vertex, slot::kEndsPrimitive, RecordWord(LoadWord(vertex, slot::kEndsPrimitive) | 1U << stream));
}

// The log starts as zeros, so a narrow value needs no extension.
void Subgroup::AppendToLog(uint32_t lane, const Value& word) {
  const Region log = memory().OfRecord(launch().print_log, Invocation(lane));
  const uint32_t count = LoadWord(log, 0);
  if (HasLane(helpers_, lane) || count >= kPrintLogBytes / 4 - 1) return;
  StoreOwn(log, 4 + 4 * count, word);
  StoreOwn(log, 0, RecordWord(count + 1));
}

void Subgroup::Print(uint32_t lane, uint32_t format, Values arguments) {
  AppendToLog(lane, RecordWord(format));
  for (const Value& argument : arguments) {
    if (argument.width == 64) {
      std::array<Value, 2> halves;
      Bitcast({&argument, 1}, 32, halves);
      for (const Value& half : halves) AppendToLog(lane, half);
    } else if (argument.width == 1) {
      AppendToLog(lane, Select(argument, RecordWord(1), RecordWord(0), Reading::kInteger));
    } else {
      AppendToLog(lane, argument);
    }
  }
}

void Subgroup::Finish() {
  if (withholds_payload_) UndefinePayload();
  const LaneMask unseen = launch().stage == Stage::kGeometry ? launched() : helpers_;
  for (const uint32_t lane : EachLane(unseen)) Undefine(Outputs(lane), state_.traits.outputs);
  for (const uint32_t lane : EachLane(lost_)) {
    const ByteRange all = {0, UINT32_MAX};
    Forget(Outputs(lane), all);
    Forget(CallLog(lane), all);
    if (kRayStages.contains(launch().stage)) Forget(Payload(lane), all);
    Forget(memory().OfRecord(launch().print_log, Invocation(lane)), all);
    for (uint32_t vertex = 0; vertex < launch().max_emitted_vertices && Emitted(lane, vertex).size != 0; ++vertex) {
      Forget(Emitted(lane, vertex), all);
    }
  }
}

}  // namespace shrike::oracle
