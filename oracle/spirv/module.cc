#include "oracle/spirv/module.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "oracle/spirv/constant.h"
#include "oracle/spirv/decorations.h"
#include "oracle/spirv/features.h"
#include "oracle/spirv/layouts.h"
#include "oracle/spirv/reach.h"
#include "oracle/spirv/type_reader.h"
#include "oracle/spirv/variables.h"
#include "runtime/base/limits.h"

namespace shrike::oracle {

struct SpirvModule::Tables {
  std::vector<uint32_t> words;
  std::vector<Instruction> instructions;
  std::vector<const Instruction*> definitions;
  Decorations decorations;
  std::unordered_map<Id, SpirvType> types;
  std::unordered_map<Id, Constant> constants;
  std::map<Id, InstructionSet> sets;
  Layouts layouts{decorations};

  Stage stage = Stage::kCompute;
  std::vector<ExecutionMode> modes;
  std::vector<FunctionBody> functions;
  // Sorted by id.
  std::vector<GlobalVariable> variables;
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  uint32_t workgroup_bytes = 0;
  Layouts::Rule workgroup_rule = Layouts::Rule::kPacked;
};

namespace {

using enum spv::Op;
using Rule = Layouts::Rule;

// Fills the tables in the module's order, so that each step can ask `module` about what came before.
class Parser {
 public:
  Parser(const SpirvProgram& program, const SpirvModule& module, SpirvModule::Tables& tables)
      : program_(program), module_(module), tables_(tables) {}

  void Run() {
    tables_.stage = program_.stage;
    tables_.words = program_.words;
    tables_.instructions = SplitInstructions(tables_.words);
    IndexDefinitions();
    for (const Instruction& instruction : tables_.instructions) {
      if (instruction.op == OpFunction) break;
      ReadGlobal(instruction);
    }
    if (entry_point_ == 0) Reject("no {} entry point is named \"{}\"", StageName(program_.stage), program_.entry_point);
    tables_.functions = ReachableFunctions(tables_.instructions, entry_point_);
    PlaceVariables();
    if (TraitsOf(program_.stage).has_workgroups) ReadWorkgroupSize();
  }

 private:
  void IndexDefinitions() {
    tables_.definitions.resize(tables_.words[3]);
    for (const Instruction& instruction : tables_.instructions) {
      if (instruction.result != 0 && std::exchange(tables_.definitions[instruction.result], &instruction) != nullptr) {
        Reject("{}: %{} is defined twice", instruction.Describe(), instruction.result);
      }
    }
  }

  void ReadGlobal(const Instruction& instruction) {
    switch (instruction.op) {
      case OpCapability:
        return RequireCapability(static_cast<spv::Capability>(instruction[0]));
      case OpExtension:
        return RequireExtension(instruction.StringAt(0));
      case OpExtInstImport:
        tables_.sets[instruction.result] = RequireInstructionSet(instruction.StringAt(0));
        return;
      case OpEntryPoint:
        return ReadEntryPoint(instruction);
      case OpExecutionMode:
      case OpExecutionModeId:
        if (instruction[0] != entry_point_) return;
        return tables_.modes.push_back({static_cast<spv::ExecutionMode>(instruction[1]), instruction.From(2)});
      case OpVariable:
      case OpUntypedVariableKHR:
        return declarations_.push_back(&instruction);
      default:
        tables_.decorations.Add(instruction);
        if (auto type = ReadType(module_, instruction)) return AddType(instruction, *std::move(type));
        if (auto constant = EvaluateConstant(module_, instruction, program_.specialization)) {
          AddConstant(instruction.result, *std::move(constant));
        }
    }
  }

  void ReadEntryPoint(const Instruction& instruction) {
    const std::string name = instruction.StringAt(2);
    if (name != program_.entry_point ||
        TraitsOf(program_.stage).model != static_cast<spv::ExecutionModel>(instruction[0]))
      return;
    entry_point_ = instruction[1];
    const std::span<const uint32_t> listed = instruction.From(3 + name.size() / 4);
    listed_ = {listed.begin(), listed.end()};
  }

  void AddType(const Instruction& instruction, SpirvType type) {
    CheckLimit("the nesting of a type", type.nesting, kMaxTypeDepth);
    type.id = instruction.result;
    if (instruction.op == OpTypeForwardPointer) {
      type.id = instruction[0];
      if (module_.Definition(type.id).op != OpTypePointer) Reject("{}: not a pointer", instruction.Describe());
      if (tables_.types.contains(type.id)) return;
    }
    tables_.types[type.id] = std::move(type);
  }

