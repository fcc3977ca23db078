#include "runtime/source/glsl.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>

#include "runtime/base/limits.h"
#include "runtime/source/confine.h"
#include "runtime/source/text.h"

namespace shrike {
namespace {

// Indexed by Stage.
constexpr std::array kStages = {GLSLANG_STAGE_VERTEX,   GLSLANG_STAGE_TESSCONTROL, GLSLANG_STAGE_TESSEVALUATION,
                                GLSLANG_STAGE_GEOMETRY, GLSLANG_STAGE_FRAGMENT,    GLSLANG_STAGE_COMPUTE};

// Indexed by SpirvVersion.
constexpr std::array kClients = {GLSLANG_TARGET_VULKAN_1_0, GLSLANG_TARGET_VULKAN_1_1, GLSLANG_TARGET_VULKAN_1_1,
                                 GLSLANG_TARGET_VULKAN_1_1, GLSLANG_TARGET_VULKAN_1_2, GLSLANG_TARGET_VULKAN_1_2,
                                 GLSLANG_TARGET_VULKAN_1_3};

// The version of a shader that has no #version line, as for glslang's command.
constexpr int kDefaultGlslVersion = 100;
constexpr int kMessages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT;
constexpr size_t kLongestVersionLine = 64;

// Rejects with the log's first error, which reads "ERROR: 0:LINE: cause" if it has a line.
[[noreturn]] void RejectWithLog(std::string_view log, size_t first_line) {
  constexpr std::string_view kError = "ERROR: ";
  if (const size_t start = log.find(kError); start != std::string_view::npos) log.remove_prefix(start + kError.size());
  log = log.substr(0, log.find('\n'));
  log = log.substr(0, log.find_last_not_of(' ') + 1);
  std::string place;
  if (log.starts_with("0:")) {
    uint32_t line = 0;
    const auto [end, error] = std::from_chars(log.begin() + 2, log.end(), line);
    if (error == std::errc()) {
      place = fmt::format("line {}", first_line - 1 + line);
      log = {end, log.end()};
    }
  }
  if (log.ends_with("memory exhausted"))
    Unsupported("{}: the code is nested past the limit of glslang's parser", place);
  Reject("{}{}", place, log);
}

// glslang walks an expression recursively, so a long chain of operators would overflow its stack. In preprocessed text,
// the operators of the open parentheses, each since its last comma, bound the depth of the tree.
void CheckExpressionDepth(std::string_view text, size_t line) {
  constexpr std::string_view kOperators = "+-*/%<>=&|^?.[";
  size_t depth = 0;
  std::vector<size_t> enclosing = {0};
  for (const char letter : text) {
    line += letter == '\n';
    if (letter == '(') enclosing.push_back(depth);
    if (letter == ')' && enclosing.size() > 1) {
      depth = enclosing.back();
      enclosing.pop_back();
    }
    if (letter == ',' || letter == ';') depth = enclosing.back();
    if (kOperators.contains(letter) && ++depth > kMaxGlslOperators) {
      Unsupported("line {}: an expression passes the limit of {} operators", line, kMaxGlslOperators);
    }
  }
}

// glslang's time is quadratic in the functions. In preprocessed text, each is an outermost brace after a parenthesis.
void CheckBrackets(std::string_view text, size_t line) {
  size_t depth = 0;
  size_t functions = 0;
  char previous = ' ';
  for (const char letter : text) {
    line += letter == '\n';
    if (letter == '{' && depth == 0 && previous == ')' && ++functions > kMaxGlslFunctions) {
      Unsupported("line {}: there are more functions than the limit of {}", line, kMaxGlslFunctions);
    }
    if ((letter == '(' || letter == '[' || letter == '{') && ++depth > kMaxGlslBrackets) {
      Unsupported("line {}: brackets are nested past the limit of {}", line, kMaxGlslBrackets);
    }
    if ((letter == ')' || letter == ']' || letter == '}') && depth > 0) --depth;
    if (letter != ' ' && letter != '\n') previous = letter;
  }
}

glsl_include_result_t* RefuseInclude(void* /*context*/, const char* /*header*/, const char* /*includer*/,
                                     size_t /*depth*/) {
  return nullptr;
}

std::vector<uint32_t> Compile(std::string_view source, Stage shader_stage, SpirvVersion version, size_t first_line,
                              const AllowTime& allow_time) {
  static const bool initialized = glslang_initialize_process() != 0;
  SHRIKE_CHECK(initialized);
  const std::string text(source);
  const glslang_stage_t stage = kStages[std::to_underlying(shader_stage)];
  const glslang_input_t input = {
      .language = GLSLANG_SOURCE_GLSL,
      .stage = stage,
      .client = GLSLANG_CLIENT_VULKAN,
      .client_version = kClients[std::to_underlying(version)],
      .target_language = GLSLANG_TARGET_SPV,
      .target_language_version =
          static_cast<glslang_target_language_version_t>(GLSLANG_TARGET_SPV_1_0 | std::to_underlying(version) << 8),
      .code = text.c_str(),
      .default_version = kDefaultGlslVersion,
      .default_profile = GLSLANG_NO_PROFILE,
      .messages = static_cast<glslang_messages_t>(kMessages),
      .resource = glslang_default_resource(),
      .callbacks = {.include_system = RefuseInclude, .include_local = RefuseInclude},
  };
  const std::unique_ptr<glslang_shader_t, void (*)(glslang_shader_t*)> shader(glslang_shader_create(&input),
                                                                              glslang_shader_delete);
  glslang_shader_set_options(shader.get(), GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_AUTO_MAP_LOCATIONS);
  if (!glslang_shader_preprocess(shader.get(), &input))
    RejectWithLog(glslang_shader_get_info_log(shader.get()), first_line);
  const std::string_view expanded = glslang_shader_get_preprocessed_code(shader.get());
  CheckLimit("the size in bytes of the GLSL with its macros expanded", expanded.size(), kMaxGlslBytes);
  CheckBrackets(expanded, first_line);
  CheckExpressionDepth(expanded, first_line);
  allow_time(std::max(expanded.size(), text.size()));
  // The original text is parsed, as by glslang's command.
  glslang_shader_set_preprocessed_code(shader.get(), text.c_str());
  if (!glslang_shader_parse(shader.get(), &input)) RejectWithLog(glslang_shader_get_info_log(shader.get()), first_line);

  const std::unique_ptr<glslang_program_t, void (*)(glslang_program_t*)> program(glslang_program_create(),
                                                                                 glslang_program_delete);
  glslang_program_add_shader(program.get(), shader.get());
  if (!glslang_program_link(program.get(), kMessages) || !glslang_program_map_io(program.get())) {
    RejectWithLog(glslang_program_get_info_log(program.get()), first_line);
  }
  glslang_spv_options_t options = {.disable_optimizer = true};
  glslang_program_SPIRV_generate_with_options(program.get(), stage, &options);
  const uint32_t* words = glslang_program_SPIRV_get_ptr(program.get());
  return {words, words + glslang_program_SPIRV_get_size(program.get())};
}

void CheckText(std::string_view text, size_t first_line) {
  CheckLimit("the GLSL's size in bytes", text.size(), kMaxGlslBytes);
  RejectZeroBytes(text, first_line);
}

// Builds the tables for the text's #version in this process, so that not each child builds them on its own clock.
void PrepareVersion(std::string_view text, Stage stage, SpirvVersion version) {
  for (const auto range : std::views::split(text, '\n')) {
    const std::string_view line(range.begin(), range.end());
    const std::string_view lead = line.substr(0, line.find_first_not_of("# \t"));
    if (!lead.contains('#') || !line.substr(lead.size()).starts_with("version")) continue;
    std::ignore = CompileGlsl(line.substr(0, kLongestVersionLine), stage, version);
    return;
  }
}

}  // namespace

Result<std::vector<uint32_t>> CompileGlsl(std::string_view text, Stage stage, SpirvVersion version, size_t first_line) {
  return Guard([&] {
    CheckText(text, first_line);
    return Compile(text, stage, version, first_line, [](size_t) {});
  });
}

Result<std::vector<uint32_t>> CompileGlslConfined(std::string_view text, Stage stage, SpirvVersion version,
                                                  size_t first_line) {
  return Guard([&] {
    CheckText(text, first_line);
    PrepareVersion(text, stage, version);
    return RunConfined(
        [&](const AllowTime& allow_time) { return Compile(text, stage, version, first_line, allow_time); });
  });
}

void PrepareGlsl() {
  for (const char* version : {"310 es", "430", "450", "460"})
    Unwrap(CompileGlsl(fmt::format("#version {}\nvoid main() {{}}", version), Stage::kCompute));
}

}  // namespace shrike
