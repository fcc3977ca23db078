// Turns loops that never repeat, as switches and lowered returns make them, into plain ifs. Three edits, each right on
// its own, bring the breaks together at the end of the body:
//
//   sink    if { A break } else { B } C       becomes   if { A break } else { B C }
//   spread  if { A } else { B } break         becomes   if { A break } else { B break }     if A or B holds a break
//   merge   if { A break } else { B break }   becomes   if { A } else { B } break           if neither does
//
// A loop whose only break ends its body is replaced by that body. One that would need code duplicated stays a loop.
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/control_flow.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/tree.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/control_flow/unreachable.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::kElse;
using ir::kThen;
using ir::NodeId;
using ir::NodeKind;
using ir::Op;
using ir::Value;

// Sinking nests code one level deeper each time. It stops here.
constexpr uint32_t kMaxDepth = 48;

class Unwrapper {
 public:
  Unwrapper(ir::Shader& shader, NodeId loop)
      : shader_(shader), loop_(loop), exit_phis_(Phis(shader, shader[loop].next)) {}

  bool Run() {
    if (!GatherBreaks(loop_, 0)) return changed_;
    const NodeId last = LastBlock(shader_, loop_);
    for (const InstrId phi : Phis(shader_, FirstBlock(shader_, loop_))) {
      shader_.Replace(phi, shader_.PhiValue(phi, shader_[loop_].previous));
    }
    for (const InstrId phi : exit_phis_) shader_.Replace(phi, shader_.PhiValue(phi, last));
    MoveRange(shader_, {StartOf(shader_, FirstBlock(shader_, loop_)), EndOf(shader_, last)},
              {shader_[loop_].previous, {}});
    EraseRange(shader_, ConstructRange(shader_, loop_));
    return true;
  }

 private:
  bool EndsWithBreak(NodeId block) const {
    const InstrId jump = JumpOf(shader_, block);
    return jump && shader_[jump].op == Op::kBreak;
  }

  // Works on an arm that does not fall through. Returns whether it now ends with a break, and holds no other.
  bool GatherBreaks(NodeId parent, uint32_t arm) {
    NodeId node = FirstBlock(shader_, parent, arm);
    while (node && !(shader_[node].kind == NodeKind::kIf && HasJump(shader_, node, Op::kBreak))) {
      node = shader_[node].next;
    }
    if (!node) return EndsWithBreak(LastBlock(shader_, parent, arm));

    const bool then_falls = FallsThrough(shader_, node, kThen);
    const bool else_falls = FallsThrough(shader_, node, kElse);
    if (then_falls && else_falls && !Spread(node)) return false;
    if (then_falls != else_falls && !Sink(node, then_falls ? kThen : kElse)) return false;
    if (!GatherBreaks(node, kThen) || !GatherBreaks(node, kElse)) return false;
    Merge(node);
    return true;
  }

  bool Sink(NodeId if_node, uint32_t arm) {
    uint32_t height = 0;
    for (NodeId node = shader_[if_node].next; node; node = shader_[node].next) {
      if (shader_[node].kind != NodeKind::kBlock) height = std::max(height, Height(shader_, node) + 1);
    }
    if (Depth(shader_, if_node) + height >= kMaxDepth) return false;
    const NodeId after = shader_[if_node].next;
    const NodeId last = LastBlock(shader_, if_node, arm);
    for (const InstrId phi : Phis(shader_, after)) shader_.Replace(phi, shader_.PhiValue(phi, last));
    MoveRange(shader_, RestOfList(shader_, StartOf(shader_, after)), {last, {}});
    return changed_ = true;
  }

  bool Spread(NodeId if_node) {
    const NodeId after = shader_[if_node].next;
    if (!EndsWithBreak(after) || StartOf(shader_, after).before != JumpOf(shader_, after)) return false;
    const std::vector<Value> results = ExitValues(after);
    for (const uint32_t arm : {kThen, kElse}) {
      const NodeId last = LastBlock(shader_, if_node, arm);
      std::vector<Value> values = results;
      for (Value& value : values) {
        if (shader_[value].block == after) value = shader_.PhiValue(value, last);
      }
      AddBreak(last, values);
    }
    EraseJump(shader_, JumpOf(shader_, after));
    for (const InstrId phi : Phis(shader_, after))
      shader_.Replace(phi, InsertUndef(shader_, after, shader_.shape(phi)));
    return changed_ = true;
  }

  void Merge(NodeId if_node) {
    const NodeId then_last = LastBlock(shader_, if_node, kThen);
    const NodeId else_last = LastBlock(shader_, if_node, kElse);
    std::vector<Value> values = ExitValues(then_last);
    const std::vector<Value> else_values = ExitValues(else_last);
    EraseJump(shader_, JumpOf(shader_, then_last));
    EraseJump(shader_, JumpOf(shader_, else_last));
    ir::Builder builder(shader_, {});
    for (size_t i = 0; i < values.size(); ++i) values[i] = builder.IfPhi(if_node, values[i], else_values[i]);
    AddBreak(shader_[if_node].next, values);
    changed_ = true;
  }

  // What a block that ends with a break gives the phis after the loop.
  std::vector<Value> ExitValues(NodeId block) const {
    std::vector<Value> values;
    values.reserve(exit_phis_.size());
    for (const InstrId phi : exit_phis_) values.push_back(shader_.PhiValue(phi, block));
    return values;
  }

  void AddBreak(NodeId block, const std::vector<Value>& values) {
    InsertJump(shader_, {block, {}}, Op::kBreak);
    for (size_t i = 0; i < values.size(); ++i) {
      shader_.SetSrc(exit_phis_[i], shader_.PhiPosition(exit_phis_[i], block), values[i]);
    }
  }

  ir::Shader& shader_;
  NodeId loop_;
  std::vector<InstrId> exit_phis_;
  bool changed_ = false;
};

}  // namespace

bool OptTrivialLoops(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = EraseUnreachableCode(shader);
  for (const NodeId loop : ConstructsInsideOut(shader)) {
    if (shader[loop].kind != NodeKind::kLoop || FallsThrough(shader, loop, 0)) continue;
    if (!HasJump(shader, loop, Op::kContinue)) changed |= Unwrapper(shader, loop).Run();
  }
  return changed;
}

}  // namespace shrike::passes
