// One pass indexes the module's global definitions and decorations. Then each interface variable's type is walked,
// assigning locations as the Vulkan specification's "Location and Component Assignment" does.
#include "runtime/raster/interface.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "runtime/base/limits.h"
#include "runtime/source/instructions.h"
#include "runtime/source/spirv.h"

namespace shrike::raster {
namespace {

using spv::Op;

constexpr uint32_t kMaxTypeVisits = 1 << 16;
constexpr uint32_t kMaxDistances = 8;
constexpr uint32_t kNoMember = std::numeric_limits<uint32_t>::max();

// Of an id, or of a member of a structure.
struct Decorations {
  std::optional<uint32_t> location;
  uint32_t component = 0;
  bool second_source = false;
  Interpolation interpolation = Interpolation::kPerspective;
  std::optional<spv::BuiltIn> built_in;
  std::optional<uint32_t> spec_id;
};

class Scanner {
 public:
  explicit Scanner(const SpirvProgram& program) : program_(program) {}

  Interface Scan() {
    const std::vector<EntryPoint> entry_points = Unwrap(ListEntryPoints(program_.words));
    const auto entry = std::ranges::find_if(entry_points, [&](const EntryPoint& candidate) {
      return candidate.name == program_.entry_point && candidate.stage == program_.stage;
    });
    if (entry == entry_points.end()) {
      Reject("the shader has no {} entry point \"{}\"", StageName(program_.stage), program_.entry_point);
    }
    for (const SpirvInstruction& instruction : SplitInstructions(program_.words)) Index(instruction, entry->function);
    for (const uint32_t variable : entry->interface) AddVariable(variable);
    if (TraitsOf(program_.stage).has_workgroups) interface_.workgroup_size = WorkgroupSize();
    return std::move(interface_);
  }

 private:
  void Index(const SpirvInstruction& instruction, uint32_t entry_function) {
    const std::span<const uint32_t> operands = instruction.operands;
    switch (instruction.op) {
      case Op::OpCapability:
        clips_ |= operands[0] == std::to_underlying(spv::Capability::ClipDistance);
        culls_ |= operands[0] == std::to_underlying(spv::Capability::CullDistance);
        break;
      case Op::OpExtInstImport:
        interface_.prints |= instruction.String(1) == "NonSemantic.DebugPrintf";
        break;
      case Op::OpExecutionMode:
      case Op::OpExecutionModeId:
        if (operands[0] == entry_function && (operands[1] == std::to_underlying(spv::ExecutionMode::LocalSize) ||
                                              operands[1] == std::to_underlying(spv::ExecutionMode::LocalSizeId))) {
          local_size_ = instruction;
        }
        break;
      case Op::OpDecorate:
        Decorate(operands[0], kNoMember, operands.subspan(1));
        break;
      case Op::OpMemberDecorate:
        Decorate(operands[0], operands[1], operands.subspan(2));
        break;
      case Op::OpGroupDecorate:
        for (const uint32_t target : operands.subspan(1)) ApplyGroup(operands[0], target, kNoMember);
        break;
      case Op::OpGroupMemberDecorate:
        for (size_t i = 1; i + 1 < operands.size(); i += 2) ApplyGroup(operands[0], operands[i], operands[i + 1]);
        break;
      case Op::OpTypeInt:
      case Op::OpTypeFloat:
      case Op::OpTypeVector:
      case Op::OpTypeMatrix:
      case Op::OpTypeArray:
      case Op::OpTypeStruct:
      case Op::OpTypePointer:
        definitions_[operands[0]] = instruction;
        break;
      case Op::OpConstant:
      case Op::OpSpecConstant:
      case Op::OpConstantComposite:
      case Op::OpSpecConstantComposite:
      case Op::OpVariable:
        definitions_[operands[1]] = instruction;
        break;
      default:
        break;
    }
  }

  void Decorate(uint32_t id, uint32_t member, std::span<const uint32_t> operands) {
    decorations_.emplace(std::pair(id, member), operands);
    if (operands[0] == std::to_underlying(spv::Decoration::BuiltIn) &&
        operands[1] == std::to_underlying(spv::BuiltIn::WorkgroupSize)) {
      workgroup_size_id_ = id;
    }
  }

