// Edges are implied by the tree, so an edit only has to mend the phis that name a block as their predecessor. Every
// edit is made of splitting a block, merging two, and cutting or adding the edges of jumps.
#include "compiler/ir/control_flow.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/walk.h"
#include "runtime/base/error.h"

namespace shrike::ir {
namespace {

// Only the first successor can have phis: the second is an else-arm.
std::vector<InstrId> SuccessorPhis(const Shader& shader, NodeId block) {
  const NodeId successor = Successors(shader, block)[0];
  return successor ? Phis(shader, successor) : std::vector<InstrId>{};
}

void DropEdge(Shader& shader, NodeId block) {
  for (const InstrId phi : SuccessorPhis(shader, block)) shader.RemovePhiSrc(phi, block);
}

void AddEdge(Shader& shader, NodeId block, const Fragment::Exit& known = {}) {
  for (const InstrId phi : SuccessorPhis(shader, block)) {
    const auto found = std::ranges::find(known.phi_values, phi, &std::pair<InstrId, Value>::first);
    const bool kept = found != known.phi_values.end() && shader.alive(found->second);
    shader.AddPhiSrc(phi, block, kept ? found->second : InsertUndef(shader, block, shader.shape(phi)));
  }
}

void RenamePredecessor(Shader& shader, const std::vector<InstrId>& phis, NodeId from, NodeId to) {
  for (const InstrId phi : phis) {
    for (uint32_t i = 0; i < shader[phi].num_srcs; ++i) {
      NodeId& predecessor = shader[shader[phi].src_id(i)].predecessor;
      if (predecessor == from) predecessor = to;
    }
  }
}

void Join(Shader& shader, NodeId parent, uint32_t arm, NodeId first, NodeId second) {
  NodeList& list = shader[parent].arms[arm];
  (first ? shader[first].next : list.first) = second;
  (second ? shader[second].previous : list.last) = first;
}

void LinkAfter(Shader& shader, NodeId anchor, NodeId node) {
  const Node place = shader[anchor];
  shader[node].parent = place.parent;
  shader[node].arm = place.arm;
  Join(shader, place.parent, place.arm, anchor, node);
  Join(shader, place.parent, place.arm, node, place.next);
}

void UnlinkNode(Shader& shader, NodeId id) {
  const Node& node = shader[id];
  Join(shader, node.parent, node.arm, node.previous, node.next);
}

NodeId CreateConstruct(Shader& shader, NodeKind kind) {
  const NodeId construct = shader.CreateNode(kind);
  for (uint32_t arm = 0; arm < NumArms(shader[construct]); ++arm) {
    const NodeId block = shader.CreateNode(NodeKind::kBlock);
    shader[block].parent = construct;
    shader[block].arm = arm;
    shader[construct].arms[arm] = {block, block};
  }
  return construct;
}

// Moves the instructions from `first` to the end of its block. Declarations of registers stay, so that no edit takes
// one out of the entry point's first block.
void MoveTail(Shader& shader, InstrId first, Cursor destination) {
  for (const InstrId instr : LinkedRange<Instr, &Instr::next>(shader, first)) {
    if (shader[instr].op != Op::kDeclReg) shader.Place(instr, destination);
  }
}

// Moves the instructions from `cursor` on, and the outgoing edge, to a new block right after the cursor's.
NodeId Split(Shader& shader, Cursor cursor) {
  const NodeId head = BlockOf(shader, cursor);
  SHRIKE_CHECK(cursor.before ? shader[cursor.before].op != Op::kPhi : !JumpOf(shader, head));
  const NodeId tail = shader.CreateNode(NodeKind::kBlock);
  RenamePredecessor(shader, SuccessorPhis(shader, head), head, tail);
  LinkAfter(shader, head, tail);
  MoveTail(shader, cursor.before, {tail, {}});
  return tail;
}

// The inverse of Split.
void MergeWithNext(Shader& shader, NodeId head) {
  const NodeId tail = shader[head].next;
  RenamePredecessor(shader, SuccessorPhis(shader, tail), tail, head);
  for (const InstrId instr : Instrs(shader, tail)) shader.Place(instr, {head, {}});
  UnlinkNode(shader, tail);
  shader.EraseNode(tail);
}

NodeId InsertConstruct(Shader& shader, Cursor cursor, NodeKind kind) {
  const NodeId head = BlockOf(shader, cursor);
  Split(shader, cursor);
  const NodeId construct = CreateConstruct(shader, kind);
  LinkAfter(shader, head, construct);
  return construct;
}

// Cuts the edges of the breaks and continues in `node` that lead out of it.
void CutExits(Shader& shader, NodeId node, std::vector<Fragment::Exit>& exits) {
  if (shader[node].kind == NodeKind::kIf) {
    for (const uint32_t arm : {kThen, kElse}) {
      for (const NodeId child : Children(shader, node, arm)) CutExits(shader, child, exits);
    }
  } else if (const InstrId jump = JumpOf(shader, node); jump && shader[jump].op != Op::kReturn) {
    exits.push_back(DescribeExit(shader, jump));
    DropEdge(shader, node);
  }
}

// Takes a range out of its function. A mark, if given, is a place outside the range that is kept valid.
Fragment Extract(Shader& shader, Range range, Cursor* mark = nullptr) {
  Fragment fragment = CreateFragment(shader);
  const NodeId head = BlockOf(shader, range.begin);
  const NodeId last = BlockOf(shader, range.end);
  SHRIKE_CHECK(shader[head].parent == shader[last].parent && shader[head].arm == shader[last].arm);
  if (head == last && range.begin.before == range.end.before) return fragment;

  // A final jump travels apart from its block, which stays behind and falls through.
  const InstrId jump = range.end.before ? InstrId{} : JumpOf(shader, last);
  if (jump) {
    CutExits(shader, last, fragment.exits);
    shader.Place(jump, {FirstBlock(shader, fragment.body), {}});
    if (range.begin.before == jump) range.begin = {head, {}};
    AddEdge(shader, last);
  }
  const NodeId tail = Split(shader, range.end);
  // Split has just moved `range.end.before` away, so `head` has a block after it and is split by hand.
  const NodeId first = FirstBlock(shader, fragment.body);
  MoveTail(shader, range.begin.before, {first, jump});
  if (head != last) RenamePredecessor(shader, SuccessorPhis(shader, head), head, first);
  for (NodeId node = shader[head].next; node != tail; node = shader[node].next) CutExits(shader, node, fragment.exits);
  for (NodeId node = shader[head].next; node != tail; node = shader[head].next) {
    UnlinkNode(shader, node);
    LinkAfter(shader, LastBlock(shader, fragment.body), node);
  }
  if (jump) shader.Place(jump, {LastBlock(shader, fragment.body), {}});
  MergeWithNext(shader, head);
  if (mark != nullptr && !mark->before && mark->block == last) mark->block = head;
  return fragment;
}

// Erases an instruction whose remaining users can never run.
void EraseWithUses(Shader& shader, InstrId instr, NodeId body) {
  if (shader.shape(instr) == kPointer) {
    while (shader.has_uses(instr)) EraseWithUses(shader, shader[shader[instr].first_use].user, body);
  } else if (shader.has_uses(instr)) {
    shader.ReplaceUses(instr, InsertUndef(shader, body, shader.shape(instr)));
  }
  shader.Erase(instr);
}

// Erases the tree under `root`. The undefs that replace its values go to `body`.
void Destroy(Shader& shader, NodeId root, NodeId body) {
  std::vector<InstrId> instrs = AllInstrs(shader, root);
  const std::vector<NodeId> blocks = Blocks(shader, root);
  const std::vector<NodeId> constructs = Constructs(shader, root);
  for (const NodeId construct : constructs) {
    if (shader[construct].condition) shader.Erase(shader[construct].condition);
  }
  for (const InstrId instr : instrs) {
    for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) shader.SetValue(shader[instr].src_id(i), {});
  }
  for (const InstrId instr : instrs) EraseWithUses(shader, instr, body);
  for (const NodeId block : blocks) shader.EraseNode(block);
  for (const NodeId construct : constructs) shader.EraseNode(construct);
  shader.EraseNode(root);
}

}  // namespace

