// Boissinot, Darte, Rastello, Dupont de Dinechin and Guillon, "Revisiting Out-of-SSA Translation for Correctness, Code
// Quality, and Efficiency". Each phi is isolated by copies, and each copy is then coalesced unless the two webs
// interfere, which one walk over both in the order of the dominator tree decides.
//
// The copies are never built. A block that leads to phis has no other successor, so a phi's isolated web is live only
// on the edges into its block, and one member, the slot, stands for it at the block's start. Unlike in the paper, two
// names for one value interfere: opt_copy_prop removes those.
#include "compiler/passes/registers/phi_webs.h"

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "compiler/analysis/liveness.h"
#include "compiler/ir/walk.h"

namespace shrike::passes {
namespace {

// Joining takes time in proportion to the webs' sizes. Two that would be larger than this keep a copy between them.
constexpr size_t kMaxWebMembers = 256;

class WebFinder {
 public:
  WebFinder(const ir::Shader& shader, analysis::Analyses& analyses)
      : shader_(shader), dominance_(analyses.dominance()), liveness_(analyses.liveness()) {}

  PhiWebs Run() && {
    NumberDefinitions();
    // By predecessor: each phi, and what it takes from there.
    ir::IdMap<ir::NodeId, std::vector<std::pair<ir::Value, ir::Value>>> edges;
    for (const ir::NodeId block : dominance_.blocks()) {
      if (!dominance_.reachable(block)) continue;
      for (const ir::Value phi : Phis(shader_, block)) {
        Join({phi, true}, {phi});
        for (uint32_t i = 0; i < shader_[phi].num_srcs; ++i) {
          edges[shader_.src(phi, i).predecessor].emplace_back(phi, shader_.operand(phi, i));
        }
      }
    }
    // Backwards, so that a loop's back edges, which run most often, get their chance before its entry.
    for (const ir::NodeId block : std::views::reverse(dominance_.blocks())) {
      if (!dominance_.reachable(block)) continue;
      for (const auto [phi, source] : edges[block]) {
        if (shader_[source].op != ir::Op::kConst && shader_[source].op != ir::Op::kUndef) Join({phi, true}, {source});
      }
    }
    for (const std::vector<Member>& web : members_) {
      if (web.size() == 1 && !web[0].is_slot) webs_.of_value[web[0].value] = 0;
    }
    return std::move(webs_);
  }

 private:
  struct Member {
    ir::Value value;
    bool is_slot = false;
  };

  // Numbers the blocks and instructions in a preorder of the dominator tree. A slot has the number of its block.
  void NumberDefinitions() {
    ir::IdMap<ir::NodeId, std::vector<ir::NodeId>> children;
    for (const ir::NodeId block : dominance_.blocks()) {
      if (const ir::NodeId parent = dominance_.immediate_dominator(block)) children[parent].push_back(block);
    }
    uint32_t next = 0;
    for (std::vector pending = {FirstBlock(shader_, shader_[shader_.entry].body)}; !pending.empty();) {
      const ir::NodeId block = pending.back();
      pending.pop_back();
      block_numbers_[block] = next++;
      for (const ir::InstrId instr : Instrs(shader_, block)) numbers_[instr] = next++;
      pending.insert(pending.end(), children[block].begin(), children[block].end());
    }
  }

  ir::NodeId Block(Member member) const { return shader_[member.value].block; }
  uint32_t Number(Member member) const {
    return member.is_slot ? block_numbers_[Block(member)] : numbers_[member.value];
  }

  uint32_t& WebOf(Member member) {
    uint32_t& web = (member.is_slot ? webs_.of_slot : webs_.of_value)[member.value];
    if (web == 0) {
      web = members_.size();
      members_.push_back({member});
    }
    return web;
  }

  // `first` dominates `second`. The slots of a block are written at once, and so are its phis.
  bool Interfere(Member first, Member second) const {
    const bool at_start = shader_[second.value].op == ir::Op::kPhi;
    if (at_start && Block(first) == Block(second)) return first.is_slot == second.is_slot;
    if (first.is_slot) return false;
    return at_start ? liveness_.IsLiveIn(first.value, Block(second)) : liveness_.IsLiveAfter(first.value, second.value);
  }

  // A member that is live where another is defined is live at each definition between them in the tree, so it is
  // enough to try each member against the nearest one above it.
  void Join(Member a, Member b) {
    const uint32_t kept = WebOf(a);
    const uint32_t absorbed = WebOf(b);
    if (kept == absorbed || members_[kept].size() + members_[absorbed].size() > kMaxWebMembers) return;
    std::vector<Member> both(members_[kept].size() + members_[absorbed].size());
    std::merge(members_[kept].begin(), members_[kept].end(), members_[absorbed].begin(), members_[absorbed].end(),
               both.begin(), [&](Member x, Member y) { return Number(x) < Number(y); });
    std::vector<Member> above;
    for (const Member member : both) {
      while (!above.empty() && !dominance_.Dominates(Block(above.back()), Block(member))) above.pop_back();
      if (!above.empty() && WebOf(above.back()) != WebOf(member) && Interfere(above.back(), member)) return;
      above.push_back(member);
    }
    for (const Member member : std::exchange(members_[absorbed], {})) WebOf(member) = kept;
    members_[kept] = std::move(both);
  }

  const ir::Shader& shader_;
  const analysis::Dominance& dominance_;
  const analysis::Liveness& liveness_;
  ir::IdMap<ir::NodeId, uint32_t> block_numbers_;
  ir::IdMap<ir::Value, uint32_t> numbers_;
  // By web, each in the order of Number.
  std::vector<std::vector<Member>> members_ = {{}};
  PhiWebs webs_;
};

}  // namespace

PhiWebs FindPhiWebs(const ir::Shader& shader, analysis::Analyses& analyses) {
  return WebFinder(shader, analyses).Run();
}

}  // namespace shrike::passes
