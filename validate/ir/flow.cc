#include <algorithm>

#include "compiler/analysis/dominance.h"
#include "compiler/ir/walk.h"
#include "validate/ir/checks.h"

namespace shrike::validate {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;

// Whether the tree lets edges meet at the start of this block.
bool MayHavePhis(const ir::Shader& shader, NodeId block) {
  return shader[block].previous || shader[shader[block].parent].kind == ir::NodeKind::kLoop;
}

void CheckOrder(const ir::Shader& shader, InstrId id, ErrorList& errors) {
  const ir::Instr& instr = shader[id];
  if (instr.op == Op::kPhi) {
    errors.Require(!instr.previous || shader[instr.previous].op == Op::kPhi, id, "phis must come first in their block");
    errors.Require(MayHavePhis(shader, instr.block), id,
                   "a phi stands only after an if or a loop, or at a loop's head");
  } else if (instr.kind() == ir::OpKind::kJump) {
    errors.Require(!instr.next && !shader[instr.block].next, id, "a jump must end the last block of its list");
    errors.Require(instr.op == Op::kReturn || EnclosingLoop(shader, instr.block), id,
                   "this jump needs a loop around it");
  }
}

bool CheckPhiEdges(const ir::Shader& shader, const analysis::Dominance& dominance, InstrId phi, ErrorList& errors) {
  std::vector<NodeId> named;
  named.reserve(shader[phi].num_srcs);
  for (uint32_t i = 0; i < shader[phi].num_srcs; ++i) named.push_back(shader.src(phi, i).predecessor);
  std::ranges::sort(named, {}, [&](NodeId block) { return dominance.index(block); });
  return errors.Require(std::ranges::equal(named, dominance.predecessors(shader[phi].block)), phi,
                        "a phi must have one source for each predecessor");
}

}  // namespace

void CheckFlow(const ir::Shader& shader, ErrorList& errors) {
  const std::vector<InstrId> instrs = AllInstrsAndConditions(shader);
  for (const InstrId instr : instrs) CheckOrder(shader, instr, errors);
  if (!errors.empty()) return;

  const analysis::Dominance dominance(shader);
  std::vector<uint8_t> seen(shader.instr_limit());
  for (const InstrId instr : instrs) {
    const bool is_phi = shader[instr].op == Op::kPhi;
    const bool edges_known = !is_phi || CheckPhiEdges(shader, dominance, instr, errors);
    for (uint32_t i = 0; edges_known && i < shader[instr].num_srcs; ++i) {
      const ir::Value value = shader.operand(instr, i);
      if (!value) continue;
      const bool dominated = (is_phi || seen[value.index] != 0) &&
                             dominance.Dominates(shader[value].block, UseBlock(shader, shader[instr].src_id(i)));
      errors.Require(dominated, {instr, i}, "the definition must dominate this use");
    }
    seen[instr.index] = 1;
  }
}

}  // namespace shrike::validate
