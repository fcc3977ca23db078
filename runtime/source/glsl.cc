#include "runtime/source/glsl.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

#include "runtime/base/limits.h"
#include "runtime/source/confine.h"
#include "runtime/source/glsl_text.h"
#include "runtime/source/includes.h"
#include "runtime/source/instructions.h"
#include "runtime/source/text.h"

namespace shrike {
namespace {

glslang_stage_t GlslangStage(Stage stage) {
  switch (stage) {
    case Stage::kVertex:
      return GLSLANG_STAGE_VERTEX;
    case Stage::kTessControl:
      return GLSLANG_STAGE_TESSCONTROL;
    case Stage::kTessEval:
      return GLSLANG_STAGE_TESSEVALUATION;
    case Stage::kGeometry:
      return GLSLANG_STAGE_GEOMETRY;
    case Stage::kFragment:
      return GLSLANG_STAGE_FRAGMENT;
    case Stage::kCompute:
      return GLSLANG_STAGE_COMPUTE;
    case Stage::kTask:
      return GLSLANG_STAGE_TASK;
    case Stage::kMesh:
      return GLSLANG_STAGE_MESH;
    case Stage::kRayGeneration:
      return GLSLANG_STAGE_RAYGEN;
    case Stage::kIntersection:
      return GLSLANG_STAGE_INTERSECT;
    case Stage::kAnyHit:
      return GLSLANG_STAGE_ANYHIT;
    case Stage::kClosestHit:
      return GLSLANG_STAGE_CLOSESTHIT;
    case Stage::kMiss:
      return GLSLANG_STAGE_MISS;
    case Stage::kCallable:
      return GLSLANG_STAGE_CALLABLE;
  }
  std::unreachable();
}

// Indexed by SpirvVersion.
constexpr std::array kClients = {GLSLANG_TARGET_VULKAN_1_0, GLSLANG_TARGET_VULKAN_1_1, GLSLANG_TARGET_VULKAN_1_1,
                                 GLSLANG_TARGET_VULKAN_1_1, GLSLANG_TARGET_VULKAN_1_2, GLSLANG_TARGET_VULKAN_1_2,
                                 GLSLANG_TARGET_VULKAN_1_3};

// The version of a shader that has no #version line, as for glslang's command.
constexpr int kDefaultGlslVersion = 100;
constexpr int kMessages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT;
constexpr int kHlslMessages = kMessages | GLSLANG_MSG_READ_HLSL_BIT | GLSLANG_MSG_HLSL_OFFSETS_BIT;
constexpr size_t kLongestVersionLine = 64;

// What glslang's callbacks work with. An error waits here, since it must not unwind through the library.
struct Includer {
  std::optional<IncludeSplicer> splicer;
  std::deque<glsl_include_result_t> results;
  Result<void> status;
};

glsl_include_result_t* IncludeHeader(void* context, const char* header, const char* /*includer*/, size_t depth) {
  Includer& includer = *static_cast<Includer*>(context);
  if (!includer.splicer || !includer.status) return nullptr;
  includer.status = Guard([&] {
    const auto& [name, text] = includer.splicer->Include(header, depth);
    includer.results.push_back({name.c_str(), text.data(), text.size()});
  });
  return includer.status ? &includer.results.back() : nullptr;
}

int KeepHeader(void* /*context*/, glsl_include_result_t* /*result*/) { return 0; }

std::string PreambleOf(const SourceOptions& options, bool enables_includes) {
  std::string preamble = enables_includes ? "#extension GL_GOOGLE_include_directive : enable\n" : "";
  for (std::string define : options.defines) {
    if (const size_t equals = define.find('='); equals != std::string::npos) define[equals] = ' ';
    preamble += fmt::format("#define {}\n", define);
  }
  return preamble;
}

// Of glslang's debug information, only the lines and the files' names are wanted: it also holds the text of every
// header. The lines of a shader inside a script are made to count from the script's start.
std::vector<uint32_t> WithLinesAlone(std::span<const uint32_t> module, const OwnText& own) {
  using enum spv::Op;
  std::vector<uint32_t> words(module.begin(), module.begin() + kSpirvHeaderWords);
  uint32_t own_file = 0;
  for (const SpirvInstruction& instruction : SplitInstructions(module)) {
    auto [op, operands] = instruction;
    if (op == OpString && own_file == 0 && instruction.String(1) == own.name) own_file = operands[0];
    const bool is_header = op == OpSource && operands.size() > 2 && operands[2] != own_file;
    if (is_header || op == OpSourceContinued || op == OpModuleProcessed) continue;
    if (op == OpSource) operands = operands.first(2);
    words.push_back((operands.size() + 1) << spv::WordCountShift | std::to_underlying(op));
    words.insert(words.end(), operands.begin(), operands.end());
    if (op == OpLine && operands[0] == own_file) words[words.size() - 2] += own.first_line - 1;
  }
  return words;
}

std::vector<uint32_t> Link(glslang_shader_t* shader, const glslang_input_t& input, const OwnText& own,
                           bool keep_lines) {
  const std::unique_ptr<glslang_program_t, void (*)(glslang_program_t*)> program(glslang_program_create(),
                                                                                 glslang_program_delete);
  glslang_program_add_shader(program.get(), shader);
  const bool linked = glslang_program_link(program.get(), input.messages) && glslang_program_map_io(program.get());
  const std::string_view log = glslang_program_get_info_log(program.get());
  // In HLSL that is only a warning.
  if (log.contains("Entry point not found")) Reject("the entry point is not there: name its function with --entry");
  if (!linked) RejectWithLog(log, own);
  if (keep_lines) glslang_program_set_source_file(program.get(), input.stage, own.name.c_str());
  glslang_spv_options_t options = {.generate_debug_info = keep_lines,
                                   .disable_optimizer = input.language != GLSLANG_SOURCE_HLSL};
  glslang_program_SPIRV_generate_with_options(program.get(), input.stage, &options);
  const uint32_t* first = glslang_program_SPIRV_get_ptr(program.get());
  std::vector<uint32_t> words(first, first + glslang_program_SPIRV_get_size(program.get()));
  return keep_lines ? WithLinesAlone(words, own) : words;
}

std::vector<uint32_t> Compile(const ShaderSource& source, SpirvVersion version, const SourceOptions& options,
                              const AllowTime& allow_time) {
  static const bool initialized = glslang_initialize_process() != 0;
  SHRIKE_CHECK(initialized);
  Includer includer;
  OwnText own = {.first_line = source.first_line};
  std::string text(source.text);
  if (!source.path.empty() && (options.keep_lines || text.contains("include"))) {
    includer.splicer.emplace(text, source.path, source.first_line, options.include_folders);
    own.name = includer.splicer->shader().name;
    text = includer.splicer->shader().text;
  }
  const glslang_input_t input = {
      .language = source.is_hlsl ? GLSLANG_SOURCE_HLSL : GLSLANG_SOURCE_GLSL,
      .stage = GlslangStage(source.stage),
      .client = GLSLANG_CLIENT_VULKAN,
      .client_version = kClients[std::to_underlying(version)],
      .target_language = GLSLANG_TARGET_SPV,
      .target_language_version =
          static_cast<glslang_target_language_version_t>(GLSLANG_TARGET_SPV_1_0 | std::to_underlying(version) << 8),
      .code = text.c_str(),
      .default_version = kDefaultGlslVersion,
      .default_profile = GLSLANG_NO_PROFILE,
      .messages = static_cast<glslang_messages_t>(source.is_hlsl ? kHlslMessages : kMessages),
      .resource = glslang_default_resource(),
      .callbacks = {IncludeHeader, IncludeHeader, KeepHeader},
      .callbacks_ctx = &includer,
  };
  const std::unique_ptr<glslang_shader_t, void (*)(glslang_shader_t*)> shader(glslang_shader_create(&input),
                                                                              glslang_shader_delete);
  const std::string preamble = PreambleOf(options, includer.splicer && !source.is_hlsl);
  glslang_shader_set_preamble(shader.get(), preamble.c_str());
  glslang_shader_set_options(shader.get(), GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_AUTO_MAP_LOCATIONS);
  if (source.is_hlsl) glslang_shader_set_entry_point(shader.get(), options.HlslEntry().c_str());
  const bool preprocessed = glslang_shader_preprocess(shader.get(), &input) != 0;
  Unwrap(includer.status);
  if (!preprocessed) RejectWithLog(glslang_shader_get_info_log(shader.get()), own);
  const std::string_view expanded = glslang_shader_get_preprocessed_code(shader.get());
  CheckExpandedSource(expanded, own);
  // The original text is parsed, as by glslang's command.
  const std::string whole = includer.splicer ? std::move(*includer.splicer).Finish() : text;
  allow_time(std::max(expanded.size(), whole.size()));
  glslang_shader_set_preprocessed_code(shader.get(), whole.c_str());
  if (!glslang_shader_parse(shader.get(), &input)) RejectWithLog(glslang_shader_get_info_log(shader.get()), own);
  return Link(shader.get(), input, own, options.keep_lines && includer.splicer);
}

void CheckText(std::string_view text, size_t first_line) {
  CheckLimit("the GLSL's size in bytes", text.size(), kMaxGlslBytes);
  RejectZeroBytes(text, first_line);
}

// Builds the tables for the text's language and #version in this process, so that not each child builds them on its
// own clock.
void PrepareVersion(const ShaderSource& source, SpirvVersion version) {
  const std::vector<Directive> directives = FindDirectives(source.text);
  const auto found = std::ranges::find(directives, "version", &Directive::name);
  if (found == directives.end() && !source.is_hlsl) return;
  const std::string line = source.is_hlsl ? "" : "#version " + found->argument.substr(0, kLongestVersionLine);
  std::ignore = Guard([&] { return Compile({line, source.stage, source.is_hlsl}, version, {}, [](size_t) {}); });
}

}  // namespace

Result<std::vector<uint32_t>> CompileGlsl(std::string_view text, Stage stage, SpirvVersion version, size_t first_line) {
  return Guard([&] {
    CheckText(text, first_line);
    return Compile({.text = text, .stage = stage, .first_line = first_line}, version, {}, [](size_t) {});
  });
}

Result<std::vector<uint32_t>> CompileConfined(const ShaderSource& source, SpirvVersion version,
                                              const SourceOptions& options) {
  return Guard([&] {
    CheckText(source.text, source.first_line);
    PrepareVersion(source, version);
    return RunConfined([&](const AllowTime& allow_time) { return Compile(source, version, options, allow_time); });
  });
}

void PrepareGlsl() {
  for (const char* version : {"310 es", "430", "450", "460"})
    Unwrap(CompileGlsl(fmt::format("#version {}\nvoid main() {{}}", version), Stage::kCompute));
}

}  // namespace shrike
