// Dominance is worked out here on its own, so that a fault in the analysis that the passes use cannot hide itself.
#include <utility>
#include <vector>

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

void CheckPlace(const ir::Shader& shader, InstrId id, const ir::Instr& instr, ErrorList& errors) {
  if (instr.op == Op::kPhi) {
    errors.Require(!instr.previous || shader[instr.previous].op == Op::kPhi, id, "phis must come first in their block");
    errors.Require(MayHavePhis(shader, instr.block), id,
                   "a phi stands only after an if or a loop, or at a loop's head");
  } else {
    errors.Require(!instr.next && !shader[instr.block].next, id, "a jump must end the last block of its list");
    errors.Require(instr.op == Op::kReturn || EnclosingLoop(shader, instr.block), id,
                   "this jump needs a loop around it");
  }
}

// Blocks go by their index in the outline. Only a back edge leads to one that is not later, and it changes no
// dominator.
class FlowGraph {
 public:
  FlowGraph(const ir::Shader& shader, const Outline& outline) : outline_(outline), blocks_(outline.blocks.size()) {
    edges_.reserve(2 * blocks_.size());
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      if (index == 0 || outline.blocks[index].function != outline.blocks[index - 1].function) {
        blocks_[index].dominator = index;
      }
      FindDominator(index);
      const auto [first, second] = Successors(shader, outline.blocks[index].id);
      blocks_[index].successor = outline.Find(first);
      if (first) AddEdge(index, outline.Find(first));
      if (second) AddEdge(index, outline.Find(second));
    }
    NumberTrees();
  }

  bool Dominates(uint32_t a, uint32_t b) const {
    if (!reachable(b)) return a <= b && outline_.blocks[a].function == outline_.blocks[b].function;
    return blocks_[b].preorder - blocks_[a].preorder < blocks_[a].subtree;
  }

  // No phi stands in an else-arm's first block, which is the only second successor.
  bool NamesEachPredecessor(const ir::Shader& shader, const Outline::Instr& phi) {
    for (uint32_t i = 0; i < phi.node->num_srcs; ++i) {
      const uint32_t named = outline_.Find(shader[phi.node->src_id(i)].predecessor);
      if (named == Outline::kAbsent || blocks_[named].successor != phi.block) return false;
      if (std::exchange(blocks_[named].named_by, phi.id) == phi.id) return false;
    }
    return phi.node->num_srcs == blocks_[phi.block].predecessors;
  }

 private:
  struct Block {
    uint32_t successor = Outline::kAbsent;
    uint32_t predecessors = 0;
    // The forward edges from reachable blocks, as a list through `edges_` that starts with the latest.
    uint32_t last_edge = Outline::kAbsent;
    // Itself for a function's first block, and absent for one that nothing reaches.
    uint32_t dominator = Outline::kAbsent;
    // It dominates the blocks numbered from `preorder`, `subtree` of them.
    uint32_t preorder = 0;
    uint32_t subtree = 0;
    uint32_t next_child = 0;
    InstrId named_by;
  };

  struct Edge {
    uint32_t from = 0;
    uint32_t earlier_edge = 0;
  };

  bool reachable(uint32_t block) const { return blocks_[block].dominator != Outline::kAbsent; }

  void AddEdge(uint32_t from, uint32_t to) {
    ++blocks_[to].predecessors;
    if (to <= from || !reachable(from)) return;
    edges_.push_back({from, blocks_[to].last_edge});
    blocks_[to].last_edge = edges_.size() - 1;
  }

  void FindDominator(uint32_t block) {
    uint32_t& dominator = blocks_[block].dominator;
    for (uint32_t edge = blocks_[block].last_edge; edge != Outline::kAbsent; edge = edges_[edge].earlier_edge) {
      uint32_t other = edges_[edge].from;
      if (dominator == Outline::kAbsent) dominator = other;
      while (dominator != other) {
        uint32_t& later = dominator > other ? dominator : other;
        later = blocks_[later].dominator;
      }
    }
  }

  void NumberTrees() {
    for (uint32_t index = blocks_.size(); index-- > 0;) {
      Block& block = blocks_[index];
      if (!reachable(index)) continue;
      ++block.subtree;
      if (block.dominator != index) blocks_[block.dominator].subtree += block.subtree;
    }
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      Block& block = blocks_[index];
      if (!reachable(index)) continue;
      uint32_t& next = blocks_[block.dominator].next_child;
      block.preorder = block.dominator == index ? index : std::exchange(next, next + block.subtree);
      block.next_child = block.preorder + 1;
    }
  }

  const Outline& outline_;
  std::vector<Block> blocks_;
  std::vector<Edge> edges_;
};

}  // namespace

void CheckFlow(const ir::Shader& shader, const Outline& outline, ErrorList& errors) {
  std::vector<const Outline::Instr*> phis;
  phis.reserve(outline.instrs.size());
  for (const Outline::Instr& instr : outline.instrs) {
    const ir::OpKind kind = instr.node->kind();
    if (kind != ir::OpKind::kPhi && kind != ir::OpKind::kJump) continue;
    CheckPlace(shader, instr.id, *instr.node, errors);
    if (kind == ir::OpKind::kPhi) phis.push_back(&instr);
  }
  if (!errors.empty()) return;

  FlowGraph graph(shader, outline);
  for (const Outline::Instr* phi : phis) {
    errors.Require(graph.NamesEachPredecessor(shader, *phi), phi->id,
                   "a phi must have one source for each predecessor");
  }
  if (!errors.empty()) return;

  for (const auto& [user, position, src] : outline.srcs) {
    if (!src->value) continue;
    const Outline::Instr& use = outline.instrs[user];
    const uint32_t definition = outline.Find(src->value);
    const bool is_phi = use.node->op == Op::kPhi;
    const uint32_t block = is_phi ? outline.Find(src->predecessor) : use.block;
    errors.Require((is_phi || definition < user) && graph.Dominates(outline.instrs[definition].block, block),
                   {use.id, position}, "the definition must dominate this use");
  }
}

}  // namespace shrike::validate
