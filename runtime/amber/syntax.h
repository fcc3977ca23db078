// The pieces of syntax that AmberScript and VkScript share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/amber/script.h"
#include "runtime/amber/tokens.h"
#include "runtime/source/spirv.h"

namespace shrike::amber {

enum class ShaderLanguage : uint8_t { kGlsl, kHlsl, kAssembly, kHex, kBinary };

// A shader as a script declares it. Without a `version`, it gets the first SPIR-V version in which it is valid.
struct ShaderForm {
  ShaderLanguage language = ShaderLanguage::kGlsl;
  std::optional<Stage> stage = {};
  std::optional<SpirvVersion> version = {};
};

// A shader whose text stands in the script, and one in a file that the script names.
ShaderId AddShader(Script& script, const Passage& source, const ShaderForm& form, const ScriptOrigin& origin);
ShaderId AddShaderFile(Script& script, std::string_view name, const ShaderForm& form, const ScriptOrigin& origin);

// Rejects a use whose entry point the shader lacks.
void CheckEntryPoint(const Script& script, const ShaderUse& use);

// One to four amounts, each perhaps a percentage.
std::vector<Tolerance> ParseTolerances(Tokens& tokens);

// The rest of the line: at least one number.
std::vector<Number> ParseValues(Tokens& tokens, const DataType& type);

std::array<uint32_t, 3> ParseWorkgroups(Tokens& tokens);

}  // namespace shrike::amber
