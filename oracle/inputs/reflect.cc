#include "oracle/inputs/reflect.h"

#include <algorithm>
#include <map>
#include <utility>

#include "oracle/inputs/usage.h"
#include "oracle/spirv/module.h"
#include "runtime/image/format.h"

namespace shrike::oracle {
namespace {

using Home = GlobalVariable::Home;
using Mode = spv::ExecutionMode;

uint32_t Narrow(uint64_t size) { return static_cast<uint32_t>(std::min<uint64_t>(size, UINT32_MAX)); }

DataType Vector(const SpirvType& scalar, uint32_t count) {
  using enum DataType::Kind;
  if (scalar.kind == SpirvType::Kind::kBfloat) return {.kind = kFloat, .bits = 16, .count = count, .is_bfloat = true};
  const DataType::Kind kind = scalar.kind == SpirvType::Kind::kFloat  ? kFloat
                              : scalar.kind == SpirvType::Kind::kBool ? kBool
                              : scalar.is_signed                      ? kInt
                                                                      : kUint;
  return {.kind = kind, .bits = 8 * scalar.ScalarBytes(), .count = count};
}

class Reflector {
 public:
  explicit Reflector(const SpirvModule& module) : module_(module), usage_(FindUsage(module)) {}

  Interface Run() && {
    interface_.stage = module_.stage();
    interface_.workgroup_size = module_.workgroup_size();
    interface_.prints = usage_.prints;
    interface_.asks_residency = usage_.asks_residency;
    if (usage_.calls_shaders) interface_.call_scalars = 0;
    interface_.index_limit = usage_.index_limit;
    interface_.has_float_controls = usage_.has_float_controls;
    interface_.divides_by_input = usage_.divides_by_input;
    interface_.divides_signed = usage_.divides_signed;
    for (const GlobalVariable& variable : module_.variables()) AddVariable(variable);
    for (const SpirvType* pointer : usage_.integer_pointers) {
      interface_.integer_pointees.push_back(Convert(module_.PointeeLayout(*pointer)));
    }
    if (usage_.has_scene_addresses) interface_.AddSceneAddresses();
    // Pointees come last, because they may hold the pointers to themselves.
    while (!pointers_.empty()) {
      const auto [id, pointer] = pointers_.back();
      pointers_.pop_back();
      const DataTypeId pointee = Convert(module_.PointeeLayout(*pointer));
      interface_.types[id].element = pointee;
    }
    ReadModes();
    return std::move(interface_);
  }

 private:
  DataTypeId Convert(const Layout& layout) {
    if (const auto found = converted_.find(&layout); found != converted_.end()) return found->second;
    const DataTypeId id = interface_.AddType(Describe(layout));
    if (layout.type->kind == SpirvType::Kind::kPointer) pointers_.emplace_back(id, layout.type);
    return converted_[&layout] = id;
  }

  DataType Describe(const Layout& layout) {
    using enum DataType::Kind;
    const SpirvType& type = *layout.type;
    if (type.kind == SpirvType::Kind::kPointer) {
      if (!type.IsPhysicalPointer()) Unsupported("a logical pointer in a buffer or an input");
      return {.kind = kPointer, .stride = module_.Decoration(type.id, spv::Decoration::ArrayStride).value_or(0)};
    }
    if (type.kind == SpirvType::Kind::kStruct) {
      DataType whole = {.kind = kStruct};
      for (const Layout::Field& field : layout.fields)
        whole.fields.push_back({Narrow(field.offset), Convert(*field.layout)});
      return whole;
    }
    if (!type.IsSequence()) return Vector(type, 1);
    const SpirvType& scalar = type.Scalar();
    const bool packed = layout.stride == scalar.ScalarBytes();
    if (type.kind == SpirvType::Kind::kVector && packed) return Vector(scalar, type.length);
    if (type.kind == SpirvType::Kind::kMatrix && packed) {
      const DataTypeId row = interface_.AddType(Vector(scalar, type.length));
      return {.kind = kMatrix, .count = type.element->length, .stride = Narrow(layout.element->stride), .element = row};
    }
    return {.kind = type.kind == SpirvType::Kind::kMatrix ? kMatrix : kArray,
            .count = type.kind == SpirvType::Kind::kRuntimeArray ? 0 : type.length,
            .stride = Narrow(layout.stride),
            .element = Convert(*layout.element)};
  }

  ImageNeed DescribeImage(const SpirvType& type, Id variable) const {
    const SpirvType& sampled = *type.element;
    const bool attachment = type.image.dim == spv::Dim::SubpassData;
    const image::FormatInfo* format = image::FindSpirvFormat(std::to_underlying(type.image.format));
    const TexelKind integer = sampled.is_signed ? TexelKind::kInt : TexelKind::kUint;
    return {.dim = type.image.Dim(),
            .arrayed = type.image.arrayed,
            .multisampled = type.image.multisampled,
            .kind = sampled.kind == SpirvType::Kind::kInt ? integer : TexelKind::kFloat,
            .bits = sampled.bits,
            .format = format == nullptr ? Format::kUndefined : format->format,
            .storage = type.image.storage && !attachment,
            .input_attachment = attachment,
            .depth = usage_.compared.contains(variable) || usage_.compared.contains(type.id)};
  }

  // `buffer` is null unless the descriptor is one, and `type` is that of any other.
  void AddResource(const GlobalVariable& variable, const SpirvType& type, const Layout* buffer) {
    ResourceNeed need = {.set = variable.set, .binding = variable.binding, .count = variable.array_length};
    need.scene = type.kind == SpirvType::Kind::kScene;
    if (buffer != nullptr) need.buffer = Convert(*buffer);
    if (type.kind == SpirvType::Kind::kImage) need.image = DescribeImage(type, variable.id);
    if (type.kind == SpirvType::Kind::kSampledImage) need.image = DescribeImage(*type.element, variable.id);
    need.sampler = type.kind == SpirvType::Kind::kSampler || type.kind == SpirvType::Kind::kSampledImage;
    interface_.resources.push_back(need);
  }

