// SPIRV-Cross, as a library, to Vulkan GLSL; and glslang on the way back.
#pragma once

#include "validate/subjects/subject.h"

namespace shrike::validate {

extern const Subject kSpirvCross;

}  // namespace shrike::validate
