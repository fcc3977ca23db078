#include "compiler/ir/clone.h"

#include <memory_resource>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compiler/ir/walk.h"

namespace shrike::ir {
namespace {

template <typename Key>
void Remap(const IdMap<Key, Key>& map, Key& key) {
  if (map[key]) key = map[key];
}

// Copies code from one shader to the same or another one.
class Copier {
 public:
  Copier(const Shader& from, Shader& to, CloneMap& map) : from_(from), to_(to), map_(map) {}

  InstrId CopyInstr(InstrId id, Cursor destination) {
    const Instr& original = from_[id];
    const bool is_phi = original.op == Op::kPhi;
    const InstrId copy = to_.Create(original.op, original.shape, is_phi ? 0 : original.num_srcs, original.attrs);
    Instr& instr = to_[copy];
    instr.constant = original.constant;
    Remap(map_.variables, instr.attrs.var);
    Remap(map_.functions, instr.attrs.callee);
    Remap(map_.types, instr.attrs.type);
    for (uint32_t i = 0; i < instr.num_srcs; ++i) {
      const Src& src = from_[original.src_id(i)];
      to_.SetSrc(copy, i, map_.Lookup(src.value), src.swizzle);
    }
    if (is_phi) phis_.push_back(id);
    to_.Place(copy, destination);
    return map_.values[id] = copy;
  }

  // Fills `block`, which is empty and the last of its list.
  void CopyCode(Range range, NodeId block) {
    CopyList(range, block, false);
    for (const InstrId phi : phis_) {
      for (uint32_t i = 0; i < from_[phi].num_srcs; ++i) {
        const Src& src = from_.src(phi, i);
        to_.AddPhiSrc(map_.Lookup(phi), blocks_.at(src.predecessor.index), map_.Lookup(src.value));
      }
    }
  }

  // The original breaks and continues that lead out of the copied range.
  const std::vector<InstrId>& exits() const { return exits_; }

 private:
  void CopyList(Range range, NodeId block, bool in_loop) {
    const NodeId last = BlockOf(from_, range.end);
    InstrId instr = range.begin.before;
    for (NodeId node = BlockOf(from_, range.begin);;) {
      blocks_[node.index] = block;
      for (; instr && instr != range.end.before; instr = from_[instr].next) {
        CopyInstr(instr, {block, {}});
        if (!in_loop && (from_[instr].op == Op::kBreak || from_[instr].op == Op::kContinue)) exits_.push_back(instr);
      }
      if (node == last) return;
      const NodeId construct = from_[node].next;
      block = to_[CopyConstruct(construct, {block, {}}, in_loop)].next;
      node = from_[construct].next;
      instr = from_[node].first_instr;
    }
  }

  NodeId CopyConstruct(NodeId construct, Cursor destination, bool in_loop) {
    const bool is_loop = from_[construct].kind == NodeKind::kLoop;
    const NodeId copy =
        is_loop ? InsertLoop(to_, destination) : InsertIf(to_, destination, map_.Lookup(ConditionOf(from_, construct)));
    for (uint32_t arm = 0; arm < NumArms(from_[construct]); ++arm) {
      const NodeList& list = from_[construct].arms[arm];
      CopyList({{list.first, from_[list.first].first_instr}, {list.last, {}}}, FirstBlock(to_, copy, arm),
               in_loop || is_loop);
    }
    return copy;
  }

  const Shader& from_;
  Shader& to_;
  CloneMap& map_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<uint32_t, NodeId> blocks_{&arena_};
  std::vector<InstrId> phis_;
  std::vector<InstrId> exits_;
};

TypeId CopyType(const TypeTable& from, TypeId id, TypeTable& to, CloneMap& map) {
  if (!id || map.types[id]) return map.types.Get(id);
  const Type& type = from[id];
  const TypeId element = CopyType(from, type.element, to, map);
  std::vector<Member> members = type.members;
  for (Member& member : members) member.type = CopyType(from, member.type, to, map);
  switch (type.kind) {
    case Type::Kind::kScalar:
      return map.types[id] = to.Scalar(type.scalar, type.bits);
    case Type::Kind::kVector:
      return map.types[id] = to.Vector(element, type.length, type.stride);
    case Type::Kind::kArray:
      return map.types[id] = to.Array(element, type.length, type.stride);
    case Type::Kind::kStruct:
      return map.types[id] = to.Struct(std::move(members));
  }
}

}  // namespace

InstrId CopyInstr(Shader& shader, InstrId instr, Cursor destination, CloneMap& map) {
  return Copier(shader, shader, map).CopyInstr(instr, destination);
}

Cursor CopyRange(Shader& shader, Range range, Cursor destination, CloneMap& map) {
  Fragment fragment = CreateFragment(shader);
  Copier copier(shader, shader, map);
  copier.CopyCode(range, FirstBlock(shader, fragment.body));
  for (const InstrId jump : copier.exits()) {
    Fragment::Exit& exit = fragment.exits.emplace_back(DescribeExit(shader, jump));
    exit.jump = map.Lookup(jump);
    for (auto& [phi, value] : exit.phi_values) value = map.Lookup(value);
  }
  return InsertFragment(shader, fragment, destination);
}

void Sweep(Shader& shader) {
  Shader swept;
  CloneMap map;
  const auto copy_type = [&](TypeId type) { return CopyType(shader.types, type, swept.types, map); };
  swept.info = std::move(shader.info);
  for (const FunctionId function : shader.functions.ids()) {
    std::vector<Param> params = shader[function].params;
    for (Param& param : params) param.type = copy_type(param.type);
    map.functions[function] = AddFunction(swept, shader[function].name, std::move(params));
  }
  swept.entry = map.functions.Get(shader.entry);
  for (const VarId id : shader.variables.ids()) {
    Variable variable = std::move(shader[id]);
    variable.type = copy_type(variable.type);
    Remap(map.functions, variable.function);
    map.variables[id] = swept.variables.Add(std::move(variable));
  }
  for (InstrId instr = {0}; instr.index < shader.instr_limit(); ++instr.index) {
    if (shader.alive(instr) && shader[instr].attrs.type && shader[instr].block) copy_type(shader[instr].attrs.type);
  }
  map.values[{shader.instr_limit()}] = {};
  for (const FunctionId function : shader.functions.ids()) {
    const NodeId body = swept[map.functions[function]].body;
    Copier(shader, swept, map).CopyCode(ArmRange(shader, shader[function].body), FirstBlock(swept, body));
  }
  shader = std::move(swept);
}

}  // namespace shrike::ir
