// A job's descriptors and push constants, on the device.
#pragma once

#include <vector>

#include "validate/subjects/vulkan/client/bindings.h"
#include "validate/subjects/vulkan/client/job.h"
#include "validate/subjects/vulkan/client/session.h"

namespace shrike::validate::vulkan {

struct BoundLayout {
  VkPipelineLayout layout = VK_NULL_HANDLE;
  // Equal for layouts that are compatible.
  std::vector<uint32_t> key;
};

// Binds what the shaders use. Unsupported if the job's descriptors do not suit them, or the device.
BoundLayout BindResources(Session& session, const Job& job, const Bindings& bindings, VkPipelineBindPoint point);

}  // namespace shrike::validate::vulkan
