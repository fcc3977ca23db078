#include "oracle/ir/system_value.h"

#include "runtime/base/error.h"

namespace shrike::oracle::flat {
namespace {

// One coordinate of the cell with this number, in a grid where x runs fastest.
uint32_t Coordinate(uint32_t number, const std::array<uint32_t, 3>& extent, uint32_t axis) {
  for (uint32_t inner = 0; inner < axis; ++inner) number /= extent[inner];
  return number % extent[axis];
}

}  // namespace

uint32_t SystemValueOf(const ir::Attributes& attributes, const Case& launch,
                       const std::array<uint32_t, 3>& workgroup_size, uint32_t invocation, uint32_t lane) {
  const uint32_t axis = attributes.index;
  const uint32_t group_size = workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
  const uint32_t local = invocation % group_size;
  switch (attributes.value) {
    case ir::SystemValue::kLocalInvocationId:
      return Coordinate(local, workgroup_size, axis);
    case ir::SystemValue::kWorkgroupId:
      return Coordinate(invocation / group_size, launch.workgroups, axis);
    case ir::SystemValue::kNumWorkgroups:
      return launch.workgroups[axis];
    case ir::SystemValue::kGlobalInvocationId:
      return Coordinate(invocation / group_size, launch.workgroups, axis) * workgroup_size[axis] +
             Coordinate(local, workgroup_size, axis);
    case ir::SystemValue::kLocalInvocationIndex:
      return local;
    case ir::SystemValue::kSubgroupId:
      return local / launch.subgroup_size;
    case ir::SystemValue::kNumSubgroups:
      return (group_size + launch.subgroup_size - 1) / launch.subgroup_size;
    case ir::SystemValue::kSubgroupInvocation:
      return lane;
    case ir::SystemValue::kSubgroupSize:
      return launch.subgroup_size;
  }
  SHRIKE_FAIL("no such system value");
}

}  // namespace shrike::oracle::flat
