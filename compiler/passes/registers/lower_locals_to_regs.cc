// A variable gets a register for each way through its structs to a scalar or a vector. The arrays on that way are
// flattened into one array of registers, so `s[i].m[j]` is element i * length(m) + j of the register for `m`. A
// variable stays in memory if an access to it is volatile, or if its layout lets two of its parts overlap.
#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <vector>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/deref.h"
#include "compiler/passes/common/disjoint_types.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;
using ir::Value;

class LocalsLowerer {
 public:
  explicit LocalsLowerer(ir::Shader& shader) : shader_(shader), declarer_(shader) {}

  bool Run(uint32_t max_bytes) {
    DisjointTypes disjoint(shader_.types);
    std::vector<ir::VarId> variables = shader_.variables.ids();
    for (const ir::VarId var : variables) {
      const bool fits = max_bytes == 0 || shader_[shader_[var].type].size <= max_bytes;
      chosen_[var] = fits && IsLocal(shader_[var].mode) && disjoint.contains(shader_[var].type);
    }
    const std::vector<InstrId> instrs = AllInstrs(shader_);
    for (const InstrId instr : instrs) {
      if (const ir::VarId var = Accessed(instr); var && IsVolatile(shader_[instr].attrs.access)) chosen_[var] = false;
    }
    for (const InstrId instr : instrs) {
      if (chosen_.Get(Accessed(instr))) Rewrite(instr);
    }
    for (const InstrId instr : std::views::reverse(instrs)) {
      if (!shader_.alive(instr) || shader_.shape(instr) != ir::kPointer) continue;
      if (chosen_.Get(PointeeOf(shader_, instr).var)) shader_.Erase(instr);
    }
    std::erase_if(variables, [&](ir::VarId var) { return !chosen_[var]; });
    for (const ir::VarId var : variables) shader_.variables.Erase(var);
    return !variables.empty();
  }

 private:
  ir::VarId Accessed(InstrId instr) const {
    const bool accesses = shader_[instr].op == Op::kLoadDeref || shader_[instr].op == Op::kStoreDeref;
    return accesses ? PointeeOf(shader_, shader_.operand(instr, 0)).var : ir::VarId{};
  }

  // `steps` lead from the variable to a scalar or a whole vector.
  RegisterPlace Locate(ir::Builder& builder, ir::VarId var, const std::vector<DerefStep>& steps) {
    RegisterPlace place;
    ir::TypeId leaf = shader_[var].type;
    uint32_t first_offset = 0;
    uint32_t length = 0;
    for (const DerefStep step : steps) {
      const ir::Member child = step.parent->child(shader_[step.deref].attrs.index);
      leaf = child.type;
      first_offset += child.offset;
      if (shader_[step.deref].op == Op::kDerefMember) continue;
      const std::optional<uint32_t> known = KnownChild(shader_, step);
      const Value index = shader_.operand(step.deref, 1);
      length = std::max(length, 1U) * step.parent->length;
      place.base = place.base * step.parent->length + known.value_or(0);
      if (place.index) place.index = builder.Imul(place.index, builder.Int(step.parent->length));
      if (!known) place.index = place.index ? builder.Iadd(place.index, index) : index;
    }
    Value& reg = registers_[{var, first_offset}];
    if (!reg) {
      const ir::TypeId element = shader_.types.Holding(shader_[leaf].shape());
      reg = declarer_.Declare(length == 0 ? element : shader_.types.Array(element, length));
    }
    place.reg = reg;
    return place;
  }

  void StoreComponent(ir::Builder& builder, RegisterPlace place, DerefStep step, Value scalar) const {
    const uint32_t count = step.parent->length;
    if (const std::optional<uint32_t> known = KnownChild(shader_, step)) {
      return BuildStoreReg(builder, place, {scalar, {}, count}, ir::BitMask(count) & ~(1U << *known));
    }
    const Value picked = builder.Ieq(shader_.operand(step.deref, 1), builder.Const({32, count}, {0, 1, 2, 3}));
    BuildStoreReg(builder, place, builder.Bcsel(picked, scalar, BuildLoadReg(builder, place)));
  }

  void Rewrite(InstrId access) {
    ir::Builder builder = ir::Builder::Replacing(shader_, access);
    std::vector<DerefStep> steps = DerefSteps(shader_, shader_.operand(access, 0));
    const DerefStep component = !steps.empty() && steps.back().parent->is_leaf() ? steps.back() : DerefStep{};
    if (component.deref) steps.pop_back();
    const RegisterPlace place = Locate(builder, Accessed(access), steps);
    if (shader_[access].op == Op::kLoadDeref) {
      Value loaded = BuildLoadReg(builder, place);
      if (component.deref) loaded = ExtractComponent(builder, loaded, shader_.operand(component.deref, 1));
      shader_.ReplaceUses(access, loaded);
    } else if (component.deref) {
      StoreComponent(builder, place, component, shader_.operand(access, 1));
    } else {
      BuildStoreReg(builder, place, shader_.operand(access, 1));
    }
    shader_.Erase(access);
  }

  ir::Shader& shader_;
  RegisterDeclarer declarer_;
  ir::IdMap<ir::VarId, bool> chosen_;
  // By variable, and by the offset in it of what becomes the register's first element.
  std::map<std::pair<ir::VarId, uint32_t>, Value> registers_;
};

}  // namespace

bool LowerLocalsToRegs(PassContext& context) { return LocalsLowerer(context.shader).Run(context.options[0]); }

}  // namespace shrike::passes
