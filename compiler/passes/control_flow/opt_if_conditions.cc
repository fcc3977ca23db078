// One walk in program order, with the facts that hold at each point. A condition is known inside its arms, and after
// the if when only one arm falls through. It may say more: both sides of a true `and`, or that x equals a constant.
#include <utility>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/control_flow/opt_if.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;
using ir::Value;

class ConditionPropagator {
 public:
  explicit ConditionPropagator(PassContext& context) : context_(context), shader_(context.shader) {}

  bool Run() {
    for (const ir::FunctionId function : shader_.functions.ids()) VisitArm(shader_[function].body, 0);
    return changed_;
  }

 private:
  static constexpr uint32_t kMaxDeductions = 4;

  void Learn(Value value, uint64_t bits, uint32_t depth = 0) {
    const ir::Instr& instr = shader_[value];
    if (instr.shape.components != 1 || instr.op == Op::kConst || instr.op == Op::kUndef || known_.Get(value)) return;
    known_[value] = bits;
    learned_.push_back(value);
    if (instr.shape.bits != 1 || depth == kMaxDeductions) return;
    if (instr.op == Op::kInot) Learn(shader_.operand(value, 0), bits ^ 1, depth + 1);
    for (const uint32_t i : {0, 1}) {
      if (instr.op == (bits != 0 ? Op::kIand : Op::kIor)) Learn(shader_.operand(value, i), bits, depth + 1);
      if (instr.op != (bits != 0 ? Op::kIeq : Op::kIne)) continue;
      const ir::Src& other = shader_.src(value, 1 - i);
      if (const auto constant = AsConstant(shader_, other.value, other.swizzle[0])) {
        Learn(shader_.operand(value, i), *constant, depth + 1);
      }
    }
  }

  void Substitute(ir::SrcId use) {
    const Value value = shader_[use].value;
    const std::optional<uint64_t> bits = known_.Get(value);
    if (!bits || !context_.MayRewrite(shader_.shape(value).bits == 1 ? "if_known_condition" : "if_known_equal")) return;
    shader_.SetValue(use, ir::Builder(shader_, BeforeUse(shader_, use)).IntLike(value, *bits));
    changed_ = true;
  }

  void VisitBlock(NodeId block) {
    if (learned_.empty()) return;
    for (const InstrId instr : Instrs(shader_, block)) {
      if (shader_[instr].op == Op::kPhi) continue;
      for (uint32_t i = 0; i < shader_[instr].num_srcs; ++i) Substitute(shader_[instr].src_id(i));
    }
    const NodeId next = shader_[block].next;
    if (next && shader_[next].condition) return Substitute(shader_[shader_[next].condition].src_id(0));
    const NodeId successor = Successors(shader_, block)[0];
    if (!successor) return;
    // A number is left alone: in a phi a constant costs a move, and hides an induction variable.
    for (const InstrId phi : Phis(shader_, successor)) {
      if (shader_.shape(phi).bits == 1) Substitute(shader_[phi].src_id(shader_.PhiPosition(phi, block)));
    }
  }

  // Returns whether the arm ends without a jump.
  bool VisitArm(NodeId parent, uint32_t arm) {
    const size_t outer_facts = learned_.size();
    if (shader_[parent].condition) Learn(ConditionOf(shader_, parent), arm == ir::kThen ? 1 : 0);
    for (const NodeId node : Children(shader_, parent, arm)) {
      if (shader_[node].kind == ir::NodeKind::kBlock) {
        VisitBlock(node);
        continue;
      }
      const bool first_falls = VisitArm(node, 0);
      if (shader_[node].kind == ir::NodeKind::kIf && VisitArm(node, ir::kElse) != first_falls) {
        Learn(ConditionOf(shader_, node), first_falls ? 1 : 0);
      }
    }
    for (; learned_.size() > outer_facts; learned_.pop_back()) known_[learned_.back()].reset();
    return !JumpOf(shader_, LastBlock(shader_, parent, arm));
  }

  PassContext& context_;
  ir::Shader& shader_;
  ir::IdMap<Value, std::optional<uint64_t>> known_;
  std::vector<Value> learned_;
  bool changed_ = false;
};

}  // namespace

bool PropagateConditions(PassContext& context) { return ConditionPropagator(context).Run(); }

}  // namespace shrike::passes
