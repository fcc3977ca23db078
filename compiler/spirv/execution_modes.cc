// Execution modes, and the WorkgroupSize constant that overrides one of them.
#include <algorithm>
#include <optional>
#include <string>

#include "compiler/spirv/declarations.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::spirv {
namespace {

constexpr uint32_t kMaxEmittedVertices = 1024;
constexpr uint32_t kMaxGeometryInvocations = 32;

// The vertices of the input primitive that a geometry shader's mode names, or 0.
uint32_t InputVertices(spv::ExecutionMode mode) {
  using enum spv::ExecutionMode;
  constexpr std::array<std::pair<spv::ExecutionMode, uint32_t>, 5> kPrimitives = {
      {{InputPoints, 1}, {InputLines, 2}, {Triangles, 3}, {InputLinesAdjacency, 4}, {InputTrianglesAdjacency, 6}}};
  for (const auto& [primitive, vertices] : kPrimitives) {
    if (primitive == mode) return vertices;
  }
  return 0;
}

void ApplyMode(Context& context, const Instruction& instruction) {
  ir::ShaderInfo& info = context.shader.info;
  const bool is_geometry = info.stage == Stage::kGeometry;
  const auto mode = instruction.As<spv::ExecutionMode>(1);
  switch (mode) {
    using enum spv::ExecutionMode;
    case LocalSize:
    case LocalSizeId:
      context.RequireWorkgroups();
      for (uint32_t i = 0; i < 3; ++i) {
        info.workgroup_size[i] = mode == LocalSize ? instruction[2 + i] : context.ConstantWord(instruction[2 + i]);
      }
      return;
    case Invocations:
      context.RequireStage(Stage::kGeometry);
      info.invocations = instruction[2];
      return;
    case OutputVertices:
      if (is_geometry || info.stage == Stage::kTessControl || info.stage == Stage::kMesh)
        info.output_vertices = instruction[2];
      return;
    case OutputPrimitivesEXT:
      context.RequireStage(Stage::kMesh);
      info.output_primitives = instruction[2];
      return;
    case DenormPreserve:
    case SignedZeroInfNanPreserve:
      context.float_controls.exact |= instruction[2] & kAllFloatSizes;
      return;
    case DenormFlushToZero:
      context.float_controls.flush |= instruction[2] & kAllFloatSizes;
      return;
    case RoundingModeRTZ:
      context.float_controls.toward_zero |= instruction[2] & kAllFloatSizes;
      return;
    // ApplyFastMathDefaults takes these together.
    case FPFastMathDefault:
    // The IR always works this way.
    case RoundingModeRTE:
    case SubgroupUniformControlFlowKHR:
    case MaximallyReconvergesKHR:
      return;
    default:
      context.captures_outputs |= mode == Xfb;
      if (is_geometry && InputVertices(mode) != 0) info.input_vertices = InputVertices(mode);
      if (std::string name = NameOf(mode); !std::isalpha(name[0])) {
        Unsupported("the execution mode {}", name);
      } else if (std::ranges::count(info.modes, name) == 0) {
        info.modes.push_back(std::move(name));
      }
  }
}

// Once one size of float has a default, those without one allow nothing.
void ApplyFastMathDefaults(Context& context) {
  std::optional<uint32_t> fast_sizes;
  for (const Instruction* mode : context.module.execution_modes) {
    if (mode->As<spv::ExecutionMode>(1) != spv::ExecutionMode::FPFastMathDefault) continue;
    context.Begin(*mode);
    const Type& type = context.TypeOf((*mode)[2]);
    const bool is_fast = !type.is_bfloat && AllowsAllRewrites(context.ConstantWord((*mode)[3]));
    fast_sizes = fast_sizes.value_or(0) | (is_fast ? type.shape.bits : 0);
  }
  if (fast_sizes) context.float_controls.exact |= kAllFloatSizes & ~*fast_sizes;
}

void ApplyWorkgroupSizeConstant(Context& context) {
  for (const Instruction* declaration : context.module.declarations) {
    const auto built_in = context.DecorationsOf(declaration->result).Find(spv::Decoration::BuiltIn);
    if (built_in != std::to_underlying(spv::BuiltIn::WorkgroupSize) || declaration->opcode == spv::Op::OpVariable)
      continue;
    context.Begin(*declaration);
    const Object& size = context.Get(declaration->result);
    if (size.type->shape != ir::Shape(32, 3)) Reject("WorkgroupSize is not a vector of three words");
    std::copy_n(size.constant.begin(), 3, context.shader.info.workgroup_size.begin());
  }
}

void CheckCount(uint64_t count, uint32_t limit, std::string_view what) {
  if (count == 0) Reject("the number of {} is 0 or missing", what);
  if (count > limit) Unsupported("more than the limit of {} {}", limit, what);
}

void CheckSizes(const ir::ShaderInfo& info) {
  uint64_t invocations = 1;
  for (const uint32_t size : info.workgroup_size) {
    invocations *= size;
    CheckCount(invocations, ir::kMaxWorkgroupInvocations, "invocations in a workgroup");
  }
  if (info.stage == Stage::kTessControl) CheckCount(info.output_vertices, kMaxPatchVertices, "vertices in a patch");
  if (info.stage == Stage::kMesh) {
    CheckCount(info.output_vertices, kMaxEmittedVertices, "vertices in a mesh");
    CheckCount(info.output_primitives, kMaxEmittedVertices, "primitives in a mesh");
  }
  if (info.stage == Stage::kGeometry) {
    if (info.input_vertices == 0) Reject("no execution mode gives the input primitive");
    CheckCount(std::max(info.output_vertices, 1u), kMaxEmittedVertices, "emitted vertices");
    CheckCount(info.invocations, kMaxGeometryInvocations, "invocations for a primitive");
  }
}

}  // namespace

void ApplyExecutionModes(Context& context) {
  for (const Instruction* mode : context.module.execution_modes) {
    context.Begin(*mode);
    ApplyMode(context, *mode);
  }
  ApplyFastMathDefaults(context);
  if (TraitsOf(context.program.stage).has_workgroups) ApplyWorkgroupSizeConstant(context);
  context.Begin(*context.module.entry_point);
  CheckSizes(context.shader.info);
}

}  // namespace shrike::spirv
