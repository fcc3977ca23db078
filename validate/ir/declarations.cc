// The rules for what stands outside the code: the shader's limits, its variables and its functions' parameters.
#include <algorithm>

#include "runtime/base/limits.h"
#include "validate/ir/checks.h"

namespace shrike::validate {
namespace {

using ir::Mode;

constexpr uint32_t kMaxEmittedVertices = 1024;
constexpr uint32_t kMaxLoweredBytes = 1 << 24;

void CheckInfo(const ir::ShaderInfo& info, ErrorList& errors) {
  uint64_t invocations = 1;
  for (const uint32_t size : info.workgroup_size) invocations *= std::min(size, ir::kMaxWorkgroupInvocations + 1);
  const uint32_t most = TraitsOf(info.stage).has_workgroups ? ir::kMaxWorkgroupInvocations : 1;
  errors.Require(invocations >= 1 && invocations <= most, {}, "the workgroup must have 1 to {} invocations", most);
  errors.Require(std::max(info.shared_bytes, info.scratch_bytes) <= kMaxLoweredBytes, {},
                 "shared and scratch memory have at most {} bytes each", kMaxLoweredBytes);
  if (info.stage == Stage::kTessControl) {
    errors.Require(info.output_vertices >= 1 && info.output_vertices <= kMaxPatchVertices, {},
                   "a patch has 1 to {} vertices", kMaxPatchVertices);
  }
  if (info.stage == Stage::kMesh) {
    errors.Require(std::min(info.output_vertices, info.output_primitives) >= 1 &&
                       std::max(info.output_vertices, info.output_primitives) <= kMaxEmittedVertices,
                   {}, "a mesh has 1 to {} vertices, and as many primitives", kMaxEmittedVertices);
  }
  if (info.stage == Stage::kGeometry) {
    errors.Require(info.input_vertices >= 1 && info.input_vertices <= 6, {}, "a primitive has 1 to 6 vertices");
    errors.Require(info.output_vertices <= kMaxEmittedVertices, {}, "at most {} vertices are emitted",
                   kMaxEmittedVertices);
    errors.Require(info.invocations >= 1 && info.invocations <= 128, {}, "a primitive has 1 to 128 invocations");
  }
}

void CheckVariable(const ir::Shader& shader, const ir::Variable& var, ErrorList& errors) {
  const auto require = [&](bool holds, fmt::format_string<const std::string&> rule) {
    return errors.Require(holds, {}, rule, var.name);
  };
  if (!require(shader.types.alive(var.type), "variable {:?} must have a type")) return;
  const ir::Type& type = shader[var.type];
  require(StageHasMode(shader.info.stage, var.mode) && var.mode != Mode::kScratch && var.mode != Mode::kConstant &&
              var.mode != Mode::kGlobal,
          "variable {:?} cannot have this mode in this stage");
  require(var.mode == Mode::kFunction ? shader.functions.alive(var.function) : !var.function,
          "variable {:?} must have an owner exactly if its mode is function");
  require(!type.unsized || var.mode == Mode::kStorage || var.mode == Mode::kUniform,
          "variable {:?} is not a buffer, so it cannot hold a runtime array");
  require(!var.aliased || var.mode == Mode::kShared, "variable {:?} is not shared, so it cannot be aliased");
  const bool has_storage = IsLocal(var.mode) || var.mode == Mode::kShared;
  const bool is_bounded = has_storage || KeepsDerefs(var.mode) || var.mode == Mode::kPayload;
  errors.Require(!is_bounded || std::max(type.size, type.scalars) <= kMaxVariableBytes, {},
                 "variable {:?} is larger than the limit of {} bytes", var.name, kMaxVariableBytes);
  if (!var.initializer.empty()) {
    require(has_storage || (IsStageOutput(var.mode) && shader.info.stage != Stage::kMesh),
            "variable {:?} cannot have an initializer in this mode");
    require(var.initializer.size() == type.size, "variable {:?} must have an initializer of its own size");
  }
  if (IsStageInput(var.mode) || IsStageOutput(var.mode)) {
    const uint64_t end = uint64_t{var.offset} + type.size;
    const uint32_t limit = var.offset < kBuiltInBytes ? slot::kFirstDeviceWord : LocationOffset(kMaxLocations);
    require(var.offset % 4 == 0 && end <= limit && type.scalars <= limit,
            "variable {:?} must lie among the built-ins or the locations of its record");
  }
  if (var.mode == Mode::kImage) {
    require(type.is_leaf() && type.shape() == ir::Shape(32, 1), "variable {:?} holds a handle, which is one word");
    require(var.usage == ir::ImageUsage::kScene ? !var.sampler : var.sampler || var.usage != ir::ImageUsage::kNone,
            "variable {:?} must be an image, a sampler, both, or a scene");
  }
  if (var.mode == Mode::kRayQuery) {
    const ir::Type* element = &type;
    while (element->kind == ir::Type::Kind::kArray && element->stride == shader[element->element].size)
      element = &shader[element->element];
    require(element->is_leaf() && element->shape() == ir::Shape(32, 1),
            "variable {:?} holds ray queries, so it must be a word or a packed array of words");
  }
}

void CheckParam(const ir::Shader& shader, const ir::Param& param, ErrorList& errors) {
  const bool valid = param.shape == ir::kPointer
                         ? shader.types.alive(param.type) && StageHasMode(shader.info.stage, param.mode)
                         : ir::IsBitSize(param.shape.bits) && param.shape.components - 1u < ir::kMaxComponents;
  errors.Require(valid, {}, "a parameter must be a value, or a deref with a mode and a type");
}

}  // namespace

bool StageHasMode(Stage stage, Mode mode) {
  switch (mode) {
    case Mode::kShared:
      return TraitsOf(stage).has_workgroups;
    case Mode::kInput:
      return TraitsOf(stage).has_inputs;
    case Mode::kOutput:
      return TraitsOf(stage).has_records && stage != Stage::kTessControl && !kRayStages.contains(stage);
    case Mode::kVertexInput:
      return TraitsOf(stage).reads_vertices || stage == Stage::kFragment;
    case Mode::kVertexOutput:
      return stage == Stage::kTessControl || stage == Stage::kMesh;
    case Mode::kPatchOutput:
      return stage == Stage::kTessControl;
    case Mode::kPrimitiveOutput:
      return stage == Stage::kMesh;
    case Mode::kPayload:
      return kStagesWithPayload.contains(stage);
    case Mode::kCallData:
      return kRayStages.contains(stage);
    default:
      return true;
  }
}

void CheckDeclarations(const ir::Shader& shader, const Outline& /*outline*/, ErrorList& errors) {
  CheckInfo(shader.info, errors);
  errors.Require(shader.functions.alive(shader.entry) && shader[shader.entry].params.empty(), {},
                 "there must be an entry function, without parameters");
  for (const ir::VarId var : shader.variables.ids()) CheckVariable(shader, shader[var], errors);
  for (const ir::FunctionId function : shader.functions.ids()) {
    for (const ir::Param& param : shader[function].params) CheckParam(shader, param, errors);
  }
}

}  // namespace shrike::validate
