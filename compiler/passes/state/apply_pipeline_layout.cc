// Element E of a binding becomes element first + E of its table. E is clamped, so that a wrong index cannot reach the
// descriptors of another binding.
#include <map>

#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/state/bindings.h"
#include "compiler/passes/state/state.h"

namespace shrike::passes {
namespace {

void IndexIntoTable(ir::Shader& shader, ir::InstrId instr, const LayoutEntry& entry) {
  ir::Builder b = ir::Builder::Replacing(shader, instr);
  const ir::Value element = shader.operand(instr, 0);
  const std::optional<uint64_t> constant = entry.count == 1 ? 0 : ResolveConstant(shader, element);
  if (constant) return shader.SetSrc(instr, 0, b.Int(entry.first + std::min<uint64_t>(*constant, entry.count - 1)));
  const ir::Value clamped = b.Umin(element, b.Int(entry.count - 1));
  shader.SetSrc(instr, 0, b.Iadd(clamped, b.Int(entry.first)));
}

}  // namespace

bool ApplyPipelineLayout(PassContext& context) {
  ir::Shader& shader = context.shader;
  const uint32_t driver_set = context.state->driver_set;
  const std::vector<LayoutEntry> layout = context.state->MovableLayout();
  bool progress = false;
  for (const ir::InstrId instr : AllInstrs(shader)) {
    ir::Attributes& attrs = shader[instr].attrs;
    const LayoutEntry* entry =
        shader[instr].op == ir::Op::kDerefVar ? EntryOfVariable(layout, shader[attrs.var]) : nullptr;
    if (shader[instr].op == ir::Op::kDescriptor) {
      const auto found = std::ranges::find(layout, BindingId{attrs.set, attrs.binding}, &LayoutEntry::where);
      if (found == layout.end()) continue;
      entry = &*found;
      attrs.set = driver_set;
      attrs.binding = driver_binding::kFirstTable + entry->table;
    }
    if (entry != nullptr) IndexIntoTable(shader, instr, *entry);
    progress |= entry != nullptr;
  }

  // Every variable of a table spans all of it, and some may have moved there in an earlier run.
  std::map<uint32_t, uint32_t> lengths;
  for (const LayoutEntry& entry : layout)
    lengths[driver_binding::kFirstTable + entry.table] = entry.first + entry.count;
  std::vector<ir::VarId> in_tables;
  for (const ir::VarId var : shader.variables.ids()) {
    ir::Variable& variable = shader[var];
    if (const LayoutEntry* entry = EntryOfVariable(layout, variable)) {
      variable.set = driver_set;
      variable.binding = driver_binding::kFirstTable + entry->table;
      variable.count = 1;
      progress = true;
    }
    if (!HasDescriptor(variable.mode) || variable.set != driver_set || !lengths.contains(variable.binding)) continue;
    lengths[variable.binding] = std::max(lengths[variable.binding], variable.count);
    in_tables.push_back(var);
  }
  for (const ir::VarId var : in_tables) {
    if (progress) shader[var].count = lengths[shader[var].binding];
  }
  return progress;
}

}  // namespace shrike::passes
