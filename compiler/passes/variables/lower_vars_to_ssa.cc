// Promotes each scalar or vector (a leaf) of a function variable to SSA values on its own, so a struct keeps in memory
// only the members that need it. A leaf is named by its byte offset. Any use but a plain load or store of a known leaf
// pins the bytes that it might touch: for a dynamic index, those of the array.
#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "compiler/analysis/phi_builder.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/disjoint_types.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/variables/variables.h"

namespace shrike::passes {
namespace {

using analysis::PhiBuilder;
using ir::InstrId;
using ir::Op;
using ir::Operand;
using ir::Value;

struct Leaf {
  ir::Shape shape;
  std::vector<ir::NodeId> writing_blocks;
  // Set once the leaf is known not to be pinned.
  std::optional<PhiBuilder::Slot> slot;
};

struct VariableUses {
  std::map<uint32_t, Leaf> leaves;
  // The end of the pinned bytes that start at each offset.
  std::map<uint32_t, uint32_t> pinned;
};

// The smallest part of a variable that a deref is known to stay in, not counting the components of vectors.
struct Part {
  uint32_t offset = 0;
  const ir::Type* type = nullptr;
  bool out_of_range = false;
};

struct LeafAccess {
  InstrId instr;
  // None if a constant index is out of range.
  const Leaf* leaf = nullptr;
};

Part FindPart(const ir::Shader& shader, Value deref, ir::VarId var) {
  Part part{.type = &shader[shader[var].type]};
  for (const auto [step, parent] : DerefSteps(shader, deref)) {
    const std::optional<uint64_t> index = shader[step].op == Op::kDerefMember
                                              ? shader[step].attrs.index
                                              : ResolveConstant(shader, shader.operand(step, 1));
    part.out_of_range = index && *index >= parent->num_children();
    if (!index || part.out_of_range || parent->is_leaf()) break;
    const ir::Member child = parent->child(*index);
    part = {part.offset + child.offset, &shader[child.type]};
  }
  return part;
}

Value InsertComponent(ir::Builder& builder, Value vector, Value index, Value scalar) {
  const std::optional<uint64_t> known = ResolveConstant(builder.shader, index);
  std::vector<Operand> components;
  for (uint32_t i = 0; i < builder.shape(vector).components; ++i) {
    const Operand old = Channel(vector, i);
    if (known) {
      components.push_back(*known == i ? scalar : old);
    } else {
      components.emplace_back(builder.Bcsel(builder.Ieq(index, builder.Int(i)), scalar, old));
    }
  }
  return builder.Vec(components);
}

class Promoter {
 public:
  explicit Promoter(PassContext& context) : context_(context), shader_(context.shader), disjoint_(shader_.types) {}

  bool Run() {
    if (std::ranges::none_of(shader_.variables.ids(), [&](ir::VarId var) { return IsCandidate(var); })) return false;
    for (const InstrId instr : AllInstrs(shader_)) Classify(instr);
    if (accesses_.empty()) return false;
    PhiBuilder phis(shader_, context_.analyses.dominance());
    for (auto& [var, uses] : variables_) AddSlots(uses, phis);
    std::erase_if(accesses_, [](LeafAccess access) { return access.leaf != nullptr && !access.leaf->slot; });
    for (const LeafAccess access : accesses_) Rewrite(access, phis);
    phis.Finish();
    return !accesses_.empty();
  }

 private:
  bool IsCandidate(ir::VarId var) {
    return var && shader_[var].mode == ir::Mode::kFunction && shader_[var].initializer.empty() &&
           disjoint_.contains(shader_[var].type);
  }

  void Classify(InstrId id) {
    const ir::Instr& instr = shader_[id];
    if (instr.kind() != ir::OpKind::kIntrinsic && instr.op != Op::kCall) return;
    const bool is_plain =
        (instr.op == Op::kLoadDeref || instr.op == Op::kStoreDeref) && !IsVolatile(instr.attrs.access);
    for (uint32_t i = 0; i < instr.num_srcs; ++i) {
      const Value deref = shader_.operand(id, i);
      if (!deref || shader_.shape(deref) != ir::kPointer) continue;
      const ir::VarId var = PointeeOf(shader_, deref).var;
      if (!IsCandidate(var)) continue;
      const Part part = FindPart(shader_, deref, var);
      if (is_plain && part.out_of_range) {
        accesses_.push_back({id});
      } else if (is_plain && part.type->is_leaf()) {
        Leaf& leaf = variables_[var].leaves[part.offset];
        leaf.shape = part.type->shape();
        if (instr.op == Op::kStoreDeref) leaf.writing_blocks.push_back(instr.block);
        accesses_.push_back({id, &leaf});
      } else {
        uint32_t& end = variables_[var].pinned[part.offset];
        end = std::max(end, part.offset + part.type->size);
      }
    }
  }

  static void AddSlots(VariableUses& uses, PhiBuilder& phis) {
    auto pinned = uses.pinned.begin();
    uint32_t pinned_end = 0;
    for (auto& [offset, leaf] : uses.leaves) {
      for (; pinned != uses.pinned.end() && pinned->first <= offset; ++pinned) {
        pinned_end = std::max(pinned_end, pinned->second);
      }
      if (offset >= pinned_end) leaf.slot = phis.AddSlot(leaf.shape, leaf.writing_blocks);
    }
  }

  void Rewrite(LeafAccess access, PhiBuilder& phis) {
    const auto [id, leaf] = access;
    const ir::Instr& instr = shader_[id];
    ir::Builder builder = ir::Builder::Replacing(shader_, id);
    const auto read = [&] { return phis.Read(*leaf->slot, instr.block); };
    const auto index = [&] { return shader_.operand(shader_.operand(id, 0), 1); };
    if (instr.op == Op::kLoadDeref) {
      shader_.ReplaceUses(id, leaf == nullptr              ? builder.Undef(instr.shape)
                              : instr.shape == leaf->shape ? read()
                                                           : ExtractComponent(builder, read(), index()));
    } else if (leaf != nullptr) {
      const Value data = shader_.operand(id, 1);
      const bool whole = shader_.shape(data) == leaf->shape;
      phis.Write(*leaf->slot, instr.block, whole ? data : InsertComponent(builder, read(), index(), data));
    }
    EraseWithDerefs(shader_, id);
  }

  PassContext& context_;
  ir::Shader& shader_;
  DisjointTypes disjoint_;
  std::map<ir::VarId, VariableUses> variables_;
  // In program order.
  std::vector<LeafAccess> accesses_;
};

}  // namespace

bool LowerVarsToSsa(PassContext& context) { return Promoter(context).Run(); }

}  // namespace shrike::passes