FunctionId AddFunction(Shader& shader, std::string name, std::vector<Param> params) {
  const NodeId body = CreateConstruct(shader, NodeKind::kBody);
  return shader[body].function = shader.functions.Add({std::move(name), std::move(params), body});
}

void EraseFunction(Shader& shader, FunctionId function) {
  Destroy(shader, shader[function].body, {});
  for (const VarId var : shader.variables.ids()) {
    if (shader[var].function == function) shader.variables.Erase(var);
  }
  shader.functions.Erase(function);
}

NodeId InsertIf(Shader& shader, Cursor cursor, Value condition) {
  const NodeId if_node = InsertConstruct(shader, cursor, NodeKind::kIf);
  const InstrId holder = shader.Create(Op::kCondition, kNoResult, 1);
  shader.SetSrc(holder, 0, condition);
  shader[holder].block = if_node;
  shader[if_node].condition = holder;
  return if_node;
}

NodeId InsertLoop(Shader& shader, Cursor cursor) { return InsertConstruct(shader, cursor, NodeKind::kLoop); }

InstrId InsertJump(Shader& shader, Cursor cursor, Op op) {
  const NodeId block = BlockOf(shader, cursor);
  SHRIKE_CHECK(cursor.before || !JumpOf(shader, block), "a jump after a jump");
  if (cursor.before || shader[block].next) EraseRange(shader, RestOfList(shader, cursor));
  DropEdge(shader, block);
  const InstrId jump = shader.Create(op, kNoResult, 0);
  shader.Place(jump, {block, {}});
  AddEdge(shader, block);
  return jump;
}

