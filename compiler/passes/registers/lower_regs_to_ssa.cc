// Each register, and each element of an array that only constants index, goes through the phi builder. Any other array
// becomes a function variable.
#include <map>
#include <optional>
#include <vector>

#include "compiler/analysis/phi_builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/registers/registers.h"

namespace shrike::passes {
namespace {

using analysis::PhiBuilder;
using ir::InstrId;
using ir::Op;
using ir::Value;

struct RegisterElement {
  std::vector<ir::NodeId> writing_blocks;
  std::optional<PhiBuilder::Slot> slot;
};

struct RegisterAccess {
  InstrId instr;
  // It names the register, whose declaration is gone by the time that the access is rewritten.
  Value reg;
  RegisterElement* element = nullptr;
};

// None if it is dynamic or out of range.
std::optional<uint32_t> KnownElement(const ir::Shader& shader, RegisterPlace place) {
  if (!place.index) return place.base;
  const std::optional<uint64_t> index = ResolveConstant(shader, place.index);
  const auto element = static_cast<uint32_t>(index.value_or(0) + place.base);
  return index && element < shader[shader[place.reg].attrs.type].length ? std::optional(element) : std::nullopt;
}

void AccessVariableInstead(ir::Builder& builder, InstrId access, ir::VarId var) {
  ir::Shader& shader = builder.shader;
  const auto [reg, index, base] = RegisterPlaceOf(shader, access);
  const Value position = !index ? builder.Int(base) : base == 0 ? index : builder.Iadd(index, builder.Int(base));
  const Value deref = builder.DerefArray(builder.DerefVar(var), position);
  if (shader[access].op == Op::kLoadReg) return shader.ReplaceUses(access, builder.LoadDeref(deref));
  const Value data = shader.operand(access, 2);
  const uint32_t keep = shader[access].attrs.keep;
  if (keep == 0) return builder.StoreDeref(deref, data);
  for (uint32_t i = 0; i < shader.shape(data).components; ++i) {
    if ((keep >> i & 1) == 0) builder.StoreDeref(builder.DerefChild(deref, i), Channel(data, i));
  }
}

void AccessSlotInstead(ir::Builder& builder, InstrId access, RegisterElement& element, PhiBuilder& phis) {
  ir::Shader& shader = builder.shader;
  const ir::Instr& instr = shader[access];
  Value data = instr.op == Op::kLoadReg ? access : shader.operand(access, 2);
  if (!element.slot) element.slot = phis.AddSlot(shader.shape(data), element.writing_blocks);
  if (instr.op == Op::kLoadReg) return shader.ReplaceUses(access, phis.Read(*element.slot, instr.block));
  if (instr.attrs.keep != 0) {
    const Value old = phis.Read(*element.slot, instr.block);
    std::vector<ir::Operand> components(shader.shape(data).components);
    for (uint32_t i = 0; i < components.size(); ++i) {
      components[i] = Channel((instr.attrs.keep >> i & 1) != 0 ? old : data, i);
    }
    data = builder.Vec(components);
  }
  phis.Write(*element.slot, instr.block, data);
}

}  // namespace

bool LowerRegsToSsa(PassContext& context) {
  ir::Shader& shader = context.shader;
  const ir::NodeId body = shader[shader.entry].body;
  std::vector<Value> registers;
  for (const InstrId instr : Instrs(shader, FirstBlock(shader, body))) {
    if (shader[instr].op == Op::kDeclReg) registers.push_back(instr);
  }
  if (registers.empty()) return false;

  std::vector<RegisterAccess> accesses;
  std::map<std::pair<Value, uint32_t>, RegisterElement> elements;
  ir::IdMap<Value, ir::VarId> variables;
  for (const InstrId instr : AllInstrs(shader, body)) {
    if (shader[instr].op != Op::kLoadReg && shader[instr].op != Op::kStoreReg) continue;
    const RegisterPlace place = RegisterPlaceOf(shader, instr);
    RegisterAccess& access = accesses.emplace_back(RegisterAccess{instr, place.reg});
    if (const std::optional<uint32_t> element = KnownElement(shader, place)) {
      access.element = &elements[{place.reg, *element}];
      if (shader[instr].op == Op::kStoreReg) access.element->writing_blocks.push_back(shader[instr].block);
    } else if (!variables[place.reg]) {
      variables[place.reg] = ir::Builder::Replacing(shader, instr).AddLocal(shader[place.reg].attrs.type);
    }
    shader.SetSrc(instr, 0, {});
  }
  // They go first, or each new undef would have to find its way past them.
  for (const Value reg : registers) shader.Erase(reg);

  PhiBuilder phis(shader, context.analyses.dominance());
  for (const auto [instr, reg, element] : accesses) {
    ir::Builder builder = ir::Builder::Replacing(shader, instr);
    if (variables[reg]) {
      AccessVariableInstead(builder, instr, variables[reg]);
    } else {
      AccessSlotInstead(builder, instr, *element, phis);
    }
    shader.Erase(instr);
  }
  phis.Finish();
  return true;
}

}  // namespace shrike::passes
