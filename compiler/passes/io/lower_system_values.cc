// Computes the built-ins that follow from others and the size of the workgroup.
#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/io/io.h"
#include "compiler/passes/property.h"
#include "runtime/base/error.h"

namespace shrike::passes {
namespace {

using ir::SystemValue;
using ir::Value;

Value MultiplyAdd(ir::Builder& builder, Value value, uint32_t factor, SystemValue addend, uint32_t component) {
  const Value product = builder.Imul(value, builder.Int(factor));
  return builder.Iadd(product, builder.LoadSystemValue(addend, component));
}

Value Derive(ir::Builder& builder, SystemValue value, uint32_t component) {
  const auto& size = builder.shader.info.workgroup_size;
  switch (value) {
    case SystemValue::kGlobalInvocationId:
      return MultiplyAdd(builder, builder.LoadSystemValue(SystemValue::kWorkgroupId, component), size[component],
                         SystemValue::kLocalInvocationId, component);
    case SystemValue::kLocalInvocationIndex: {
      // Ids along the last axes of size 1 are 0.
      uint32_t axis = size[2] > 1 ? 2 : size[1] > 1 ? 1 : 0;
      Value index = builder.LoadSystemValue(SystemValue::kLocalInvocationId, axis);
      while (axis-- > 0) index = MultiplyAdd(builder, index, size[axis], SystemValue::kLocalInvocationId, axis);
      return index;
    }
    case SystemValue::kNumSubgroups: {
      const Value last_invocation = builder.Int(size[0] * size[1] * size[2] - 1);
      const Value shift = builder.FindLsb(builder.LoadSystemValue(SystemValue::kSubgroupSize));
      const Value last_subgroup = builder.Ushr(last_invocation, shift);
      return builder.Iadd(last_subgroup, builder.Int(1));
    }
    default:
      SHRIKE_FAIL("a basic system value cannot be derived");
  }
}

}  // namespace

bool LowerSystemValues(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if (instr.op != ir::Op::kSystemValue || IsBasicSystemValue(instr.attrs.value)) continue;
    ir::Builder builder = ir::Builder::Replacing(shader, id);
    shader.Replace(id, Derive(builder, instr.attrs.value, instr.attrs.index));
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes
