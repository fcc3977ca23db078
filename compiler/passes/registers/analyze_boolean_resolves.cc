// For hardware whose comparisons define only the low bit of a word, while its selects and branches test all of it.
// Widening that bit to 0 or ~0 is a resolve. Logic keeps the low bit right without one, so a tree of comparisons and
// logic needs a single resolve, at its root. Phis, registers and memory hold only resolved Booleans.
//
// One walk in program order finds the values that are unresolved and have a use that needs the whole word. The IR has
// one kind of Boolean, so each of those is marked with a mov, which such a back end selects as the resolve. Any later
// pass may remove the marks: this one runs last.
#include <algorithm>

#include "compiler/ir/walk.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::passes {
namespace {

using ir::Op;

// Whether the low bit of the result depends on no other bit of this source.
bool CarriesLowBit(const ir::Shader& shader, ir::SrcId use) {
  const ir::Instr& user = shader[shader[use].user];
  if (user.op == Op::kBcsel) return use != user.src_id(0);
  return user.op == Op::kIand || user.op == Op::kIor || user.op == Op::kIxor || user.op == Op::kInot || IsVec(user.op);
}

bool NeedsWholeWord(const ir::Shader& shader, ir::SrcId use) {
  const Op user = shader[shader[use].user].op;
  return user != Op::kMov && user != Op::kB2i && !CarriesLowBit(shader, use);
}

bool IsComparing(const ir::Instr& instr) {
  return instr.op == Op::kVoteAny || instr.op == Op::kVoteAll ||
         (instr.kind() == ir::OpKind::kAlu && instr.info().result.fixed_size() == 1);
}

}  // namespace

bool AnalyzeBooleanResolves(PassContext& context) {
  ir::Shader& shader = context.shader;
  ir::IdMap<ir::Value, bool> unresolved;
  bool changed = false;
  for (const ir::Value value : AllInstrs(shader)) {
    if (shader.shape(value).bits != 1) continue;
    unresolved[value] = IsComparing(shader[value]);
    for (uint32_t i = 0; i < shader[value].num_srcs; ++i) {
      if (unresolved.Get(shader.operand(value, i)) && CarriesLowBit(shader, shader[value].src_id(i)))
        unresolved[value] = true;
    }
    const auto needs_resolve = [&](ir::SrcId use) { return NeedsWholeWord(shader, use); };
    if (!unresolved[value] || std::ranges::none_of(Uses(shader, value), needs_resolve)) continue;
    const ir::Value resolved = ir::Builder(shader, After(shader, value)).Mov(value);
    shader.ReplaceUses(value, resolved);
    shader.SetValue(shader[resolved].src_id(0), value);
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes
