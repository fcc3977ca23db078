#include "compiler/analysis/loops.h"

#include <algorithm>

#include "compiler/analysis/trip_count.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

using ir::NodeId;

Loop DescribeLoop(const ir::Shader& shader, const Dominance& dominance, NodeId node) {
  const NodeId head = FirstBlock(shader, node);
  std::vector<NodeId> latches;
  for (const NodeId block : dominance.predecessors(head)) {
    if (block != shader[node].previous && dominance.reachable(block)) latches.push_back(block);
  }
  TripCounter counter(shader, node, latches);
  Loop loop{.node = node, .inductions = counter.inductions()};

  for (const NodeId child : Children(shader, node)) {
    if (shader[child].kind != ir::NodeKind::kIf) continue;
    for (const uint32_t arm : {ir::kThen, ir::kElse}) {
      const NodeId last = LastBlock(shader, child, arm);
      const ir::InstrId jump = JumpOf(shader, last);
      if (!jump || shader[jump].op != ir::Op::kBreak || !dominance.reachable(last)) continue;
      // Latches are in program order, so the first says whether any comes before the break.
      if (!latches.empty() && dominance.index(latches.front()) < dominance.index(last)) continue;
      const LoopExit& exit = loop.exits.emplace_back(counter.Count(child, arm));
      if (exit.iteration && (!loop.limit || exit.iteration < loop.limit->iteration)) loop.limit = exit;
    }
  }
  const auto breaks = std::ranges::count_if(dominance.predecessors(shader[node].next),
                                            [&](NodeId block) { return dominance.reachable(block); });
  loop.exact = loop.limit && breaks == std::ranges::count(loop.exits, true, &LoopExit::exact);
  return loop;
}

}  // namespace

Loops::Loops(const ir::Shader& shader, const Dominance& dominance) {
  for (const NodeId block : dominance.blocks()) {
    const NodeId next = shader[block].next;
    if (next && shader[next].kind == ir::NodeKind::kLoop && dominance.reachable(block)) {
      loops_.push_back(DescribeLoop(shader, dominance, next));
    }
  }
}

}  // namespace shrike::analysis
