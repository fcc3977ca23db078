// SPIRV-Cross, as a library.
#pragma once

#include <string>
#include <string_view>

#include "runtime/device/case.h"

namespace shrike::validate {

// The options under which the command does what CrossToGlsl does.
inline constexpr std::string_view kSpirvCrossCommand = "spirv-cross --vulkan-semantics --version 460 --no-es";

std::string SpirvCrossVersion();

// Vulkan GLSL. A refusal that it states itself abandons the enclosing Guard, as unsupported.
std::string CrossToGlsl(const SpirvProgram& program);

}  // namespace shrike::validate
