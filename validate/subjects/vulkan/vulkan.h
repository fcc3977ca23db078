// A Vulkan driver. Its option, if it has one, is a part of the device's name.
#pragma once

#include "validate/subjects/subject.h"

namespace shrike::validate {

extern const Subject kVulkan;

}  // namespace shrike::validate
