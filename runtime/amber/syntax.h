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

enum class ShaderLanguage : uint8_t { kGlsl, kAssembly, kHex };

// Without a `version`, the shader gets the first SPIR-V version in which it is valid.
ShaderId AddShader(Script& script, const Passage& source, ShaderLanguage language, std::optional<Stage> stage,
                   std::optional<SpirvVersion> version);

// Rejects a use whose entry point the shader lacks.
void CheckEntryPoint(const Script& script, const ShaderUse& use);

// One to four amounts, each perhaps a percentage.
std::vector<Tolerance> ParseTolerances(Tokens& tokens);

// The rest of the line: at least one number.
std::vector<Number> ParseValues(Tokens& tokens, const DataType& type);

std::array<uint32_t, 3> ParseWorkgroups(Tokens& tokens);

}  // namespace shrike::amber
