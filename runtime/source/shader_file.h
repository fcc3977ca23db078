// Shader files, told apart by their extensions in any letter case: .spv, .spvasm, and glslang's for GLSL.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike {

// The end of the file's name from its last dot on, in lower case: ".spv". Empty if there is no dot.
std::string FileExtension(std::string_view path);

bool IsShaderFile(std::string_view path);

// A validated program for each entry point. GLSL is compiled to SPIR-V 1.3 or, if it needs more, to 1.6.
Result<std::vector<SpirvProgram>> LoadShaderFile(std::string_view path, ByteSpan contents);

}  // namespace shrike
