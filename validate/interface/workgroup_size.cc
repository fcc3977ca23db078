#include "validate/interface/workgroup_size.h"

#include <utility>
#include <vector>

namespace shrike::validate::interface {
namespace {

Dimension DimensionOf(const Module& module, Id constant) {
  Dimension dimension = {.size = module.ValueOf(constant)};
  std::set<Id> seen;
  for (std::vector<Id> pending = {constant}; !pending.empty();) {
    const Instruction& part = module[pending.back()];
    pending.pop_back();
    if (!seen.insert(part.result).second) continue;
    const std::optional<uint32_t> id = module.Find(part.result, spv::Decoration::SpecId);
    if (id && !module.pinned().contains(*id)) dimension.spec_ids.insert(*id);
    pending.insert(pending.end(), part.ids.begin(), part.ids.end());
  }
  return dimension;
}

}  // namespace

// A constant that is the built-in WorkgroupSize overrides either mode.
Dimension WorkgroupDimension(const Module& module, uint32_t axis) {
  for (const Instruction& constant : module.declarations()) {
    if (constant.type == 0 || constant.op == spv::Op::OpVariable) continue;
    if (module.Find(constant.result, spv::Decoration::BuiltIn) != std::to_underlying(spv::BuiltIn::WorkgroupSize))
      continue;
    const bool lists_parts =
        constant.op == spv::Op::OpConstantComposite || constant.op == spv::Op::OpSpecConstantComposite;
    return DimensionOf(module, lists_parts ? constant.ids[axis] : constant.result);
  }
  if (const Mode* mode = module.FindMode(spv::ExecutionMode::LocalSizeId))
    return DimensionOf(module, mode->operands[axis]);
  if (const Mode* mode = module.FindMode(spv::ExecutionMode::LocalSize)) return {.size = mode->operands[axis]};
  return {};
}

}  // namespace shrike::validate::interface
