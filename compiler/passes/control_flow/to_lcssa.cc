// Loop-closed SSA form. What no phi can or need carry (derefs, constants and undefs) is made again after the loop.
#include <unordered_map>

#include "compiler/analysis/indexing.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/tree.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/control_flow/unreachable.h"

namespace shrike::passes {
namespace {

using ir::NodeId;
using ir::Op;
using ir::Value;

class LoopCloser {
 public:
  LoopCloser(ir::Shader& shader, const analysis::Dominance& dominance, NodeId loop)
      : shader_(shader),
        dominance_(dominance),
        loop_(loop),
        after_(shader[loop].next),
        place_(StartOf(shader, after_)) {}

  bool Run() {
    for (const Value value : AllInstrs(shader_, loop_)) {
      for (const ir::SrcId use : Uses(shader_, value)) {
        if (!IsInLoop(UseBlock(shader_, use))) outside_.push_back(use);
      }
      for (const ir::SrcId use : outside_) shader_.SetValue(use, Exported(value));
      outside_.clear();
    }
    return !exported_.empty();
  }

 private:
  bool IsInLoop(NodeId block) const {
    const uint32_t index = dominance_.index(block);
    return index > dominance_.index(shader_[loop_].previous) && index < dominance_.index(after_);
  }

  Value Exported(Value value) {
    if (!value || !IsInLoop(shader_[value].block)) return value;
    if (const auto found = exported_.find(value.index); found != exported_.end()) return found->second;
    const ir::Instr& instr = shader_[value];
    const bool is_remade = instr.shape == ir::kPointer || instr.op == Op::kConst || instr.op == Op::kUndef;
    const Value result = is_remade ? Remake(value) : MakePhi(value);
    return exported_[value.index] = result;
  }

  Value Remake(Value value) {
    const ir::Instr& original = shader_[value];
    const Value copy = shader_.Create(original.op, original.shape, original.num_srcs, original.attrs);
    shader_[copy].constant = original.constant;
    for (uint32_t i = 0; i < original.num_srcs; ++i) shader_.SetSrc(copy, i, Exported(shader_.operand(value, i)));
    shader_.Place(copy, place_);
    return copy;
  }

  Value MakePhi(Value value) {
    const Value phi = shader_.Create(Op::kPhi, shader_.shape(value), 0);
    shader_.Place(phi, last_phi_ ? ir::Cursor{after_, shader_[last_phi_].next} : StartOf(shader_, after_));
    for (const NodeId block : dominance_.predecessors(after_)) {
      // The value misses a break only if the use is unreachable.
      const bool arrives = dominance_.Dominates(shader_[value].block, block);
      shader_.AddPhiSrc(phi, block, arrives ? value : InsertUndef(shader_, block, shader_.shape(value)));
    }
    return last_phi_ = phi;
  }

  ir::Shader& shader_;
  const analysis::Dominance& dominance_;
  NodeId loop_;
  NodeId after_;
  ir::Cursor place_;
  Value last_phi_;
  std::vector<ir::SrcId> outside_;
  std::unordered_map<uint32_t, Value> exported_;
};

}  // namespace

bool CloseLoop(ir::Shader& shader, const analysis::Dominance& dominance, NodeId loop) {
  return LoopCloser(shader, dominance, loop).Run();
}

bool ToLcssa(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = EraseUnreachableCode(shader);
  if (changed) context.analyses.Invalidate();
  for (const NodeId loop : ConstructsInsideOut(shader)) {
    if (shader[loop].kind == ir::NodeKind::kLoop) changed |= CloseLoop(shader, context.analyses.dominance(), loop);
  }
  return changed;
}

bool IsLoopClosed(const ir::Shader& shader) {
  const analysis::Indexing indexing(shader);
  for (const Value value : indexing.values()) {
    const NodeId loop = EnclosingLoop(shader, shader[value].block);
    if (!loop) continue;
    for (const ir::SrcId use : Uses(shader, value)) {
      if (!indexing.Contains(loop, UseBlock(shader, use))) return false;
    }
  }
  return true;
}

}  // namespace shrike::passes