  void ApplyGroup(uint32_t group, uint32_t id, uint32_t member) { groups_.emplace(std::pair(id, member), group); }

  // Adds the target's own decorations to those that it inherits.
  Decorations Decorated(uint32_t id, uint32_t member, Decorations result = {}) const {
    std::vector<std::pair<uint32_t, uint32_t>> sources = {{id, member}};
    for (auto [it, end] = groups_.equal_range({id, member}); it != end; ++it)
      sources.emplace_back(it->second, kNoMember);
    for (const auto& source : sources) {
      for (auto [it, end] = decorations_.equal_range(source); it != end; ++it) {
        const auto decoration = static_cast<spv::Decoration>(it->second.front());
        const uint32_t value = it->second.back();
        if (decoration == spv::Decoration::Location) result.location = value;
        if (decoration == spv::Decoration::Component) result.component = value % 4;
        if (decoration == spv::Decoration::Index) result.second_source = value != 0;
        if (decoration == spv::Decoration::Flat) result.interpolation = Interpolation::kFlat;
        if (decoration == spv::Decoration::NoPerspective) result.interpolation = Interpolation::kNoPerspective;
        if (decoration == spv::Decoration::BuiltIn) result.built_in = static_cast<spv::BuiltIn>(value);
        if (decoration == spv::Decoration::SpecId) result.spec_id = value;
        if (decoration == spv::Decoration::PerVertexKHR) Unsupported("a fragment input for each vertex, in a draw");
      }
    }
    return result;
  }

  // OpNop for a definition that the index leaves out.
  SpirvInstruction Definition(uint32_t id) const {
    const auto found = definitions_.find(id);
    return found == definitions_.end() ? SpirvInstruction{} : found->second;
  }

  std::optional<uint32_t> Constant(uint32_t id) const {
    const SpirvInstruction constant = Definition(id);
    if (constant.op != Op::OpConstant && constant.op != Op::OpSpecConstant) return std::nullopt;
    const std::optional<uint32_t> spec_id = Decorated(id, kNoMember).spec_id;
    return spec_id && program_.specialization.contains(*spec_id) ? program_.specialization.at(*spec_id)
                                                                 : constant.operands[2];
  }

  uint32_t ArrayLength(const SpirvInstruction& array) const {
    const std::optional<uint32_t> length = array.op == Op::OpTypeArray ? Constant(array.operands[2]) : std::nullopt;
    if (!length) Unsupported("a stage input or output whose length is not a plain constant");
    return *length;
  }

  std::optional<uint32_t> WorkgroupSize() const {
    const SpirvInstruction source = workgroup_size_id_ ? Definition(*workgroup_size_id_) : local_size_;
    if (source.operands.size() != 5) return std::nullopt;
    uint64_t product = 1;
    for (const uint32_t operand : source.operands.subspan(2)) {
      const std::optional<uint32_t> size = source.op == Op::OpExecutionMode ? operand : Constant(operand);
      if (!size) return std::nullopt;
      product = std::min<uint64_t>(product * *size, std::numeric_limits<uint32_t>::max());
    }
    return product;
  }

  void AddVariable(uint32_t id) {
    const SpirvInstruction variable = Definition(id);
    if (variable.op != Op::OpVariable) return;
    const auto storage = static_cast<spv::StorageClass>(variable.operands[2]);
    if (storage != spv::StorageClass::Input && storage != spv::StorageClass::Output) return;
    layout_ = storage == spv::StorageClass::Input ? &interface_.inputs : &interface_.outputs;
    location_ = 0;
    AddMember(Definition(variable.operands[0]).operands[2], Decorated(id, kNoMember), 0);
  }

