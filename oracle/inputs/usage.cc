// These are hints: a wrong one makes cases less conclusive, and never makes a result wrong.
#include "oracle/inputs/usage.h"

#include <algorithm>

#include "runtime/device/opcodes.h"

namespace shrike::oracle {
namespace {

using enum spv::Op;

constexpr int kMaxTraceSteps = 16;
constexpr int kMaxPropagationRounds = 4;

bool IsAccessChain(spv::Op op) { return op == OpAccessChain || op == OpInBoundsAccessChain; }

// Follows pointers, loads and sampled images back, usually to a variable.
const Instruction& Origin(const SpirvModule& module, Id id) {
  const Instruction* origin = &module.Definition(id);
  for (int step = 0; step < kMaxTraceSteps; ++step) {
    const spv::Op op = origin->op;
    const bool is_untyped = AsTyped(op) != op;
    if (!IsAccessChain(op) && !is_untyped && op != OpLoad && op != OpCopyObject && op != OpSampledImage &&
        op != OpImage && op != OpBufferPointerEXT)
      break;
    origin = &module.Definition((*origin)[is_untyped ? 1 : 0]);
  }
  return *origin;
}

// The values and variables that integers from the case may flow into, whatever the control flow. Loop counters are
// not among them. A compute shader's built-ins are not either, since a case cannot make them smaller.
class InputFlow {
 public:
  explicit InputFlow(const SpirvModule& module) : module_(module), reached_(module.id_bound()) {
    using enum GlobalVariable::Home;
    for (const GlobalVariable& variable : module.variables()) {
      const bool own = variable.home == kPrivate || variable.home == kComputed || variable.home == kWorkgroup;
      if (!own && variable.built_in != spv::BuiltIn::InvocationId) Reach(variable.id);
    }
    for (int round = 0; round < kMaxPropagationRounds && std::exchange(changed_, false); ++round) {
      for (const FunctionBody& function : module.functions()) {
        for (const Instruction& instruction : function.instructions) Propagate(instruction);
      }
    }
  }

  bool Reaches(Id id) const { return id < reached_.size() && reached_[id]; }

 private:
  void Reach(Id id) {
    if (id >= reached_.size() || reached_[id]) return;
    reached_[id] = true;
    changed_ = true;
  }

  void Propagate(const Instruction& instruction) {
    std::span<const uint32_t> sources = instruction.operands;
    switch (instruction.op) {
      case OpStore:
        if (Reaches(instruction[1])) Reach(Origin(module_, instruction[0]).result);
        return;
      case OpFunctionParameter:
        return Reach(instruction.result);
      case OpVariable:
      case OpFunction:
      case OpBitwiseAnd:
      case OpUMod:
      case OpSMod:
        return;
      case OpLoad:
      case OpCompositeExtract:
        sources = sources.first(std::min<size_t>(sources.size(), 1));
        break;
      case OpExtInst:
        sources = instruction.From(2);
        break;
      default:
        break;
    }
    const auto reached = [&](Id id) { return Reaches(id); };
    if (instruction.result != 0 && std::ranges::any_of(sources, reached)) Reach(instruction.result);
  }

