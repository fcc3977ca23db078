// For hardware whose Booleans are words of 0 or ~0. Logic, phis, selects, reads across lanes, registers and local
// variables are widened in place. The ops that must make a 1-bit value are followed by a select, and those that must
// take one are preceded by a comparison with 0, which a back end folds into them. Where the one comes right before the
// other, neither is needed. An undef becomes false, since other bits would be no Boolean.
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/disjoint_types.h"
#include "compiler/passes/width/width.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;
using ir::TypeId;
using ir::Value;

// Whether the instruction works on Booleans, and would do the same on words.
bool IsBooleanLogic(const ir::Shader& shader, InstrId id) {
  using enum Op;
  const ir::Instr& instr = shader[id];
  const Op op = instr.op;
  if (op == kIeq || op == kIne) return shader.shape(shader.operand(id, 0)).bits == 1;
  if (op == kStoreReg) return shader.shape(shader.operand(id, 2)).bits == 1;
  return instr.shape.bits == 1 && (op == kConst || op == kUndef || op == kPhi || IsMove(op) || op == kBcsel ||
                                   op == kIand || op == kIor || op == kIxor || op == kInot || op == kShuffle ||
                                   op == kReadFirst || op == kLoadReg || instr.info().has(ir::Attribute::kReduction));
}

// Whether nothing but the very next instruction, or the if after the block, uses the value.
bool EndsAtOnce(const ir::Shader& shader, Value value) {
  if (!shader.has_one_use(value)) return !shader.has_uses(value);
  const ir::Cursor use = BeforeUse(shader, shader[value].first_use);
  return use.block == shader[value].block && use.before == shader[value].next;
}

class BooleanWidener {
 public:
  explicit BooleanWidener(ir::Shader& shader) : shader_(shader) {}

  bool Run() {
    const std::vector<InstrId> instrs = AllInstrsAndConditions(shader_);
    WidenStorage(instrs);
    std::vector<InstrId> logic;
    std::vector<Value> makers;
    std::vector<ir::SrcId> takers;
    for (const InstrId id : instrs) {
      if (IsWidened(id)) {
        logic.push_back(id);
      } else if (shader_.shape(id).bits == 1 && !StaysNarrow(id)) {
        makers.push_back(id);
      }
      for (uint32_t i = 0; i < shader_[id].num_srcs; ++i) {
        const Value value = shader_.operand(id, i);
        const ir::SrcId use = shader_[id].src_id(i);
        if (value && shader_.shape(value).bits == 1 && NeedsBit(use) && !StaysNarrow(value)) takers.push_back(use);
      }
    }
    if (logic.empty() && makers.empty()) return changed_;

    ir::Builder top(shader_, StartOf(shader_, FirstBlock(shader_, shader_[shader_.entry].body)));
    const Value no = top.Int(0);
    const Value yes = top.Int(UINT32_MAX);
    for (const InstrId id : logic) Widen(id);
    for (const Value bit : makers) Interpose(bit, ir::Builder(shader_, After(shader_, bit)).Bcsel(bit, yes, no));
    for (const ir::SrcId use : takers) {
      shader_.SetValue(use, ir::Builder(shader_, BeforeUse(shader_, use)).Ine(shader_[use].value, no));
    }
    return true;
  }

 private:
  // A Boolean takes a word of memory already, so the layout stays.
  TypeId WithWords(TypeId id) {
    if (!id || widened_types_[id]) return widened_types_.Get(id);
    ir::TypeTable& types = shader_.types;
    const ir::Type& type = types[id];
    const TypeId element = WithWords(type.element);
    std::vector<ir::Member> members = type.members;
    for (ir::Member& member : members) member.type = WithWords(member.type);
    const TypeId widened = type.kind == ir::Type::Kind::kStruct   ? types.Struct(std::move(members))
                           : type.kind == ir::Type::Kind::kArray  ? types.Array(element, type.length, type.stride)
                           : type.kind == ir::Type::Kind::kVector ? types.Vector(element, type.length, type.stride)
                           : type.bits == 1                       ? types.Holding({32, 1})
                                                                  : id;
    return widened_types_[id] = widened;
  }

  // Where parts overlap, or others can look, the bits of a stored Boolean show.
  void WidenStorage(const std::vector<InstrId>& instrs) {
    const auto widen = [&](TypeId& type) {
      changed_ |= WithWords(type) != type;
      type = WithWords(type);
    };
    DisjointTypes disjoint(shader_.types);
    for (const ir::VarId var : shader_.variables.ids()) {
      if (IsLocal(shader_[var].mode) && disjoint.contains(shader_[var].type)) widen(shader_[var].type);
    }
    for (const InstrId id : instrs) {
      if (shader_[id].op == Op::kDeclReg) widen(shader_[id].attrs.type);
    }
  }

  bool IsWidened(InstrId id) const {
    const Op op = shader_[id].op;
    if (op != Op::kLoadDeref && op != Op::kStoreDeref) return IsBooleanLogic(shader_, id);
    return shader_.shape(op == Op::kLoadDeref ? id : shader_.operand(id, 1)).bits == 1 &&
           shader_[PointeeOf(shader_, shader_.operand(id, 0)).type].bits != 1;
  }

  bool NeedsBit(ir::SrcId use) const {
    const InstrId user = shader_[use].user;
    return !IsWidened(user) || (shader_[user].op == Op::kBcsel && use == shader_[user].src_id(0));
  }

  bool StaysNarrow(Value bit) const {
    return !IsWidened(bit) && EndsAtOnce(shader_, bit) && (!shader_.has_uses(bit) || NeedsBit(shader_[bit].first_use));
  }

  // Gives the other uses of `value` to `user`, whose first source it is.
  void Interpose(Value value, Value user) {
    shader_.ReplaceUses(value, user);
    shader_.SetValue(shader_[user].src_id(0), value);
  }

  void Widen(InstrId id) {
    ir::Instr& instr = shader_[id];
    if (instr.shape.bits == 1) instr.shape.bits = 32;
    for (uint64_t& component : instr.constant) component *= UINT32_MAX;
    const Op op = instr.op;
    instr.op = op == Op::kUndef ? Op::kConst : op == Op::kIeq || op == Op::kIne ? Op::kIxor : op;
    if (op == Op::kIeq) Interpose(id, ir::Builder(shader_, After(shader_, id)).Inot(id));
  }

  ir::Shader& shader_;
  ir::IdMap<TypeId, TypeId> widened_types_;
  bool changed_ = false;
};

}  // namespace

bool IsLastingBit(const ir::Shader& shader, InstrId instr) {
  return IsBooleanLogic(shader, instr) || (shader.shape(instr).bits == 1 && !EndsAtOnce(shader, instr));
}

bool LowerBoolToInt32(PassContext& context) { return BooleanWidener(context.shader).Run(); }

}  // namespace shrike::passes
