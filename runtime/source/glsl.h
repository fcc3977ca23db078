// GLSL and HLSL to SPIR-V for Vulkan, through glslang.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/base/limits.h"
#include "runtime/device/stage.h"
#include "runtime/source/options.h"
#include "runtime/source/spirv.h"

namespace shrike {

// Compiles for the first Vulkan version that has `version`, without optimising or validating. Bindings and locations
// that the text leaves out are assigned as by `glslang --amb --aml`. Messages count lines from `first_line`.
Result<std::vector<uint32_t>> CompileGlsl(std::string_view text, Stage stage, SpirvVersion version = SpirvVersion::k13,
                                          size_t first_line = 1);

// A shader that a user wrote.
struct ShaderSource {
  std::string_view text;
  Stage stage = Stage::kCompute;
  bool is_hlsl = false;
  // The file that holds the text, from `first_line` on. Without one, nothing can be included, so no file is read.
  std::string_view path = {};
  size_t first_line = 1;
};

// As CompileGlsl, but glslang runs in a child process, and within the limits on its memory and time. If it crashes, the
// text is unsupported. HLSL is optimised, since that is how glslang makes it legal.
Result<std::vector<uint32_t>> CompileConfined(const ShaderSource& source, SpirvVersion version,
                                              const SourceOptions& options = {});

// glslang builds tables for each version of GLSL that it meets, which takes far longer than compiling a shader. This
// builds those of the usual versions, for a process that is about to fork many children.
void PrepareGlsl();

}  // namespace shrike
