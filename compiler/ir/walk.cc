#include "compiler/ir/walk.h"

namespace shrike::ir {
namespace {

void CollectNodes(const Shader& shader, NodeId parent, bool blocks, std::vector<NodeId>& found) {
  for (uint32_t arm = 0; arm < NumArms(shader[parent]); ++arm) {
    for (const NodeId child : Children(shader, parent, arm)) {
      if ((shader[child].kind == NodeKind::kBlock) == blocks) found.push_back(child);
      if (shader[child].kind != NodeKind::kBlock) CollectNodes(shader, child, blocks, found);
    }
  }
}

// The blocks under `parent`, but not in inner loops, that end with the given jump.
void CollectJumps(const Shader& shader, NodeId parent, Op op, std::vector<NodeId>& found) {
  for (uint32_t arm = 0; arm < NumArms(shader[parent]); ++arm) {
    for (const NodeId child : Children(shader, parent, arm)) {
      if (shader[child].kind == NodeKind::kIf) CollectJumps(shader, child, op, found);
    }
    const NodeId last = LastBlock(shader, parent, arm);
    if (const InstrId jump = JumpOf(shader, last); jump && shader[jump].op == op) found.push_back(last);
  }
}

// Each link of a large shader would be a wait for memory. Handles mostly rise, so later slots are fetched ahead.
void CollectInstrs(const Shader& shader, NodeId parent, bool conditions, std::vector<InstrId>& found) {
  constexpr uint32_t kLookAhead = 48;
  const uint32_t limit = shader.instr_limit();
  for (uint32_t arm = 0; arm < NumArms(shader[parent]); ++arm) {
    for (NodeId id = FirstBlock(shader, parent, arm); id; id = shader[id].next) {
      const Node& node = shader[id];
      for (InstrId instr = node.first_instr; instr; instr = shader[instr].next) {
        if (instr.index + kLookAhead < limit) __builtin_prefetch(&shader[InstrId{instr.index + kLookAhead}].next);
        found.push_back(instr);
      }
      if (conditions && node.condition) found.push_back(node.condition);
      if (node.kind != NodeKind::kBlock) CollectInstrs(shader, id, conditions, found);
    }
  }
}

std::vector<InstrId> InstrsOfShader(const Shader& shader, bool conditions) {
  std::vector<InstrId> instrs;
  instrs.reserve(shader.instr_limit());
  for (const FunctionId function : shader.functions.ids())
    CollectInstrs(shader, shader[function].body, conditions, instrs);
  return instrs;
}

}  // namespace

std::vector<NodeId> Blocks(const Shader& shader, NodeId parent) {
  std::vector<NodeId> blocks;
  blocks.reserve(32);
  CollectNodes(shader, parent, true, blocks);
  return blocks;
}

std::vector<NodeId> Constructs(const Shader& shader, NodeId parent) {
  std::vector<NodeId> constructs;
  CollectNodes(shader, parent, false, constructs);
  return constructs;
}

std::vector<InstrId> Phis(const Shader& shader, NodeId block) {
  std::vector<InstrId> phis;
  for (const InstrId instr : Instrs(shader, block)) {
    if (shader[instr].op != Op::kPhi) break;
    phis.push_back(instr);
  }
  return phis;
}

std::vector<InstrId> AllInstrs(const Shader& shader, NodeId parent) {
  std::vector<InstrId> instrs;
  CollectInstrs(shader, parent, /*conditions=*/false, instrs);
  return instrs;
}

std::vector<InstrId> AllInstrs(const Shader& shader) { return InstrsOfShader(shader, /*conditions=*/false); }

std::vector<InstrId> AllInstrsAndConditions(const Shader& shader) {
  return InstrsOfShader(shader, /*conditions=*/true);
}

NodeId EnclosingLoop(const Shader& shader, NodeId node) {
  do {
    node = shader[node].parent;
  } while (node && shader[node].kind != NodeKind::kLoop);
  return node;
}

NodeId EnclosingBody(const Shader& shader, NodeId node) {
  while (shader[node].parent) node = shader[node].parent;
  return node;
}

bool IsInside(const Shader& shader, NodeId node, NodeId ancestor) {
  while (node && node != ancestor) node = shader[node].parent;
  return static_cast<bool>(node);
}

InstrId JumpOf(const Shader& shader, NodeId block) {
  const InstrId last = shader[block].last_instr;
  return last && shader[last].kind() == OpKind::kJump ? last : InstrId{};
}

NodeId UseBlock(const Shader& shader, SrcId use) {
  const Instr& user = shader[shader[use].user];
  if (user.op == Op::kPhi) return shader[use].predecessor;
  return user.op == Op::kCondition ? shader[user.block].previous : user.block;
}

std::array<NodeId, 2> Successors(const Shader& shader, NodeId block) {
  if (const InstrId jump = JumpOf(shader, block)) {
    const NodeId loop = shader[jump].op == Op::kReturn ? NodeId{} : EnclosingLoop(shader, block);
    if (!loop) return {};
    return {shader[jump].op == Op::kBreak ? shader[loop].next : FirstBlock(shader, loop)};
  }
  const Node& node = shader[block];
  if (node.next) return {FirstBlock(shader, node.next, kThen), FirstBlock(shader, node.next, kElse)};
  const Node& parent = shader[node.parent];
  return {parent.kind == NodeKind::kLoop ? parent.arms[0].first : parent.next};
}

std::vector<NodeId> Predecessors(const Shader& shader, NodeId block) {
  std::vector<NodeId> found;
  const auto add_fall_through = [&](NodeId last) {
    if (!JumpOf(shader, last)) found.push_back(last);
  };
  const Node& node = shader[block];
  if (node.previous && shader[node.previous].kind == NodeKind::kLoop) {
    CollectJumps(shader, node.previous, Op::kBreak, found);
  } else if (node.previous) {
    for (const NodeList& arm : shader[node.previous].arms) add_fall_through(arm.last);
  } else if (const Node& parent = shader[node.parent]; parent.kind != NodeKind::kBody) {
    found.push_back(parent.previous);
    if (parent.kind == NodeKind::kLoop) {
      CollectJumps(shader, node.parent, Op::kContinue, found);
      add_fall_through(parent.arms[0].last);
    }
  }
  return found;
}

Cursor After(const Shader& shader, InstrId instr) {
  InstrId next = shader[instr].next;
  while (next && shader[next].op == Op::kPhi) next = shader[next].next;
  return {shader[instr].block, next};
}

Cursor StartOf(const Shader& shader, NodeId block) {
  InstrId first = shader[block].first_instr;
  while (first && (shader[first].op == Op::kPhi || shader[first].op == Op::kDeclReg)) first = shader[first].next;
  return {block, first};
}

Cursor BeforeUse(const Shader& shader, SrcId use) {
  const InstrId user = shader[use].user;
  if (shader[user].op == Op::kPhi || shader[user].op == Op::kCondition) return EndOf(shader, UseBlock(shader, use));
  return Before(shader, user);
}

}  // namespace shrike::ir
