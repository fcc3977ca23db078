#include "compiler/emulator/launch_registers.h"

namespace shrike::emulator {
namespace {

void SetWindow(Wave& wave, uint32_t reg, abi::Window window) { wave.sgprs.Write(reg, {abi::WindowAddress(window)}, 2); }

// `of` takes the invocation's number in its group.
template <typename Function>
void SetVgpr(Wave& wave, uint32_t reg, Function of) {
  if (reg >= wave.machine.program.executable.vgprs) return;
  Lanes values;
  for (uint32_t lane = 0; lane < kLanes; ++lane) values[lane] = of(wave.number * kLanes + lane);
  wave.vgprs.Write(reg, wave.exec(), values);
}

void SetComputeRegisters(Wave& wave, const abi::Kernel& kernel, const Case& launch, const Group& group) {
  uint32_t stride = 1;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    wave.sgprs.Write(abi::sgpr::kWorkgroupId + axis, {group.workgroup_id[axis]});
    wave.sgprs.Write(abi::sgpr::kWorkgroupCount + axis, {launch.workgroups[axis]});
    const uint32_t extent = kernel.workgroup_size[axis];
    SetVgpr(wave, abi::vgpr::kLocalId + axis,
            [&](uint32_t index) { return extent == 1 ? 0 : index / stride % extent; });
    stride *= extent;
  }
  wave.sgprs.Write(abi::sgpr::kSubgroupId, {wave.number});
  SetVgpr(wave, abi::vgpr::kLocalIndex, [](uint32_t index) { return index; });
}

void SetGraphicsRegisters(Wave& wave, const Case& launch, const Group& group) {
  SetWindow(wave, abi::sgpr::kInputs, abi::Window::kInputs);
  SetWindow(wave, abi::sgpr::kOutputs, abi::Window::kOutputs);
  SetVgpr(wave, abi::vgpr::kRecordOffset, [](uint32_t index) { return index * abi::kRecordStride; });
  if (!TraitsOf(launch.stage).reads_vertices && !launch.vertex_inputs) return;
  SetVgpr(wave, abi::vgpr::kVertexOffset, [&](uint32_t index) {
    const uint64_t primitive = (group.first_invocation + index) / launch.invocations_per_primitive;
    return (primitive - group.first_primitive) * launch.vertices_per_primitive * abi::kRecordStride;
  });
}

}  // namespace

void SetLaunchRegisters(Wave& wave, const abi::Kernel& kernel, const Case& launch, const Group& group) {
  SetWindow(wave, abi::sgpr::kDescriptors, abi::Window::kDescriptors);
  SetWindow(wave, abi::sgpr::kPushConstants, abi::Window::kPushConstants);
  if (TraitsOf(kernel.stage).has_workgroups) {
    SetComputeRegisters(wave, kernel, launch, group);
  } else {
    SetGraphicsRegisters(wave, launch, group);
  }
}

}  // namespace shrike::emulator
