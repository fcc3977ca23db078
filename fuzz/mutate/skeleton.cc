#include "fuzz/mutate/skeleton.h"

#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::fuzz {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;
using ir::Shader;

// The condition of the first if in a loop's own list that has a break as an arm's end.
InstrId FirstExitTest(const Shader& shader, NodeId loop) {
  for (const NodeId node : Children(shader, loop)) {
    if (shader[node].kind != ir::NodeKind::kIf) continue;
    for (const uint32_t arm : {ir::kThen, ir::kElse}) {
      const InstrId jump = JumpOf(shader, LastBlock(shader, node, arm));
      if (jump && shader[jump].op == Op::kBreak) return shader[node].condition;
    }
  }
  return {};
}

bool SaysWhere(const ir::Instr& instr, uint32_t position) {
  if (instr.kind() == ir::OpKind::kTexture) return position < ir::kTexData;
  if (instr.op == Op::kLoad || instr.op == Op::kStore || instr.op == Op::kAtomic) return position < 2;
  if (instr.op == Op::kLoadReg || instr.op == Op::kStoreReg) return position == 1;
  return instr.kind() == ir::OpKind::kDeref || instr.op == Op::kDescriptor ||
         (instr.op == Op::kShuffle && position == 1);
}

}  // namespace

bool IsMasked(const Shader& shader, InstrId instr, uint32_t position) {
  const Op op = shader[instr].op;
  return (op == Op::kIand || op == Op::kUmod || op == Op::kUmin) && position == 0 &&
         AsConstant(shader, shader.operand(instr, 1));
}

Skeleton FindSkeleton(const Shader& shader) {
  std::vector<InstrId> work;
  ir::IdMap<ir::VarId, std::vector<InstrId>> stores;
  for (const InstrId instr : AllInstrs(shader)) {
    for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) {
      if (SaysWhere(shader[instr], i)) work.push_back(shader.operand(instr, i));
    }
    if (shader[instr].op == Op::kUnreachable) work.push_back(shader[shader[shader[instr].block].parent].condition);
    if (shader[instr].op != Op::kStoreDeref) continue;
    const ir::Pointee target = PointeeOf(shader, shader.operand(instr, 0));
    if (target.var && IsLocal(target.mode)) stores[target.var].push_back(instr);
  }
  for (const ir::FunctionId function : shader.functions.ids()) {
    for (const NodeId node : Constructs(shader, shader[function].body)) {
      if (shader[node].kind == ir::NodeKind::kLoop) work.push_back(FirstExitTest(shader, node));
    }
  }
  Skeleton skeleton;
  while (!work.empty()) {
    const InstrId instr = work.back();
    work.pop_back();
    if (!instr || skeleton[instr]) continue;
    skeleton[instr] = true;
    for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) {
      if (!IsMasked(shader, instr, i)) work.push_back(shader.operand(instr, i));
    }
    if (shader[instr].op == Op::kDeclReg) {
      for (const ir::SrcId use : Uses(shader, instr)) work.push_back(shader[use].user);
    }
    if (shader[instr].op != Op::kLoadDeref) continue;
    if (const ir::VarId var = PointeeOf(shader, shader.operand(instr, 0)).var) {
      work.insert(work.end(), stores[var].begin(), stores[var].end());
      stores[var].clear();
    }
  }
  return skeleton;
}

}  // namespace shrike::fuzz
