// A variable moves as a whole, which takes its derefs along. Lowered accesses have to follow by their offsets.
#include "compiler/passes/common/growth.h"
#include "compiler/passes/state/records.h"
#include "compiler/passes/state/state.h"
#include "runtime/device/device_state.h"

namespace shrike::passes {
namespace {

// Nothing if the bytes do not stay together.
std::optional<uint32_t> PlaceTogether(std::span<const uint32_t> slots, RecordBytes bytes) {
  const uint32_t start = SlotOffset(slots, bytes.offset);
  for (uint32_t byte = 0; byte < bytes.size; byte += 4) {
    if (SlotOffset(slots, bytes.offset + byte) != start + byte) return std::nullopt;
  }
  return start;
}

// Neighbours that stay neighbours are one move.
std::vector<RecordMove> MovesOfSlots(std::span<const uint32_t> slots) {
  std::vector<RecordMove> moves;
  for (uint32_t location = 0; location < slots.size(); ++location) {
    if (slots[location] == location) continue;
    if (location > 0 && slots[location] == slots[location - 1] + 1) {
      moves.back().from.size += kBytesInLocation;
    } else {
      moves.push_back({BytesOfLocation(location), LocationOffset(slots[location]) - LocationOffset(location)});
    }
  }
  return moves;
}

bool RemapRecord(ir::Shader& shader, ir::Mode mode, std::span<const uint32_t> slots) {
  const GrowthLimit limit(shader, "remapping slots");
  const std::vector<RecordMove> moves = MovesOfSlots(slots);
  if (moves.empty()) return false;
  bool progress = false;
  const auto place = [&](uint32_t& offset, uint32_t size, std::string_view name) {
    const std::optional<uint32_t> start = PlaceTogether(slots, {offset, size});
    if (!start) Unsupported("the slot map splits {:?}", name);
    progress |= std::exchange(offset, *start) != *start;
  };
  for (const ir::VarId var : shader.variables.ids()) {
    if (shader[var].mode == mode) place(shader[var].offset, shader[shader[var].type].size, shader[var].name);
  }
  for (ir::FeedbackOutput& output : shader.info.feedback) {
    if (mode == ir::Mode::kOutput)
      place(output.record_offset, std::min(output.bytes, LocationOffset(kMaxLocations)), "captured output");
  }
  for (const ir::InstrId access : RecordAccesses(shader, mode)) {
    const std::optional<RecordBytes> bytes = BytesAccessed(shader, access);
    const std::optional<uint32_t> start = bytes ? PlaceTogether(slots, *bytes) : std::nullopt;
    if (bytes && start == bytes->offset) continue;
    start ? SetRecordOffset(shader, access, *start) : FollowMoves(shader, access, moves);
    progress = true;
    limit.Check();
  }
  return progress;
}

}  // namespace

bool RemapIoSlots(PassContext& context) {
  const SlotMap& map = context.state->slot_map;
  bool progress = RemapRecord(context.shader, ir::Mode::kInput, map.inputs);
  progress |= RemapRecord(context.shader, ir::Mode::kVertexInput, map.vertex_inputs);
  progress |= RemapRecord(context.shader, ir::Mode::kOutput, map.outputs);
  progress |= RemapRecord(context.shader, ir::Mode::kVertexOutput, map.outputs);
  progress |= RemapRecord(context.shader, ir::Mode::kPatchOutput, map.patch_outputs);
  return progress;
}

}  // namespace shrike::passes
