#include "compiler/spirv/built_ins.h"

#include <algorithm>
#include <array>

#include "compiler/spirv/families.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using ir::SystemValue;
using ir::Value;

struct LaunchValue {
  spv::BuiltIn built_in;
  SystemValue value;
  uint32_t components = 1;
};

constexpr auto kLaunchValues = [] {
  using enum spv::BuiltIn;
  return std::to_array<LaunchValue>({
      {LocalInvocationId, SystemValue::kLocalInvocationId, 3},
      {WorkgroupId, SystemValue::kWorkgroupId, 3},
      {NumWorkgroups, SystemValue::kNumWorkgroups, 3},
      {GlobalInvocationId, SystemValue::kGlobalInvocationId, 3},
      {LocalInvocationIndex, SystemValue::kLocalInvocationIndex},
      {SubgroupId, SystemValue::kSubgroupId},
      {NumSubgroups, SystemValue::kNumSubgroups},
      {SubgroupLocalInvocationId, SystemValue::kSubgroupInvocation},
      {SubgroupSize, SystemValue::kSubgroupSize},
  });
}();

const LaunchValue* FindLaunchValue(spv::BuiltIn built_in) {
  const auto* found = std::ranges::find(kLaunchValues, built_in, &LaunchValue::built_in);
  return found == kLaunchValues.end() ? nullptr : found;
}

bool IsLaneMask(spv::BuiltIn built_in) {
  return built_in >= spv::BuiltIn::SubgroupEqMask && built_in <= spv::BuiltIn::SubgroupLtMask;
}

// Each mask is a range of lanes.
Value LaneMask(Context& context, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  const Value lane = context.builder.LoadSystemValue(SystemValue::kSubgroupInvocation);
  const auto below_lane = [&] { return LanesBelow(context, lane); };
  const auto through_lane = [&] { return LanesBelow(context, context.alu.Iadd(lane, 1)); };
  if (built_in == SubgroupLtMask) return below_lane();
  if (built_in == SubgroupLeMask) return through_lane();
  const Value before = built_in == SubgroupGtMask ? through_lane() : below_lane();
  if (built_in == SubgroupEqMask) return context.alu.Ixor(before, through_lane());
  return context.alu.Ixor(before, LanesBelow(context, context.builder.LoadSystemValue(SystemValue::kSubgroupSize)));
}

}  // namespace

const BuiltInSlot* FindSlot(spv::BuiltIn built_in, Stage stage) {
  if (!TraitsOf(stage).has_inputs) return nullptr;
  if (built_in == spv::BuiltIn::HitTNV) built_in = spv::BuiltIn::RayTmaxKHR;
  // Its slot says only how the ray started, and a hit may have been accepted since.
  if (built_in == spv::BuiltIn::RayTmaxKHR && stage == Stage::kIntersection) return nullptr;
  // Its slot says only how the invocation started, and a demote may have come since.
  if (built_in == spv::BuiltIn::HelperInvocation) return nullptr;
  const auto* found = std::ranges::find(kBuiltInSlots, built_in, &BuiltInSlot::built_in);
  return found == kBuiltInSlots.end() ? nullptr : found;
}

void CheckComputed(const Context& context, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  if (IsLaneMask(built_in) || built_in == SubgroupLocalInvocationId || built_in == SubgroupSize) return;
  if (built_in == HelperInvocation) {
    context.RequireStage(Stage::kFragment);
  } else if (built_in == RayTmaxKHR) {
    context.RequireStage(Stage::kIntersection);
  } else if (built_in == WorkgroupSize || built_in == DeviceIndex || FindLaunchValue(built_in) != nullptr) {
    context.RequireWorkgroups();
  } else {
    Unsupported("the built-in {} in a {} shader", NameOf(built_in), StageName(context.program.stage));
  }
}

Value ComputeBuiltIn(Context& context, spv::BuiltIn built_in) {
  using enum spv::BuiltIn;
  ir::Builder& builder = context.builder;
  CheckComputed(context, built_in);
  if (IsLaneMask(built_in)) return LaneMask(context, built_in);
  if (built_in == HelperInvocation) return builder.Emit(ir::Op::kIsHelper, {1, 1}, {});
  if (built_in == RayTmaxKHR) return builder.Emit(ir::Op::kRayTmax, {32, 1}, {});
  if (built_in == DeviceIndex) return builder.Int(0);
  if (built_in == WorkgroupSize) {
    const auto [x, y, z] = context.shader.info.workgroup_size;
    return builder.Const({32, 3}, {x, y, z});
  }
  const LaunchValue& launch = *FindLaunchValue(built_in);
  std::vector<ir::Operand> components(launch.components);
  for (uint32_t i = 0; i < launch.components; ++i) components[i] = builder.LoadSystemValue(launch.value, i);
  return builder.Vec(components);
}

Value LoadBuiltInInput(Context& context, spv::BuiltIn built_in, ir::Shape shape) {
  ir::Shader& shader = context.shader;
  const auto [entry, is_new] = context.implicit_inputs.try_emplace(built_in);
  if (is_new) {
    const ir::ScalarKind kind = built_in == spv::BuiltIn::FragCoord ? ir::ScalarKind::kFloat : ir::ScalarKind::kInt;
    entry->second = shader.variables.Add({.name = NameOf(built_in),
                                          .mode = ir::Mode::kInput,
                                          .type = shader.types.Vector(shader.types.Scalar(kind, 32), shape.components),
                                          .offset = FindSlot(built_in, shader.info.stage)->offset});
  }
  return context.builder.LoadVar(entry->second);
}

}  // namespace shrike::spirv
