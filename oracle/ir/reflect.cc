// The interface variables give nearly everything, however far the shader was lowered. The code adds the types behind
// device addresses, and the shortest array with a variable index.
#include "oracle/ir/reflect.h"

#include <algorithm>
#include <optional>

#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "runtime/image/format.h"

namespace shrike::oracle {
namespace {

using ir::Mode;

// By ir::ScalarKind.
constexpr DataType::Kind kScalarKinds[] = {DataType::Kind::kUint, DataType::Kind::kInt, DataType::Kind::kFloat,
                                           DataType::Kind::kBool};

class Reflector {
 public:
  explicit Reflector(const ir::Shader& shader) : shader_(shader) {}

  Interface Run() && {
    DescribeStage();
    for (const ir::VarId variable : shader_.variables.ids()) AddVariable(shader_[variable]);
    for (const ir::InstrId instr : ir::AllInstrs(shader_)) Inspect(instr);
    return std::move(interface_);
  }

 private:
  void DescribeStage() {
    const ir::ShaderInfo& info = shader_.info;
    interface_.stage = info.stage;
    interface_.workgroup_size = info.workgroup_size;
    interface_.vertices_per_primitive = info.input_vertices;
    interface_.triangle_domain =
        std::ranges::none_of(info.modes, [](const std::string& mode) { return mode == "Quads" || mode == "Isolines"; });
    if (info.stage == Stage::kTessControl) interface_.invocations_per_primitive = info.output_vertices;
    if (info.stage == Stage::kMesh) interface_.mesh_size = {info.output_vertices, info.output_primitives};
    if (info.stage != Stage::kGeometry) return;
    interface_.invocations_per_primitive = info.invocations;
    interface_.max_emitted_vertices = info.output_vertices;
  }

  DataTypeId Convert(ir::TypeId id) {
    if (const std::optional<DataTypeId> known = converted_.Get(id)) return *known;
    const ir::Type& type = shader_[id];
    DataType data;
    if (type.kind == ir::Type::Kind::kStruct) {
      data.kind = DataType::Kind::kStruct;
      for (const ir::Member& member : type.members) data.fields.push_back({member.offset, Convert(member.type)});
    } else if (type.kind == ir::Type::Kind::kScalar || (type.is_leaf() && type.stride == ir::MemoryBytes(type.bits))) {
      data = {.kind = kScalarKinds[static_cast<size_t>(type.scalar)],
              .bits = 8 * ir::MemoryBytes(type.bits),
              .count = type.shape().components};
    } else {
      data = {.kind = DataType::Kind::kArray,
              .count = type.length,
              .stride = type.stride,
              .element = Convert(type.element)};
    }
    converted_[id] = interface_.AddType(std::move(data));
    return *converted_[id];
  }

  void AddVariable(const ir::Variable& variable) {
    if (!ir::IsInterface(variable.mode)) return;
    if (variable.mode == Mode::kCallData)
      interface_.call_scalars = std::max(interface_.call_scalars.value_or(0), shader_[variable.type].scalars);
    if (KeepsDerefs(variable.mode)) return;
    const DataTypeId type = Convert(variable.type);
    if (variable.mode == Mode::kPayload) {
      interface_.payloads.push_back(type);
    } else if (variable.mode == Mode::kPrimitiveOutput) {
      interface_.primitive_outputs.push_back({variable.offset, type});
    } else if (ir::IsStageInput(variable.mode)) {
      (variable.mode == Mode::kInput ? interface_.inputs : interface_.vertex_inputs)
          .push_back({variable.offset, type,
                      variable.interpolation == ir::Interpolation::kFlat ||
                          variable.interpolation == ir::Interpolation::kPerPrimitive});
    } else if (ir::IsStageOutput(variable.mode)) {
      (variable.mode == Mode::kPatchOutput ? interface_.patch_outputs : interface_.outputs)
          .push_back({variable.offset, type});
    } else if (variable.mode == Mode::kPush) {
      interface_.push_constants.push_back(type);
    } else {
      AddResource(variable, type);
    }
  }

  void AddResource(const ir::Variable& variable, DataTypeId type) {
    ResourceNeed need = {
        .set = variable.set, .binding = variable.binding, .count = variable.count, .sampler = variable.sampler};
    if (variable.mode != Mode::kImage) {
      need.buffer = type;
    } else if (variable.usage == ir::ImageUsage::kScene) {
      need.scene = true;
    } else if (variable.usage != ir::ImageUsage::kNone) {
      need.image = {
          .dim = variable.dim,
          .arrayed = variable.arrayed,
          .multisampled = variable.multisampled,
          .kind = variable.texel,
          .bits = image::FindFormat(variable.format) == nullptr ? 32 : image::FindFormat(variable.format)->value_bits,
          .format = variable.format,
          .storage = variable.usage == ir::ImageUsage::kStorage,
          .input_attachment = variable.usage == ir::ImageUsage::kAttachment,
          .depth = variable.depth};
    }
    interface_.resources.push_back(need);
  }

  void Inspect(ir::InstrId id) {
    const ir::Instr& instr = shader_[id];
    if (instr.op == ir::Op::kPrint) interface_.prints = true;
    if (instr.op == ir::Op::kReportHit) interface_.call_scalars = interface_.call_scalars.value_or(0);
    interface_.asks_residency |= instr.attrs.residency;
    const bool takes_scene = instr.op == ir::Op::kTraceRay || instr.op == ir::Op::kQueryStart;
    if (takes_scene && shader_.shape(shader_.operand(id, 1)).bits == 64) interface_.AddSceneAddresses();
    if (instr.op == ir::Op::kDerefCast && instr.attrs.mode == Mode::kGlobal) {
      std::vector<DataTypeId>& pointees = interface_.integer_pointees;
      const DataTypeId type = Convert(instr.attrs.type);
      if (std::ranges::find(pointees, type) == pointees.end()) pointees.push_back(type);
    }
    if (instr.op == ir::Op::kDerefArray && !ir::AsConstant(shader_, shader_.operand(id, 1))) {
      const uint32_t length = shader_[ir::PointeeOf(shader_, shader_.operand(id, 0)).type].length;
      if (length != 0 && (interface_.index_limit == 0 || length < interface_.index_limit))
        interface_.index_limit = length;
    }
  }

  const ir::Shader& shader_;
  Interface interface_;
  ir::IdMap<ir::TypeId, std::optional<DataTypeId>> converted_;
};

}  // namespace

Interface Reflect(const ir::Shader& shader) { return Reflector(shader).Run(); }

}  // namespace shrike::oracle