  void AddConstant(Id id, Constant constant) {
    constant_scalars_ += constant.scalars.size();
    CheckLimit("the number of scalars in constants", constant_scalars_, kMaxConstantScalars);
    tables_.constants[id] = std::move(constant);
    if (module_.Decoration(id, spv::Decoration::BuiltIn) == std::to_underlying(spv::BuiltIn::WorkgroupSize)) {
      workgroup_size_ = id;
    }
  }

  void PlaceVariables() {
    std::set<Id> used = PossiblePointers(module_, tables_.functions);
    // A variable pointer may start out pointing at an earlier variable.
    for (size_t i = declarations_.size(); i-- > 0;) {
      const Instruction& declaration = *declarations_[i];
      if (used.contains(declaration.result)) used.insert(InitializerOf(declaration));
    }
    std::erase_if(declarations_, [&](const Instruction* declaration) {
      const spv::StorageClass storage{(*declaration)[0]};
      const bool in_record = storage == spv::StorageClass::Input || storage == spv::StorageClass::Output;
      // A block that is zeroed zeroes those that alias it.
      const bool zeroed = storage == spv::StorageClass::Workgroup && InitializerOf(*declaration) != 0;
      // Before SPIR-V 1.4, a call names its data only by a location.
      const bool located = module_.Decoration(declaration->result, spv::Decoration::Location) &&
                           storage != spv::StorageClass::Input && storage != spv::StorageClass::Output &&
                           tables_.words[1] < 0x10400 && kRayStages.contains(program_.stage);
      return !used.contains(declaration->result) && !located &&
             !((in_record || zeroed) && listed_.contains(declaration->result));
    });
    CheckLimit("the number of variables outside functions", declarations_.size(), kMaxVariables);
    std::ranges::sort(declarations_, {}, &Instruction::result);

    if (std::ranges::any_of(declarations_, [&](const Instruction* one) { return IsWorkgroupBlock(*one); })) {
      tables_.workgroup_rule = Rule::kExplicit;
    }
    for (const Instruction* declaration : declarations_) {
      GlobalVariable variable = PlaceVariable(module_, *declaration, tables_.layouts, tables_.workgroup_rule);
      variable.used = used.contains(variable.id);
      tables_.variables.push_back(variable);
    }
    PlaceWorkgroupVariables(true);
    PlaceWorkgroupVariables(false);
  }

  bool IsWorkgroupBlock(const Instruction& declaration) const {
    const SpirvType& pointer = module_.Type(declaration.type);
    return pointer.storage == spv::StorageClass::Workgroup &&
           module_.Decoration(DataTypeOf(module_, declaration).id, spv::Decoration::Block).has_value();
  }

  void PlaceWorkgroupVariables(bool blocks) {
    for (GlobalVariable& variable : tables_.variables) {
      if (variable.home != GlobalVariable::Home::kWorkgroup) continue;
      if (IsWorkgroupBlock(module_.Definition(variable.id)) != blocks) continue;
      variable.offset = blocks ? 0 : (tables_.workgroup_bytes + 7) & ~7U;
      const uint64_t end = variable.offset + variable.layout->size;
      if (end > kMaxWorkgroupBytes)
        Unsupported("more than the limit of {} bytes of workgroup memory", kMaxWorkgroupBytes);
      tables_.workgroup_bytes = std::max(tables_.workgroup_bytes, static_cast<uint32_t>(end));
    }
  }

  uint64_t WorkgroupExtent(size_t axis) const {
    if (workgroup_size_ != 0) {
      const std::vector<Value>& scalars = module_.FindConstant(workgroup_size_)->scalars;
      return axis < scalars.size() ? scalars[axis].bits : 0;
    }
    const ExecutionMode* literal = module_.FindMode(spv::ExecutionMode::LocalSize);
    const ExecutionMode* mode = literal != nullptr ? literal : module_.FindMode(spv::ExecutionMode::LocalSizeId);
    if (mode == nullptr || axis >= mode->operands.size()) return 0;
    return mode == literal ? mode->operands[axis] : module_.ScalarConstant(mode->operands[axis]).value_or(0);
  }

  void ReadWorkgroupSize() {
    uint64_t invocations = 1;
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint64_t extent = WorkgroupExtent(axis);
      if (extent == 0) Reject("the workgroup size is missing or zero");
      if (extent > kMaxWorkgroupInvocations / invocations) {
        Unsupported("a workgroup of more than the limit of {} invocations", kMaxWorkgroupInvocations);
      }
      invocations *= extent;
      tables_.workgroup_size[axis] = static_cast<uint32_t>(extent);
    }
  }

  const SpirvProgram& program_;
  const SpirvModule& module_;
  SpirvModule::Tables& tables_;
  Id entry_point_ = 0;
  std::set<Id> listed_;
  std::vector<const Instruction*> declarations_;
  // The constant that is decorated with that built-in.
  Id workgroup_size_ = 0;
  uint64_t constant_scalars_ = 0;
};

}  // namespace

