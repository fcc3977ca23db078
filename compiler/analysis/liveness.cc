// No sets are stored, as in Boissinot and others, "Fast Liveness Checking for SSA-Form Programs". In a tree of control
// flow, the code that can follow a place is one interval of positions for each construct around it, so a question is a
// few binary searches among the value's uses.
#include "compiler/analysis/liveness.h"

#include <algorithm>

#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

constexpr uint8_t kReachable = 1;
constexpr uint8_t kFallsOut = 2;
constexpr uint8_t kBreaksOut = 4;
constexpr uint8_t kContinuesOut = 8;

uint8_t WayOutOf(const ir::Shader& shader, ir::NodeId last_block) {
  const ir::InstrId jump = JumpOf(shader, last_block);
  if (!jump) return kFallsOut;
  return shader[jump].op == ir::Op::kBreak ? kBreaksOut : shader[jump].op == ir::Op::kContinue ? kContinuesOut : 0;
}

}  // namespace

using ir::NodeId;
using ir::Value;

Liveness::Liveness(const ir::Shader& shader, const Dominance& dominance) : shader_(shader), indexing_(shader) {
  for (const ir::FunctionId function : shader.functions.ids()) FindWaysOut(shader[function].body, 0, dominance);
  for (const Value value : indexing_.values()) {
    Lifetime& lifetime = lifetimes_[value];
    const bool is_phi = shader[value].op == ir::Op::kPhi;
    lifetime.definition = is_phi ? indexing_.begin(shader[value].block) : indexing_.position(value);
    for (const ir::SrcId use : Uses(shader, value)) {
      if (!dominance.reachable(UseBlock(shader, use))) continue;
      const ir::Src& src = shader[use];
      const bool by_phi = shader[src.user].op == ir::Op::kPhi;
      lifetime.uses.push_back(by_phi ? indexing_.end(src.predecessor) : indexing_.position(src.user));
    }
    std::ranges::sort(lifetime.uses);
  }
}

uint8_t Liveness::FindWaysOut(NodeId parent, uint32_t arm, const Dominance& dominance) {
  NodeId block = LastBlock(shader_, parent, arm);
  for (uint8_t ways = WayOutOf(shader_, block);;) {
    ways_out_[block] = dominance.reachable(block) ? ways | kReachable : 0;
    const NodeId construct = shader_[block].previous;
    if (!construct) return ways;
    uint8_t inner = FindWaysOut(construct, 0, dominance);
    if (shader_[construct].kind == ir::NodeKind::kLoop) {
      inner = (inner & kBreaksOut) != 0 ? kFallsOut : 0;
    } else {
      inner |= FindWaysOut(construct, ir::kElse, dominance);
    }
    ways = (inner & ~kFallsOut) | ((inner & kFallsOut) != 0 ? ways : 0);
    block = shader_[construct].previous;
  }
}

bool Liveness::IsUsedFrom(Value value, NodeId block, uint32_t position) const {
  const Lifetime& lifetime = lifetimes_[value];
  if (lifetime.definition >= position || ways_out_[block] == 0) return false;
  const auto is_used_in = [&](uint32_t first, NodeId last) {
    const auto use = std::ranges::lower_bound(lifetime.uses, first);
    return use != lifetime.uses.end() && *use <= indexing_.end(last);
  };
  uint8_t ways = kFallsOut;
  for (NodeId node = block; node; node = shader_[shader_[node].parent].next) {
    const NodeId parent = shader_[node].parent;
    if ((ways & kFallsOut) != 0) {
      if (is_used_in(std::max(position, indexing_.begin(node)), LastBlock(shader_, parent, shader_[node].arm))) {
        return true;
      }
      ways = (ways & ~kFallsOut) | ways_out_[node];
    }
    if (shader_[parent].kind != ir::NodeKind::kLoop) continue;
    // In a loop that defines the value, the next iteration has a new one.
    if ((ways & (kFallsOut | kContinuesOut)) != 0 && lifetime.definition < indexing_.begin(parent)) {
      if (is_used_in(indexing_.begin(parent), parent)) return true;
      ways |= ways_out_[FirstBlock(shader_, parent)];
    }
    ways = (ways & kBreaksOut) != 0 ? kFallsOut : 0;
  }
  return false;
}

bool Liveness::IsLiveIn(Value value, NodeId block) const { return IsUsedFrom(value, block, indexing_.begin(block)); }

bool Liveness::IsLiveOut(Value value, NodeId block) const { return IsUsedFrom(value, block, indexing_.end(block)); }

bool Liveness::IsLiveAfter(Value value, ir::InstrId instr) const {
  return IsUsedFrom(value, shader_[instr].block, indexing_.position(instr) + 1);
}

bool Liveness::operator==(const Liveness& other) const {
  if (indexing_ != other.indexing_) return false;
  for (NodeId node{0}; node.index < shader_.node_limit(); ++node.index) {
    if (ways_out_[node] != other.ways_out_[node]) return false;
  }
  return std::ranges::all_of(indexing_.values(), [&](Value v) { return lifetimes_[v] == other.lifetimes_[v]; });
}

}  // namespace shrike::analysis