  const SpirvModule& module_;
  std::vector<bool> reached_;
  bool changed_ = false;
};

void NoteIndex(const SpirvType& sequence, Usage& usage) {
  if (sequence.kind == SpirvType::Kind::kRuntimeArray || sequence.length == 0) return;
  usage.index_limit = usage.index_limit == 0 ? sequence.length : std::min(usage.index_limit, sequence.length);
}

void NoteIndices(const SpirvModule& module, const InputFlow& flow, const Instruction& chain, Usage& usage) {
  const SpirvType* type = module.TypeOf(chain[0]).element;
  for (const Id index : chain.From(1)) {
    if (type == nullptr) return;
    if (type->IsSequence()) {
      if (flow.Reaches(index)) NoteIndex(*type, usage);
      type = type->element;
    } else {
      const uint64_t member = module.ScalarConstant(index).value_or(0);
      type = member < type->members.size() ? type->members[member] : nullptr;
    }
  }
}

void NoteComparison(const SpirvModule& module, Id sampled_image, Usage& usage) {
  const Instruction& origin = Origin(module, sampled_image);
  const SpirvType* image = module.TypeOf(sampled_image).element;
  if (origin.op == OpVariable) {
    usage.compared.insert(origin.result);
  } else if (image != nullptr) {
    usage.compared.insert(image->id);
  }
}

void NoteCast(const SpirvModule& module, const Instruction& cast, Usage& usage) {
  const SpirvType& type = module.Type(cast.type);
  if (!type.IsPhysicalPointer() || module.TypeOf(cast[0]).IsPhysicalPointer()) return;
  if (std::ranges::count(usage.integer_pointers, &type) == 0) usage.integer_pointers.push_back(&type);
}

void NoteView(const SpirvModule& module, Id pointer, const SpirvType& type, Usage& usage) {
  if (!module.TypeOf(pointer).IsUntypedPointer() || type.kind == SpirvType::Kind::kVoid) return;
  const Instruction& origin = Origin(module, pointer);
  if (origin.op != OpUntypedVariableKHR) return;
  std::vector<const SpirvType*>& views = usage.views[origin.result];
  if (std::ranges::count(views, &type) == 0) views.push_back(&type);
}

// Only a view from the start of a buffer tells how long that must be.
void NoteViews(const SpirvModule& module, const Instruction& instruction, Usage& usage) {
  if (instruction.op == OpBufferPointerEXT)
    NoteView(module, instruction[0], *module.Type(instruction.type).element, usage);
  if (instruction.op == OpLoad && module.Type(instruction.type).IsOpaque())
    NoteView(module, instruction[0], module.Type(instruction.type), usage);
  if (AsTyped(instruction.op) == instruction.op) return;
  const bool in_heap = module.TypeOf(instruction[1]).storage == spv::StorageClass::UniformConstant;
  if (!in_heap || instruction.op == OpUntypedImageTexelPointerEXT)
    NoteView(module, instruction[1], module.Type(instruction[0]), usage);
}

void Note(const SpirvModule& module, const InputFlow& flow, const Instruction& instruction, Usage& usage) {
  usage.has_float_controls |= module.Decoration(instruction.result, spv::Decoration::FPFastMathMode).has_value();
  usage.asks_residency |= WithoutResidency(instruction.op) != instruction.op;
  NoteViews(module, instruction, usage);
  switch (WithoutResidency(instruction.op)) {
    case OpConvertUToAccelerationStructureKHR:
      usage.has_scene_addresses = true;
      return;
    case OpTraceRayKHR:
    case OpTraceNV:
    case OpExecuteCallableKHR:
    case OpExecuteCallableNV:
    case OpReportIntersectionKHR:
      usage.calls_shaders = true;
      return;
    case OpExtInst:
      usage.prints |= module.SetOf(instruction[0]) == InstructionSet::kDebugPrintf;
      return;
    case OpAccessChain:
    case OpInBoundsAccessChain:
      return NoteIndices(module, flow, instruction, usage);
    case OpVectorExtractDynamic:
    case OpVectorInsertDynamic:
      if (flow.Reaches(instruction[instruction.op == OpVectorExtractDynamic ? 1 : 2])) {
        NoteIndex(module.TypeOf(instruction[0]), usage);
      }
      return;
    case OpImageSampleDrefImplicitLod:
    case OpImageSampleDrefExplicitLod:
    case OpImageSampleProjDrefImplicitLod:
    case OpImageSampleProjDrefExplicitLod:
    case OpImageDrefGather:
      return NoteComparison(module, instruction[0], usage);
    case OpSDiv:
    case OpSRem:
    case OpSMod:
      usage.divides_signed |= flow.Reaches(instruction[0]);
      [[fallthrough]];
    case OpUDiv:
    case OpUMod:
      usage.divides_by_input |= flow.Reaches(instruction[1]);
      return;
    case OpConvertUToPtr:
    case OpBitcast:
      return NoteCast(module, instruction, usage);
    default:
      return;
  }
}

}  // namespace

Usage FindUsage(const SpirvModule& module) {
  const InputFlow flow(module);
  Usage usage;
  for (const spv::ExecutionMode mode :
       {spv::ExecutionMode::SignedZeroInfNanPreserve, spv::ExecutionMode::DenormPreserve,
        spv::ExecutionMode::DenormFlushToZero, spv::ExecutionMode::FPFastMathDefault}) {
    usage.has_float_controls |= module.FindMode(mode) != nullptr;
  }
  for (const FunctionBody& function : module.functions()) {
    for (const Instruction& instruction : function.instructions) Note(module, flow, instruction, usage);
  }
  return usage;
}

}  // namespace shrike::oracle
