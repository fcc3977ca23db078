// AmberScript's top level, and its shaders.
#include "runtime/amber/amber_script.h"

#include <algorithm>

#include "runtime/amber/syntax.h"

namespace shrike::amber {
namespace {

constexpr std::string_view kPassthroughShader = R"(#version 450
layout(location = 0) in vec4 position;
void main() { gl_Position = position; }
)";

constexpr Choice<std::optional<Stage>> kShaderTypes[] = {
    {"vertex", Stage::kVertex},
    {"tessellation_control", Stage::kTessControl},
    {"tessellation_evaluation", Stage::kTessEval},
    {"geometry", Stage::kGeometry},
    {"fragment", Stage::kFragment},
    {"compute", Stage::kCompute},
    {"multi", std::nullopt},
};

constexpr Choice<ShaderLanguage> kLanguages[] = {
    {"GLSL", ShaderLanguage::kGlsl},          {"HLSL", ShaderLanguage::kHlsl},
    {"SPIRV-ASM", ShaderLanguage::kAssembly}, {"SPIRV-HEX", ShaderLanguage::kHex},
    {"SPIRV-BIN", ShaderLanguage::kBinary},
};

constexpr Choice<SpirvVersion> kTargets[] = {
    {"spv1.0", SpirvVersion::k10},          {"spv1.1", SpirvVersion::k11},    {"spv1.2", SpirvVersion::k12},
    {"spv1.3", SpirvVersion::k13},          {"spv1.4", SpirvVersion::k14},    {"spv1.5", SpirvVersion::k15},
    {"spv1.6", SpirvVersion::k16},          {"vulkan1.0", SpirvVersion::k10}, {"vulkan1.1", SpirvVersion::k13},
    {"vulkan1.1spv1.4", SpirvVersion::k14}, {"vulkan1.2", SpirvVersion::k15}, {"vulkan1.3", SpirvVersion::k16},
    {"vulkan1.4", SpirvVersion::k16},
};

// The lines after this one, up to a line that starts with END.
Passage ParseText(Tokens& tokens, std::string_view block) {
  const Passage passage = tokens.TakeLines([](std::string_view line) {
    return line.starts_with("END") && (line.size() == 3 || std::string_view(" \t\r#").contains(line[3]));
  });
  if (!tokens.SkipBlankLines()) Reject("line {}: this {} has no END", passage.first_line - 1, block);
  tokens.Expect("END");
  return passage;
}

void ParseVirtualFile(Parser& parser) {
  const std::string_view path = parser.tokens.Word("a path");
  parser.files.Declare(path, ParseText(parser.tokens, "VIRTUAL_FILE"));
}

void ParseShader(Parser& parser) {
  Tokens& tokens = parser.tokens;
  const std::optional<Stage> stage = ParseShaderType(tokens);
  parser.shaders.Declare(tokens.Word("the shader's name"), parser.script.shaders.size());
  if (tokens.Accept("PASSTHROUGH")) {
    if (stage != Stage::kVertex) Reject("only a vertex shader can be PASSTHROUGH");
    AddShader(parser.script, {kPassthroughShader, tokens.line()}, {ShaderLanguage::kGlsl, stage, SpirvVersion::k10},
              {});
    return;
  }
  if (tokens.Peek() == "OPENCL-C") Unsupported("a shader in {}", tokens.Peek());
  ShaderForm form = {tokens.Choose("GLSL, HLSL, SPIRV-ASM, SPIRV-HEX, SPIRV-BIN or PASSTHROUGH", kLanguages), stage};
  if (tokens.Accept("TARGET_ENV")) form.version = tokens.Choose("a target such as spv1.3 or vulkan1.2", kTargets);
  if (tokens.Accept("FILE")) {
    AddShaderFile(parser.script, tokens.Word("a file's name"), form, parser.origin);
    return;
  }
  if (form.language == ShaderLanguage::kBinary) tokens.Unexpected("FILE, which SPIRV-BIN needs");
  const Passage source = tokens.Accept("VIRTUAL_FILE") ? parser.files.Parse(tokens) : ParseText(tokens, "SHADER");
  AddShader(parser.script, source, form, parser.origin);
}

void ParseRequirement(Parser& parser) { parser.script.Require(parser.tokens.Word("a name")); }

// Engines count fuel, and have no use for the timeout.
void ParseSetting(Parser& parser) {
  parser.tokens.Expect("ENGINE_DATA");
  parser.tokens.Expect("fence_timeout_ms");
  parser.tokens.Unsigned("the timeout");
}

void ParseRepeat(Parser& parser) {
  Block block = {.repeats = parser.tokens.Unsigned("the number of repeats")};
  if (block.repeats == 0) Reject("the number of repeats must be at least 1");
  CheckLimit("the number of repeats", block.repeats, kMaxRepeats);
  for (parser.tokens.EndLine(); parser.tokens.InBlock("REPEAT"); parser.tokens.EndLine()) {
    block.commands.push_back(ParseCommand(parser));
  }
  parser.script.blocks.push_back(std::move(block));
}

constexpr Choice<void (*)(Parser&)> kDeclarations[] = {
    {"BUFFER", ParseBuffer},
    {"DERIVE_PIPELINE", ParseDerivedPipeline},
    {"DEVICE_EXTENSION", ParseRequirement},
    {"DEVICE_FEATURE", ParseRequirement},
    {"DEVICE_PROPERTY", ParseRequirement},
    {"IMAGE", ParseImage},
    {"INSTANCE_EXTENSION", ParseRequirement},
    {"PIPELINE", ParsePipeline},
    {"REPEAT", ParseRepeat},
    {"SAMPLER", ParseSampler},
    {"SET", ParseSetting},
    {"SHADER", ParseShader},
    {"STRUCT", ParseStructure},
    {"VIRTUAL_FILE", ParseVirtualFile},
};

}  // namespace

std::optional<Stage> ParseShaderType(Tokens& tokens) {
  for (const std::string_view type : {"ray_generation", "any_hit", "closest_hit", "miss", "intersection", "callable"}) {
    if (tokens.Accept(type)) Unsupported("ray tracing: a {} shader needs the capability RayTracingKHR", type);
  }
  return tokens.Choose("a shader type such as vertex, fragment or compute", kShaderTypes);
}

Script ParseAmberScript(Tokens& tokens, uint32_t subgroup_size, const ScriptOrigin& origin) {
  Parser parser = {.tokens = tokens, .origin = origin, .subgroup_size = subgroup_size};
  for (; tokens.SkipBlankLines(); tokens.EndLine()) {
    const auto* declaration = std::ranges::find(kDeclarations, tokens.Peek(), &Choice<void (*)(Parser&)>::first);
    if (declaration == std::end(kDeclarations)) {
      parser.script.blocks.push_back({.commands = {ParseCommand(parser)}});
    } else {
      tokens.Expect(declaration->first);
      declaration->second(parser);
    }
  }
  for (const Series& series : parser.series) WriteSeries(series, parser.script.buffers[series.buffer]);
  return std::move(parser.script);
}

}  // namespace shrike::amber
