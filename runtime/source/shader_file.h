// Shader files, told apart by their extensions in any letter case: .spv, .spvasm, and glslang's for GLSL and HLSL.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"
#include "runtime/source/options.h"

namespace shrike {

// The end of the file's name from its last dot on, in lower case: ".spv". Empty if there is no dot.
std::string FileExtension(std::string_view path);

bool IsShaderFile(std::string_view path);

// By our name for it, by its extension without the dot, or by its name in `#pragma shader_stage`.
std::optional<Stage> FindSourceStage(std::string_view name);

// A .glsl or .hlsl file need not be a shader that can be compiled alone. Any other file is kShader, without being read.
enum class SourceRole : uint8_t { kShader, kHeader, kShaderWithoutStage };
SourceRole RoleOfFile(const std::string& path, const SourceOptions& options);

// A validated program for each entry point. Source is compiled to SPIR-V 1.3 or, if it needs more, to 1.6. What it
// includes is read from beside `path`.
Result<std::vector<SpirvProgram>> LoadShaderFile(std::string_view path, ByteSpan contents,
                                                 const SourceOptions& options = {});

}  // namespace shrike