void EraseJump(Shader& shader, InstrId jump) {
  const NodeId block = shader[jump].block;
  DropEdge(shader, block);
  shader.Erase(jump);
  AddEdge(shader, block);
}

Range ArmRange(const Shader& shader, NodeId parent, uint32_t arm) {
  const NodeId first = FirstBlock(shader, parent, arm);
  // A body starts with no phis, and its declarations are part of it.
  const bool is_body = shader[parent].kind == NodeKind::kBody;
  return {is_body ? Cursor{first, shader[first].first_instr} : StartOf(shader, first),
          {LastBlock(shader, parent, arm), {}}};
}

Range ConstructRange(const Shader& shader, NodeId construct) {
  return {{shader[construct].previous, {}}, StartOf(shader, shader[construct].next)};
}

Range RestOfList(const Shader& shader, Cursor cursor) {
  const Node& block = shader[BlockOf(shader, cursor)];
  return {cursor, {LastBlock(shader, block.parent, block.arm), {}}};
}

void EraseRange(Shader& shader, Range range) {
  const NodeId body = EnclosingBody(shader, BlockOf(shader, range.begin));
  Destroy(shader, Extract(shader, range).body, body);
}

Cursor MoveRange(Shader& shader, Range range, Cursor destination) {
  const Fragment fragment = Extract(shader, range, &destination);
  return InsertFragment(shader, fragment, destination);
}

void InlineArm(Shader& shader, NodeId if_node, uint32_t arm) {
  const NodeId last = LastBlock(shader, if_node, arm);
  if (!JumpOf(shader, last)) {
    for (const InstrId phi : Phis(shader, shader[if_node].next)) shader.Replace(phi, shader.PhiValue(phi, last));
  }
  MoveRange(shader, ArmRange(shader, if_node, arm), {shader[if_node].previous, {}});
  if (shader.alive(if_node)) EraseRange(shader, ConstructRange(shader, if_node));
}

void SwapArms(Shader& shader, NodeId if_node) {
  std::swap(shader[if_node].arms[kThen], shader[if_node].arms[kElse]);
  for (const uint32_t arm : {kThen, kElse}) {
    for (const NodeId child : Children(shader, if_node, arm)) shader[child].arm = arm;
  }
}

Value InsertUndef(Shader& shader, NodeId node, Shape shape) {
  const Value undef = shader.Create(Op::kUndef, shape, 0);
  shader.Place(undef, StartOf(shader, FirstBlock(shader, EnclosingBody(shader, node))));
  return undef;
}

Fragment CreateFragment(Shader& shader) { return {.body = CreateConstruct(shader, NodeKind::kBody)}; }

Fragment::Exit DescribeExit(const Shader& shader, InstrId jump) {
  Fragment::Exit exit{.jump = jump};
  const NodeId block = shader[jump].block;
  for (const InstrId phi : SuccessorPhis(shader, block)) exit.phi_values.emplace_back(phi, shader.PhiValue(phi, block));
  return exit;
}

Cursor InsertFragment(Shader& shader, const Fragment& fragment, Cursor destination) {
  const NodeId head = BlockOf(shader, destination);
  while (destination.before && shader[destination.before].op == Op::kDeclReg) {
    destination = {head, shader[destination.before].next};
  }
  const NodeId first = FirstBlock(shader, fragment.body);
  NodeId last = LastBlock(shader, fragment.body);
  const InstrId jump = JumpOf(shader, last);
  if (jump) {
    EraseRange(shader, RestOfList(shader, destination));
    destination = {head, {}};
    DropEdge(shader, head);
  }
  if (first == last) {
    last = head;
  } else {
    // The fragment's last block takes the place of the tail that splitting the destination would make.
    RenamePredecessor(shader, SuccessorPhis(shader, head), head, last);
    RenamePredecessor(shader, SuccessorPhis(shader, first), first, head);
    MoveTail(shader, destination.before, {last, {}});
    NodeId anchor = head;
    for (const NodeId node : LinkedRange<Node, &Node::next>(shader, shader[first].next)) {
      LinkAfter(shader, std::exchange(anchor, node), node);
    }
  }
  const Cursor place = last == head ? destination : Cursor{head, {}};
  for (const InstrId instr : Instrs(shader, first)) shader.Place(instr, place);
  shader.EraseNode(first);
  shader.EraseNode(fragment.body);
  for (const Fragment::Exit& exit : fragment.exits) AddEdge(shader, shader[exit.jump].block, exit);
  return {last, destination.before};
}

}  // namespace shrike::ir
