#include "validate/subjects/spirv_cross/spirv_cross.h"

#include <spirv_cross/spirv_cross_c.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/source/glsl.h"
#include "runtime/source/instructions.h"
#include "validate/finding/foreign_text.h"
#include "validate/isolate/worker.h"

namespace shrike::validate {
namespace {

constexpr std::string_view kGlslangStep = "glslang";

struct StageNames {
  Stage stage;
  SpvExecutionModel model;
  std::string_view extension;
};

const StageNames& NamesOf(Stage stage) {
  static constexpr auto kNames =
      std::to_array<StageNames>({{Stage::kVertex, SpvExecutionModelVertex, "vert"},
                                 {Stage::kTessControl, SpvExecutionModelTessellationControl, "tesc"},
                                 {Stage::kTessEval, SpvExecutionModelTessellationEvaluation, "tese"},
                                 {Stage::kGeometry, SpvExecutionModelGeometry, "geom"},
                                 {Stage::kFragment, SpvExecutionModelFragment, "frag"},
                                 {Stage::kCompute, SpvExecutionModelGLCompute, "comp"}});
  return *std::ranges::find(kNames, stage, &StageNames::stage);
}

// What it writes in place of an instruction that it does not know.
constexpr std::string_view kUnimplemented = "// unimplemented";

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
  require(spvc_compiler_set_entry_point(compiler, program.entry_point.c_str(), NamesOf(program.stage).model));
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

// SPIR-V lets either tessellation stage declare the primitive and the patch's size. GLSL gives each to one stage.
bool LeavesModeToOtherStage(const SpirvProgram& program) {
  return std::ranges::none_of(SplitInstructions(program.words), [&](const SpirvInstruction& instr) {
    using enum spv::ExecutionMode;
    if (instr.op != spv::Op::OpExecutionMode) return false;
    const auto mode = static_cast<spv::ExecutionMode>(instr.operands[1]);
    if (program.stage == Stage::kTessControl) return mode == OutputVertices;
    return mode == Triangles || mode == Quads || mode == Isolines;
  });
}

// Subgroup operations need 1.3.
SpirvVersion VersionFor(const SpirvProgram& program) {
  return std::max(static_cast<SpirvVersion>(program.words[1] >> 8 & 0xff), SpirvVersion::k13);
}

std::vector<uint32_t> CrossAndBack(const Transformation& work) {
  const std::string glsl = CrossToGlsl(work.program);
  this_worker::Hold(glsl);
  this_worker::Enter(kSpirvCross.name, kGlslangStep);
  Result<std::vector<uint32_t>> words = CompileGlsl(glsl, work.program.stage, VersionFor(work.program));
  if (words || words.error().kind != Error::Kind::kInvalid) return Unwrap(std::move(words));
  const std::string complaint = words.error().message.substr(0, words.error().message.find('\n'));
  if (complaint.starts_with("Linking tessellation") && LeavesModeToOtherStage(work.program))
    Unsupported("GLSL cannot say it: {}", complaint);
  throw Found{{FindingKind::kInvalidIr, std::string(kSpirvCross.name), EssenceOf(complaint),
               "its GLSL does not compile: " + complaint}};
}

std::string CrossCommands(const Transformation& work, std::string_view in, std::string_view out) {
  return fmt::format(
      "spirv-cross --vulkan-semantics --version 460 --no-es --entry {0} --stage {1} {2}.spv --output {3}.glsl\n"
      "glslang -V --amb --aml --target-env spirv1.{4} -S {1} {3}.glsl -o {3}.spv\n",
      QuoteForShell(work.program.entry_point), NamesOf(work.program.stage).extension, in, out,
      std::to_underlying(VersionFor(work.program)));
}

// Optimised code has shapes that no front end gives.
SubjectUses SometimesOptimizeFirst(Random& random) {
  SubjectUses uses = {{std::string(kSpirvCross.name)}};
  if (random.OneIn(2)) uses.insert(uses.begin(), {"spirv-opt", {random.Pick({"-O", "-Os"})}});
  return uses;
}

}  // namespace

const Subject kSpirvCross = {.name = "spirv-cross",
                             .summary = "Judge spirv-cross: to GLSL, and back through glslang",
                             .transform = CrossAndBack,
                             .version = SpirvCrossVersion,
                             .commands = CrossCommands,
                             .output_name = "crossed",
                             .features = {.float_controls = false},
                             .choose = SometimesOptimizeFirst};

}  // namespace shrike::validate
