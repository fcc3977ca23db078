// A load_reg gives a value that later stores do not change, so it is read in place only if no store to its register
// comes before the last instruction that really reads it. One backward walk finds both.
#include "compiler/backend/vec4/folding.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::vec4 {

using ir::InstrId;
using ir::Op;

Folding::Folding(const ir::Shader& shader) : shader_(shader) {
  const std::vector<InstrId> instrs = AllInstrs(shader);
  FindRewrittenRegisters(instrs);
  FoldSources(instrs);
  for (const InstrId instr : instrs)
    into_destination_[instr] = passes::IsResultModifier(shader, instr) || StoresWhatPrecedes(instr);
}

void Folding::FindRewrittenRegisters(std::span<const InstrId> instrs) {
  ir::IdMap<ir::Value, InstrId> latest;
  for (const InstrId instr : instrs) {
    const Op op = shader_[instr].op;
    if (op != Op::kLoadReg && op != Op::kStoreReg) continue;
    const ir::Value reg = shader_.operand(instr, 0);
    const InstrId before = std::exchange(latest[reg], instr);
    if (!before) continue;
    rewritten_[reg] |=
        shader_[before].block != shader_[instr].block || (shader_[before].op == Op::kLoadReg && op == Op::kStoreReg);
  }
}

// Places are distances from the end of the program, which is at 0 and stands for any other block.
void Folding::FoldSources(std::span<const InstrId> instrs) {
  constexpr uint32_t kElsewhere = 0;
  ir::IdMap<InstrId, uint32_t> reads_at;
  ir::IdMap<ir::Value, uint32_t> next_store;
  uint32_t place = 0;
  for (const InstrId id : std::views::reverse(instrs)) {
    const ir::Instr& instr = shader_[id];
    const ir::NodeId after = shader_[instr.block].next;
    if (!instr.next && after && shader_[after].condition) reads_at[shader_[after].condition] = ++place;
    uint32_t last_read = ++place;
    for (const ir::SrcId use : Uses(shader_, id))
      last_read = std::min(last_read, UseBlock(shader_, use) == instr.block ? reads_at[shader_[use].user] : kElsewhere);

    if (instr.op == Op::kLoadReg && !shader_.operand(id, 1)) {
      const ir::Value reg = shader_.operand(id, 0);
      into_sources_[id] = is_written_once(reg) || (last_read != kElsewhere && last_read >= next_store[reg]);
    } else {
      into_sources_[id] = instr.op == Op::kConst || instr.op == Op::kUndef || FoldsIntoItsUser(id) ||
                          (instr.op == Op::kDescriptor && AsConstant(shader_, shader_.operand(id, 0)));
    }
    reads_at[id] = into_sources_[id] ? last_read : place;
    if (instr.op == Op::kStoreReg) next_store[shader_.operand(id, 0)] = place;
  }
}

// A Boolean's mov is its resolve.
bool Folding::FoldsIntoItsUser(InstrId id) const {
  const ir::Instr& instr = shader_[id];
  if (passes::IsSourceModifier(shader_, id)) return true;
  const bool is_operand =
      (instr.op == Op::kMov && instr.shape.bits != 1) || instr.op == Op::kSystemValue || InputOperand(shader_, id);
  return is_operand && instr.first_use && passes::IsUsedOnlyBy(shader_, id, shader_[instr.first_use].user);
}

bool Folding::StoresWhatPrecedes(InstrId id) const {
  const ir::Instr& store = shader_[id];
  if (store.op != Op::kStoreReg || shader_.operand(id, 1)) return false;
  const ir::Value value = shader_.operand(id, 2);
  const bool takes_mask = shader_[value].kind() == ir::OpKind::kAlu || shader_[value].op == Op::kLoad;
  return takes_mask && store.previous == value && shader_.has_one_use(value) && !into_sources_[value];
}

std::optional<Source> InputOperand(const ir::Shader& shader, InstrId id) {
  const ir::Instr& instr = shader[id];
  if (instr.op != Op::kLoad || instr.attrs.mode != ir::Mode::kInput) return std::nullopt;
  const std::optional<uint64_t> offset = AsConstant(shader, shader.operand(id, 0));
  if (!offset) return std::nullopt;
  const uint32_t word = static_cast<uint32_t>(*offset + instr.attrs.base) / 4;
  Source source = {.file = File::kInput, .index = word / kChannels};
  if (word % kChannels + instr.shape.components > kChannels || source.index >= kMaxRegisters) return std::nullopt;
  for (uint32_t i = 0; i < kChannels; ++i) source.swizzle[i] = (word + i) % kChannels;
  return source;
}

}  // namespace shrike::vec4