  // A variable, or a member of a structure.
  void AddMember(uint32_t type, const Decorations& decorations, uint32_t depth) {
    if (!decorations.built_in) {
      if (decorations.location) location_ = *decorations.location;
      if (decorations.second_source) location_ += kSecondSourceLocation;
      AddValue(type, decorations, depth);
    } else if (decorations.built_in == spv::BuiltIn::SampleMask) {
      layout_->sample_mask = true;
    } else if (decorations.built_in == spv::BuiltIn::ClipDistance && clips_) {
      // GLSL declares the distances in every vertex shader, but the capabilities only if it uses them.
      layout_->clip_distances = std::min(ArrayLength(Definition(type)), kMaxDistances);
    } else if (decorations.built_in == spv::BuiltIn::CullDistance && culls_) {
      layout_->cull_distances = std::min(ArrayLength(Definition(type)), kMaxDistances);
    }
  }

  void AddValue(uint32_t type_id, const Decorations& decorations, uint32_t depth) {
    if (depth > kMaxTypeDepth || ++visits_ > kMaxTypeVisits) {
      Unsupported("stage inputs and outputs pass the limit of {} levels or {} parts", kMaxTypeDepth, kMaxTypeVisits);
    }
    const SpirvInstruction type = Definition(type_id);
    if (type.op == Op::OpTypeStruct) {
      for (uint32_t member = 0; member + 1 < type.operands.size(); ++member) {
        const Decorations inherited = {.interpolation = decorations.interpolation};
        AddMember(type.operands[member + 1], Decorated(type_id, member, inherited), depth + 1);
      }
    } else if (type.op == Op::OpTypeArray || type.op == Op::OpTypeMatrix) {
      const uint32_t count = type.op == Op::OpTypeArray ? ArrayLength(type) : type.operands[2];
      for (uint32_t i = 0; i < count; ++i) AddValue(type.operands[1], decorations, depth + 1);
    } else if (type.op == Op::OpTypeVector) {
      AddVector(ToScalarType(Definition(type.operands[1])), type.operands[2], decorations);
    } else {
      AddVector(ToScalarType(type), 1, decorations);
    }
  }

  static ScalarType ToScalarType(const SpirvInstruction& type) {
    if (type.op == Op::OpTypePointer) return {TexelKind::kUint, 8};
    if (type.op == Op::OpTypeFloat && type.operands.size() == 2) return {TexelKind::kFloat, type.operands[1] / 8};
    if (type.op != Op::OpTypeInt) Unsupported("a stage input or output that is not an integer or an IEEE float");
    return {type.operands[2] != 0 ? TexelKind::kInt : TexelKind::kUint, type.operands[1] / 8};
  }

  void AddVector(ScalarType type, uint32_t count, const Decorations& decorations) {
    const uint32_t words = type.bytes == 8 ? 2 : 1;
    if (count > 4 || decorations.component / words + count > 4) Unsupported("a stage input or output past component 3");
    const uint32_t locations = (decorations.component + count * words + 3) / 4;
    if (location_ + locations > kMaxLocations) Unsupported("location {}; the limit is {}", location_, kMaxLocations);
    const auto location = static_cast<uint32_t>(location_);
    for (uint32_t i = 0; i < count; ++i) {
      layout_->varyings.push_back(
          {.offset = LocationOffset(location, decorations.component + i * words),
           .type = type,
           .interpolation = type.kind == TexelKind::kFloat ? decorations.interpolation : Interpolation::kFlat,
           .location = location,
           .channel = decorations.component / words + i});
    }
    location_ += locations;
    layout_->stride = std::max(layout_->stride, LocationOffset(location + locations));
  }

  const SpirvProgram& program_;
  std::map<uint32_t, SpirvInstruction> definitions_;
  // By id and member: each decoration with its operands, and each decoration group.
  std::multimap<std::pair<uint32_t, uint32_t>, std::span<const uint32_t>> decorations_;
  std::multimap<std::pair<uint32_t, uint32_t>, uint32_t> groups_;
  SpirvInstruction local_size_;
  std::optional<uint32_t> workgroup_size_id_;
  bool clips_ = false;
  bool culls_ = false;

  Interface interface_;
  RecordLayout* layout_ = nullptr;
  uint64_t location_ = 0;
  uint32_t visits_ = 0;
};

}  // namespace

Result<Interface> ScanInterface(const SpirvProgram& program) {
  return Guard([&] { return Scanner(program).Scan(); });
}

}  // namespace shrike::raster
