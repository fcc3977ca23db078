// GLSL to SPIR-V for Vulkan, through glslang.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/device/stage.h"
#include "runtime/source/spirv.h"

namespace shrike {

inline constexpr size_t kMaxGlslBytes = size_t{4} << 20;
// In one expression.
inline constexpr size_t kMaxGlslOperators = 2048;

// Compiles for the first Vulkan version that has `version`, without optimising or validating. Bindings and locations
// that the text leaves out are assigned as by `glslang --amb --aml`. Messages count lines from `first_line`.
Result<std::vector<uint32_t>> CompileGlsl(std::string_view text, Stage stage, SpirvVersion version = SpirvVersion::k13,
                                          size_t first_line = 1);

// glslang builds tables for each version of GLSL that it meets, which takes far longer than compiling a shader. This
// builds those of the usual versions, for a process that is about to fork many children.
void PrepareGlsl();

}  // namespace shrike
