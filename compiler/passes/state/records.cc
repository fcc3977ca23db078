#include "compiler/passes/state/records.h"

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"

namespace shrike::passes {

std::vector<ir::InstrId> RecordAccesses(const ir::Shader& shader, ir::Mode mode) {
  std::vector<ir::InstrId> accesses;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    const bool moves_data = instr.op == ir::Op::kLoad || instr.op == ir::Op::kStore;
    if (moves_data ? instr.attrs.mode == mode : instr.op == ir::Op::kInterpolate && mode == ir::Mode::kInput)
      accesses.push_back(id);
  }
  return accesses;
}

std::optional<RecordBytes> BytesAccessed(const ir::Shader& shader, ir::InstrId access) {
  const std::optional<uint64_t> offset = ResolveConstant(shader, shader.operand(access, 0));
  if (!offset) return std::nullopt;
  const ir::Shape shape = AccessedShape(shader, access);
  return RecordBytes{static_cast<uint32_t>(*offset + shader[access].attrs.base),
                     shape.components * ir::MemoryBytes(shape.bits)};
}

std::vector<ir::InstrId> SplitIntoScalars(ir::Shader& shader, ir::InstrId access) {
  const ir::Shape shape = AccessedShape(shader, access);
  if (shape.components == 1) return {access};
  ir::Builder b = ir::Builder::Replacing(shader, access);
  const bool stores = shader[access].op == ir::Op::kStore;
  const ir::Value offset = shader.operand(access, 0);
  const ir::Value vertex = shader.operand(access, 1);
  ir::Attributes attrs = shader[access].attrs;
  std::vector<ir::InstrId> parts;
  for (uint32_t c = 0; c < shape.components; ++c, attrs.base += ir::MemoryBytes(shape.bits)) {
    parts.push_back(stores ? b.Emit(ir::Op::kStore, ir::kNoResult,
                                    {offset, vertex, ir::Channel(shader.operand(access, 2), c)}, attrs)
                           : b.Emit(ir::Op::kLoad, {shape.bits, 1}, {offset, vertex}, attrs));
  }
  if (!stores) shader.ReplaceUses(access, b.Vec(std::vector<ir::Operand>(parts.begin(), parts.end())));
  shader.Erase(access);
  return parts;
}

void SetRecordOffset(ir::Shader& shader, ir::InstrId access, uint32_t offset) {
  if (ResolveConstant(shader, shader.operand(access, 0)) != 0)
    shader.SetSrc(access, 0, ir::Builder::Replacing(shader, access).Int(0));
  shader[access].attrs.base = offset;
}

void FollowMoves(ir::Shader& shader, ir::InstrId access, std::span<const RecordMove> moves) {
  for (const ir::InstrId part : SplitIntoScalars(shader, access)) {
    ir::Builder b = ir::Builder::Replacing(shader, part);
    const ir::Value offset = b.Iadd(shader.operand(part, 0), b.Int(shader[part].attrs.base));
    ir::Value distance = b.Int(0);
    for (const RecordMove& move : moves) {
      const ir::Value within = b.Isub(offset, b.Int(move.from.offset));
      ir::Value applies = b.Ult(within, b.Int(move.from.size));
      if (move.condition) applies = b.Iand(applies, move.condition);
      distance = b.Bcsel(applies, b.Int(move.distance), distance);
    }
    shader.SetSrc(part, 0, b.Iadd(offset, distance));
    shader[part].attrs.base = 0;
  }
}

ir::Value LoadRecordWords(ir::Builder& b, ir::Mode mode, uint32_t offset, uint32_t words) {
  return b.Emit(ir::Op::kLoad, {32, words}, {b.Int(0)}, {.base = offset, .mode = mode});
}

void StoreOutputWords(ir::Builder& b, uint32_t offset, ir::Operand words) {
  b.Emit(ir::Op::kStore, ir::kNoResult, {b.Int(0), {}, words}, {.base = offset, .mode = ir::Mode::kOutput});
}

void Redeclare(ir::Shader& shader, ir::Variable variable, uint32_t size) {
  for (const ir::VarId var : shader.variables.ids()) {
    const ir::Variable& old = shader[var];
    if (old.mode != variable.mode || !RecordBytes{variable.offset, size}.Contains({old.offset, shader[old.type].size}))
      continue;
    if (old.offset == variable.offset && old.type == variable.type) return;
    shader.variables.Erase(var);
  }
  shader.variables.Add(std::move(variable));
}

ir::TypeId WordVector(ir::Shader& shader, ir::ScalarKind kind, uint32_t components) {
  return shader.types.Vector(shader.types.Scalar(kind, 32), components);
}

ir::Builder AtEntryStart(ir::Shader& shader) {
  return {shader, StartOf(shader, FirstBlock(shader, shader[shader.entry].body))};
}

ir::Builder AtEntryEnd(ir::Shader& shader) {
  return {shader, EndOf(shader, LastBlock(shader, shader[shader.entry].body))};
}

}  // namespace shrike::passes
