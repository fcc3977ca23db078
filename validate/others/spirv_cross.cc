#include "validate/others/spirv_cross.h"

#include <spirv_cross/spirv_cross_c.h>

#include <array>
#include <memory>
#include <utility>

#include "runtime/base/error.h"

namespace shrike::validate {
namespace {

// Indexed by Stage.
constexpr std::array kExecutionModels = {SpvExecutionModelVertex,
                                         SpvExecutionModelTessellationControl,
                                         SpvExecutionModelTessellationEvaluation,
                                         SpvExecutionModelGeometry,
                                         SpvExecutionModelFragment,
                                         SpvExecutionModelGLCompute};

// What it writes in place of an instruction that it does not know.
constexpr std::string_view kUnimplemented = "// unimplemented";

}  // namespace

std::string SpirvCrossVersion() {
  std::array<unsigned, 3> version = {};
  spvc_get_version(&version[0], &version[1], &version[2]);
  return fmt::format("SPIRV-Cross, C API {}.{}.{} {}", version[0], version[1], version[2],
                     spvc_get_commit_revision_and_timestamp());
}

std::string CrossToGlsl(const SpirvProgram& program) {
  spvc_context context = nullptr;
  SHRIKE_CHECK(spvc_context_create(&context) == SPVC_SUCCESS);
  const std::unique_ptr<spvc_context_s, void (*)(spvc_context)> owner(context, spvc_context_destroy);
  const auto require = [&](spvc_result result) {
    if (result != SPVC_SUCCESS) Unsupported("spirv-cross refuses it: {}", spvc_context_get_last_error_string(context));
  };
  spvc_parsed_ir parsed = nullptr;
  require(spvc_context_parse_spirv(context, program.words.data(), program.words.size(), &parsed));
  spvc_compiler compiler = nullptr;
  require(
      spvc_context_create_compiler(context, SPVC_BACKEND_GLSL, parsed, SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler));
  require(spvc_compiler_set_entry_point(compiler, program.entry_point.c_str(),
                                        kExecutionModels[std::to_underlying(program.stage)]));
  spvc_compiler_options options = nullptr;
  require(spvc_compiler_create_compiler_options(compiler, &options));
  require(spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, SPVC_TRUE));
  require(spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460));
  require(spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, SPVC_FALSE));
  require(spvc_compiler_install_compiler_options(compiler, options));
  const char* source = nullptr;
  require(spvc_compiler_compile(compiler, &source));
  const std::string_view text = source;
  if (const size_t gap = text.find(kUnimplemented); gap != std::string_view::npos)
    Unsupported("spirv-cross refuses it: {}", text.substr(gap, text.find('\n', gap) - gap));
  return std::string(text);
}

}  // namespace shrike::validate
