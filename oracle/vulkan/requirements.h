// What a module asks of a device, whatever it is launched on.
#pragma once

#include "oracle/spirv/module.h"
#include "oracle/vulkan/context.h"

namespace shrike::oracle::vulkan {

// Unsupported, with the name of a capability, extension, feature or limit, unless the device may be given the module.
void CheckModule(const Context& context, const SpirvModule& module);

// Whether the module's results may depend on how invocations form subgroups.
bool UsesSubgroups(const SpirvModule& module);

VkShaderStageFlagBits StageFlag(Stage stage);

}  // namespace shrike::oracle::vulkan
