// Click, "Global Code Motion / Global Value Numbering". An instruction may go anywhere on the path in the dominator
// tree from its last source down to its uses; it goes to the least deeply nested loop there, and as late as possible.
// Unlike the paper, it keeps its place within a block that it does not leave, loads from read-only memory only sink,
// and constants are not hoisted for their own sake, since they would hold a register throughout the loop.
#include <unordered_set>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/control_flow/control_flow.h"
#include "compiler/passes/values/expression.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;

class CodeMover {
 public:
  explicit CodeMover(PassContext& context)
      : context_(context), shader_(context.shader), dominance_(context.analyses.dominance()) {}

  // Equal instructions become one, in the block that dominates them all.
  bool NumberValues() {
    const ExpressionTraits traits(shader_);
    bool changed = false;
    for (const ir::FunctionId function : shader_.functions.ids()) {
      std::unordered_set<Expression, ExpressionTraits, ExpressionTraits> table(0, traits, traits);
      for (const InstrId id : AllInstrs(shader_, shader_[function].body)) {
        if (!IsSpeculatable(shader_, id) || !dominance_.reachable(shader_[id].block)) continue;
        const InstrId kept = table.insert({id}).first->id;
        if (kept == id || !context_.MayRewrite("gcm_merge")) continue;
        const NodeId block = RaiseAbove(shader_[kept].block, shader_[id].block);
        if (block != shader_[kept].block) shader_.Place(kept, EndOf(shader_, block));
        MergeInto(shader_, id, kept);
        changed = true;
      }
    }
    return changed;
  }

  bool Schedule(bool hoist) {
    MeasureLoops();
    const std::vector<InstrId> instrs = AllInstrs(shader_);
    for (const InstrId id : instrs) earliest_[id] = hoist && CanHoist(id) ? Earliest(id) : shader_[id].block;
    bool changed = false;
    // Users first. What sinks goes to the start of its block, and so before the users that sank there.
    for (size_t i = instrs.size(); i-- > 0;) {
      const InstrId id = instrs[i];
      const NodeId home = shader_[id].block;
      if (!CanMove(id)) continue;
      const NodeId block = Choose(id);
      changed |= block != home;
      if (dominance_.index(block) > dominance_.index(home)) shader_.Place(id, StartOf(shader_, block));
      if (dominance_.index(block) < dominance_.index(home)) hoisted_to_[id] = block;
    }
    // Sources first.
    for (const InstrId id : instrs) {
      if (const NodeId block = hoisted_to_.Get(id)) shader_.Place(id, EndOf(shader_, block));
    }
    return changed;
  }

 private:
  struct Nesting {
    uint32_t depth = 0;
    // The nearest dominator that lies in fewer loops.
    NodeId outer;
  };

  // The nearest dominator of `block` that dominates `other` too.
  NodeId RaiseAbove(NodeId block, NodeId other) const {
    while (!dominance_.Dominates(block, other)) block = dominance_.immediate_dominator(block);
    return block;
  }

  void MeasureLoops() {
    for (const NodeId block : dominance_.blocks()) {
      const NodeId loop = EnclosingLoop(shader_, block);
      const uint32_t depth = loop ? nesting_.Get(shader_[loop].previous).depth + 1 : 0;
      NodeId outer = dominance_.immediate_dominator(block);
      while (outer && nesting_.Get(outer).depth >= depth) outer = nesting_.Get(outer).outer;
      nesting_[block] = {depth, outer};
    }
  }

  bool CanMove(InstrId id) const {
    if (!IsReorderable(shader_, id) || shader_[id].info().is(ir::op_property::kConvergent)) return false;
    for (const ir::SrcId use : Uses(shader_, id)) {
      if (!dominance_.reachable(UseBlock(shader_, use))) return false;
    }
    return shader_.has_uses(id);
  }

  bool CanHoist(InstrId id) const { return IsSpeculatable(shader_, id) && CanMove(id); }

  NodeId Earliest(InstrId id) const {
    NodeId block = FirstBlock(shader_, EnclosingBody(shader_, shader_[id].block));
    for (uint32_t i = 0; i < shader_[id].num_srcs; ++i) {
      const ir::Value source = shader_.operand(id, i);
      if (source && dominance_.index(earliest_[source]) > dominance_.index(block)) block = earliest_[source];
    }
    return block;
  }

  NodeId Latest(InstrId id) const {
    const auto block_of = [&](ir::SrcId use) {
      const NodeId hoisted = hoisted_to_[shader_[use].user];
      return hoisted ? hoisted : UseBlock(shader_, use);
    };
    // From the first use, the climb is short.
    NodeId block = block_of(shader_[id].first_use);
    for (const ir::SrcId use : Uses(shader_, id)) {
      if (dominance_.index(block_of(use)) < dominance_.index(block)) block = block_of(use);
    }
    for (const ir::SrcId use : Uses(shader_, id)) block = RaiseAbove(block, block_of(use));
    return block;
  }

  NodeId Choose(InstrId id) const {
    NodeId block = Latest(id);
    if (shader_[id].op == Op::kConst || shader_[id].op == Op::kUndef) return block;
    const uint32_t earliest = dominance_.index(earliest_[id]);
    while (nesting_[block].outer && dominance_.index(nesting_[block].outer) >= earliest) block = nesting_[block].outer;
    return block;
  }

  PassContext& context_;
  ir::Shader& shader_;
  const analysis::Dominance& dominance_;
  ir::IdMap<NodeId, Nesting> nesting_;
  ir::IdMap<InstrId, NodeId> earliest_;
  ir::IdMap<InstrId, NodeId> hoisted_to_;
};

}  // namespace

bool OptGcm(PassContext& context) {
  CodeMover mover(context);
  const bool merged = context.options[1] != 0 && mover.NumberValues();
  return mover.Schedule(context.options[0] != 0) || merged;
}

}  // namespace shrike::passes