  void AddViews(const GlobalVariable& variable) {
    for (const SpirvType* view : usage_.views[variable.id]) {
      if (view == variable.type) continue;
      const Layout* layout = view->IsOpaque() ? nullptr : &module_.LayoutIn(spv::StorageClass::Uniform, *view);
      if (variable.home == Home::kPushConstants) {
        interface_.push_constants.push_back(Convert(module_.LayoutIn(variable.storage, *view)));
      } else if (variable.home != Home::kWorkgroup) {
        AddResource(variable, *view, layout);
      }
    }
  }

  void AddInput(const GlobalVariable& variable, std::vector<StageInput>& inputs) {
    const Layout& layout = *variable.layout;
    const auto is_flat = [](const auto& find) {
      return find(spv::Decoration::Flat) || find(spv::Decoration::PerPrimitiveEXT);
    };
    const bool flat = is_flat([&](spv::Decoration decoration) { return module_.Decoration(variable.id, decoration); });
    if (layout.type->kind != SpirvType::Kind::kStruct)
      return inputs.push_back({variable.offset, Convert(layout), flat});
    for (uint32_t i = 0; i < layout.fields.size(); ++i) {
      const auto find = [&](spv::Decoration decoration) {
        return module_.MemberDecoration(layout.type->id, i, decoration);
      };
      inputs.push_back({Narrow(variable.offset + layout.fields[i].offset), Convert(*layout.fields[i].layout),
                        flat || is_flat(find)});
    }
  }

  void NoteCallData(const GlobalVariable& variable) {
    if (interface_.call_scalars)
      interface_.call_scalars = std::max(*interface_.call_scalars, Narrow(variable.type->scalars));
  }

  void AddVariable(const GlobalVariable& variable) {
    AddViews(variable);
    if (variable.IsHeap()) return;
    switch (variable.home) {
      case Home::kBuffer:
      case Home::kOpaque:
        return AddResource(variable, variable.type->Scalar(),
                           variable.home == Home::kBuffer ? variable.layout : nullptr);
      case Home::kPayload:
        NoteCallData(variable);
        return interface_.payloads.push_back(Convert(*variable.layout));
      case Home::kPrimitiveOutputs:
        return interface_.primitive_outputs.push_back({variable.offset, Convert(*variable.layout)});
      case Home::kPushConstants:
        return interface_.push_constants.push_back(Convert(*variable.layout));
      case Home::kInputs:
        return AddInput(variable, interface_.inputs);
      case Home::kVertexInputs:
        interface_.vertices_per_primitive = std::max(interface_.vertices_per_primitive, variable.array_length);
        return AddInput(variable, interface_.vertex_inputs);
      case Home::kOutputs:
        return interface_.outputs.push_back({variable.offset, Convert(*variable.layout)});
      case Home::kPatchOutputs:
        return interface_.patch_outputs.push_back({variable.offset, Convert(*variable.layout)});
      case Home::kPrivate:
        if (variable.storage != spv::StorageClass::Private) NoteCallData(variable);
        return;
      case Home::kComputed:
      case Home::kWorkgroup:
        return;
    }
  }

  uint32_t ModeOperand(Mode mode, uint32_t otherwise) const {
    const ExecutionMode* found = module_.FindMode(mode);
    return found == nullptr || found->operands.empty() ? otherwise : found->operands[0];
  }

  void ReadModes() {
    interface_.triangle_domain =
        module_.FindMode(Mode::Quads) == nullptr && module_.FindMode(Mode::Isolines) == nullptr;
    if (interface_.stage == Stage::kTessControl) {
      // The evaluation shader may be the one to give the size of the patch. The output arrays have it too.
      uint32_t declared = 1;
      for (const GlobalVariable& variable : module_.variables()) {
        if (variable.home == Home::kOutputs) declared = std::max(declared, variable.array_length);
      }
      interface_.invocations_per_primitive = ModeOperand(Mode::OutputVertices, declared);
    }
    if (interface_.stage == Stage::kMesh)
      interface_.mesh_size = {ModeOperand(Mode::OutputVertices, 0), ModeOperand(Mode::OutputPrimitivesEXT, 0)};
    if (interface_.stage != Stage::kGeometry) return;
    interface_.invocations_per_primitive = ModeOperand(Mode::Invocations, 1);
    interface_.max_emitted_vertices = ModeOperand(Mode::OutputVertices, 0);
    for (const auto& [mode, vertices] :
         {std::pair(Mode::InputPoints, 1U), std::pair(Mode::InputLines, 2U), std::pair(Mode::Triangles, 3U),
          std::pair(Mode::InputLinesAdjacency, 4U), std::pair(Mode::InputTrianglesAdjacency, 6U)}) {
      if (module_.FindMode(mode) != nullptr) interface_.vertices_per_primitive = vertices;
    }
  }

  const SpirvModule& module_;
  Usage usage_;
  Interface interface_;
  std::map<const Layout*, DataTypeId> converted_;
  // Those whose pointees are still to be converted.
  std::vector<std::pair<DataTypeId, const SpirvType*>> pointers_;
};

}  // namespace

Result<Interface> Reflect(const SpirvModule& module) {
  return Guard([&] { return Reflector(module).Run(); });
}

Result<Interface> Reflect(const SpirvProgram& program) {
  return Guard([&] { return Unwrap(Reflect(Unwrap(SpirvModule::Parse(program)))); });
}

}  // namespace shrike::oracle
