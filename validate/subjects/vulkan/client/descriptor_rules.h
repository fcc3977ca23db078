// Whether a job's descriptors suit its shaders and the device. Each function is Unsupported where they do not.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "validate/subjects/vulkan/client/bindings.h"
#include "validate/subjects/vulkan/client/context.h"
#include "validate/subjects/vulkan/client/job.h"

namespace shrike::validate::vulkan {

// The descriptors that the shaders can reach at a binding point.
std::span<const Descriptor> ElementsOf(const Job& job, const BindingPoint& point, const Binding& binding);

using DescriptorCounts = std::map<VkDescriptorType, uint32_t>;
DescriptorCounts CountDescriptors(const Context& context, const Job& job, const Bindings& bindings);

// For a binding that has a view.
void CheckView(const Context& context, const Binding& binding, const Descriptor& descriptor);
void CheckSampler(const Context& context, const SamplerState& state, bool needs_normalized);

}  // namespace shrike::validate::vulkan
