#include "compiler/analysis/repair_ssa.h"

#include <optional>

#include "compiler/analysis/phi_builder.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::SrcId;
using ir::Value;

class Repairer {
 public:
  Repairer(ir::Shader& shader, const Dominance& dominance)
      : shader_(shader), dominance_(dominance), phis_(shader, dominance) {}

  bool Run() {
    for (const InstrId user : AllInstrsAndConditions(shader_)) RepairSources(user);
    phis_.Finish();
    return changed_;
  }

 private:
  void RepairSources(InstrId user) {
    for (uint32_t i = 0; i < shader_[user].num_srcs; ++i) {
      const SrcId use = shader_[user].src_id(i);
      const Value value = shader_[use].value;
      const NodeId block = UseBlock(shader_, use);
      if (!value || dominance_.Dominates(shader_[value].block, block)) continue;
      shader_.SetValue(use,
                       shader_.shape(value) == ir::kPointer ? Rebuild(value, user) : phis_.Read(SlotOf(value), block));
      changed_ = true;
    }
  }

  Value Rebuild(Value deref, InstrId user) {
    const ir::Instr& original = shader_[deref];
    const Value copy = shader_.Create(original.op, original.shape, original.num_srcs, original.attrs);
    for (uint32_t i = 0; i < original.num_srcs; ++i) shader_.SetSrc(copy, i, shader_.operand(deref, i));
    shader_.Place(copy, Before(shader_, user));
    RepairSources(copy);
    return copy;
  }

  PhiBuilder::Slot SlotOf(Value value) {
    std::optional<PhiBuilder::Slot>& slot = slots_[value];
    if (!slot) {
      const NodeId block = shader_[value].block;
      slot = phis_.AddSlot(shader_.shape(value), {&block, 1});
      phis_.Write(*slot, block, value);
    }
    return *slot;
  }

  ir::Shader& shader_;
  const Dominance& dominance_;
  PhiBuilder phis_;
  ir::IdMap<Value, std::optional<PhiBuilder::Slot>> slots_;
  bool changed_ = false;
};

}  // namespace

bool RepairSsa(ir::Shader& shader, const Dominance& dominance) { return Repairer(shader, dominance).Run(); }

}  // namespace shrike::analysis
