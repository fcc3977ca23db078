// A read of a front colour also reads the back one, and selects. A read at a computed offset selects the offset.
#include <algorithm>

#include "compiler/passes/common/growth.h"
#include "compiler/passes/state/records.h"
#include "compiler/passes/state/state.h"
#include "runtime/device/device_state.h"

namespace shrike::passes {
namespace {

void DeclareBackColor(ir::Shader& shader, const TwoSidedColor& color) {
  ir::Variable back = {.name = "back_color",
                       .mode = ir::Mode::kInput,
                       .type = WordVector(shader, ir::ScalarKind::kFloat, 4),
                       .offset = LocationOffset(color.back)};
  for (const ir::VarId var : shader.variables.ids()) {
    const ir::Variable& front = shader[var];
    if (front.mode == back.mode && BytesOfLocation(color.front).Overlaps({front.offset, shader[front.type].size})) {
      back.interpolation = front.interpolation;
    }
  }
  Redeclare(shader, std::move(back), kBytesInLocation);
}

void SelectSide(ir::Shader& shader, ir::InstrId read, uint32_t offset, const RecordMove& move) {
  ir::Builder b = ir::Builder::Replacing(shader, read);
  const auto read_at = [&](uint32_t place) {
    const ir::Value zero = b.Int(0);
    ir::Attributes attrs = shader[read].attrs;
    attrs.base = place;
    return b.Emit(shader[read].op, shader.shape(read), {zero, shader.operand(read, 1)}, attrs);
  };
  const ir::Value front = read_at(offset);
  shader.Replace(read, b.Bcsel(move.condition, read_at(offset + move.distance), front));
}

}  // namespace

bool LowerTwoSidedColor(PassContext& context) {
  ir::Shader& shader = context.shader;
  const GrowthLimit limit(shader, "choosing two-sided colours");
  const std::vector<ir::InstrId> reads = RecordAccesses(shader, ir::Mode::kInput);
  Redeclare(shader,
            {.name = "front_facing",
             .mode = ir::Mode::kInput,
             .type = shader.types.Holding({1, 1}),
             .offset = slot::kFrontFacing},
            4);
  ir::Builder b = AtEntryStart(shader);
  const ir::Value facing = LoadRecordWords(b, ir::Mode::kInput, slot::kFrontFacing, 1);
  const ir::Value faces_back = b.Ieq(facing, b.Int(0));
  std::vector<RecordMove> moves;
  for (const TwoSidedColor& color : context.state->two_sided_colors) {
    DeclareBackColor(shader, color);
    moves.push_back(
        {BytesOfLocation(color.front), LocationOffset(color.back) - LocationOffset(color.front), faces_back});
  }
  for (const ir::InstrId read : reads) {
    const std::optional<RecordBytes> bytes = BytesAccessed(shader, read);
    const auto move =
        std::ranges::find_if(moves, [&](const RecordMove& m) { return !bytes || m.from.Overlaps(*bytes); });
    if (move == moves.end()) continue;
    if (bytes && move->from.Contains(*bytes)) {
      SelectSide(shader, read, bytes->offset, *move);
    } else {
      FollowMoves(shader, read, moves);
    }
    limit.Check();
  }
  return true;
}

}  // namespace shrike::passes