Result<SpirvModule> SpirvModule::Parse(const SpirvProgram& program) {
  return Guard([&] {
    SpirvModule module(std::make_unique<Tables>());
    Parser(program, module, *module.tables_).Run();
    return module;
  });
}

SpirvModule::SpirvModule(std::unique_ptr<Tables> tables) : tables_(std::move(tables)) {}
SpirvModule::SpirvModule(SpirvModule&&) noexcept = default;
SpirvModule& SpirvModule::operator=(SpirvModule&&) noexcept = default;
SpirvModule::~SpirvModule() = default;

Stage SpirvModule::stage() const { return tables_->stage; }
uint32_t SpirvModule::id_bound() const { return static_cast<uint32_t>(tables_->definitions.size()); }
std::span<const Instruction> SpirvModule::instructions() const { return tables_->instructions; }
std::span<const FunctionBody> SpirvModule::functions() const { return tables_->functions; }
std::span<const GlobalVariable> SpirvModule::variables() const { return tables_->variables; }
std::span<const ExecutionMode> SpirvModule::modes() const { return tables_->modes; }
std::array<uint32_t, 3> SpirvModule::workgroup_size() const { return tables_->workgroup_size; }
uint32_t SpirvModule::workgroup_bytes() const { return tables_->workgroup_bytes; }

const ExecutionMode* SpirvModule::FindMode(spv::ExecutionMode mode) const {
  const auto found = std::ranges::find(tables_->modes, mode, &ExecutionMode::mode);
  return found == tables_->modes.end() ? nullptr : &*found;
}

std::optional<uint32_t> SpirvModule::Decoration(Id target, spv::Decoration decoration) const {
  return tables_->decorations.Find(target, decoration);
}

std::optional<uint32_t> SpirvModule::MemberDecoration(Id structure, uint32_t member, spv::Decoration decoration) const {
  return tables_->decorations.Find(structure, decoration, member);
}

const Instruction& SpirvModule::Definition(Id id) const {
  if (id >= id_bound() || tables_->definitions[id] == nullptr) Reject("%{} is not defined", id);
  return *tables_->definitions[id];
}

const SpirvType& SpirvModule::Type(Id type) const {
  const auto found = tables_->types.find(type);
  if (found == tables_->types.end()) Reject("%{} is not a type", type);
  return found->second;
}

const SpirvType& SpirvModule::TypeOf(Id value) const {
  const Instruction& definition = Definition(value);
  if (definition.type == 0 || definition.op == OpFunction) Reject("%{} is not a value", value);
  return Type(definition.type);
}

InstructionSet SpirvModule::SetOf(Id import) const {
  const auto found = tables_->sets.find(import);
  if (found == tables_->sets.end()) Reject("%{} is not an instruction set", import);
  return found->second;
}

const Constant* SpirvModule::FindConstant(Id id) const {
  const auto found = tables_->constants.find(id);
  return found == tables_->constants.end() ? nullptr : &found->second;
}

std::optional<uint64_t> SpirvModule::ScalarConstant(Id id) const {
  const Constant* constant = FindConstant(id);
  if (constant == nullptr || constant->scalars.size() != 1 || !constant->scalars[0].exact()) return std::nullopt;
  return constant->scalars[0].bits;
}

const Layout& SpirvModule::PointeeLayout(const SpirvType& pointer) const {
  if (pointer.kind != SpirvType::Kind::kPointer) Reject("type %{} is not a pointer", pointer.id);
  return LayoutIn(pointer.storage, *pointer.element);
}

const Layout& SpirvModule::LayoutIn(spv::StorageClass storage, const SpirvType& type) const {
  using enum spv::StorageClass;
  if (IsOwnStorage(storage, stage()) || storage == UniformConstant) return tables_->layouts.Of(type, Rule::kScalars);
  if (storage == Workgroup) return tables_->layouts.Of(type, tables_->workgroup_rule);
  return tables_->layouts.Of(type,
                             IsPayloadStorage(storage) || storage == HitAttributeKHR ? Rule::kPacked : Rule::kExplicit);
}

uint64_t SpirvModule::PointerStride(const SpirvType& pointer) const {
  const uint64_t packed = tables_->layouts.Stride(PointeeLayout(pointer), Rule::kPacked);
  if (pointer.storage == spv::StorageClass::Workgroup && tables_->workgroup_rule == Rule::kPacked) return packed;
  return Decoration(pointer.id, spv::Decoration::ArrayStride).value_or(packed);
}

}  // namespace shrike::oracle
