#include "oracle/reference/decoder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "oracle/reference/interpreter.h"
#include "oracle/spirv/constant.h"
#include "oracle/spirv/variables.h"
#include "oracle/value/latitude.h"
#include "runtime/device/opcodes.h"

namespace shrike::oracle::reference {
namespace {

// Whether an operand is sure not to be one of the function's values. A literal that is taken for an id makes that
// value live longer, and makes an atomic's result count as used.
bool NamesNoValue(spv::Op op, size_t index) {
  using enum spv::Op;
  if (op == OpExtInst) return index == 1;
  if (op == OpCooperativeMatrixMulAddKHR) return index == 3;
  if (op == OpSwitch || op == OpCompositeExtract) return index >= 1;
  if (op == OpCompositeInsert || op == OpVectorShuffle) return index >= 2;
  if (const std::optional<size_t> mask = MemoryOperandsAt(op)) return index >= *mask;
  return op == OpLine || op == OpLoopMerge || index == ImageOperandsAt(op);
}

bool PointsAtDescriptors(const SpirvModule& module, const SpirvType& pointer) {
  if (!pointer.element->IsArray()) return false;
  if (pointer.storage == spv::StorageClass::UniformConstant) return true;
  const auto is = [&](spv::Decoration kind) {
    return module.Decoration(pointer.element->element->id, kind).has_value();
  };
  const bool in_buffer =
      pointer.storage == spv::StorageClass::StorageBuffer || pointer.storage == spv::StorageClass::Uniform;
  return in_buffer && (is(spv::Decoration::Block) || is(spv::Decoration::BufferBlock));
}

bool AreSame(Interpreter& in, const Registers& registers, uint32_t lane, uint32_t other) {
  return std::ranges::all_of(registers, [&](Register index) { return in.at(index, lane) == in.at(index, other); });
}

}  // namespace

Registers ListOf(RegisterRange range) {
  Registers registers(range.count);
  std::iota(registers.begin(), registers.end(), range.first);
  return registers;
}

Decoder::Decoder(const SpirvModule& module, Program& program)
    : module_(module), program_(program), float_modes_(module), memory_model_(module) {
  // No variable may lie at the null pointer.
  Reserve(1);
}

void Decoder::Count(size_t scalars) {
  operand_scalars_ += scalars;
  if (operand_scalars_ > kMaxOperandScalars)
    Unsupported("operands of more than the limit of {} scalars in all", kMaxOperandScalars);
}

Registers Decoder::Find(Id id) {
  if (const auto found = substitutes_.find(id); found != substitutes_.end()) return found->second;
  if (const auto found = values_.find(id); found != values_.end()) return found->second;
  if (const auto found = pointers_.find(id); found != pointers_.end() && found->second.fixed) {
    return {Constant(Value::Exact(*found->second.fixed, 64))};
  }
  const oracle::Constant* constant = module_.FindConstant(id);
  if (constant == nullptr) Reject("%{} is used where it has no value", id);
  Registers registers;
  for (const Value& scalar : constant->scalars) registers.push_back(Constant(scalar));
  return values_[id] = registers;
}

Registers Decoder::Operand(Id id) {
  if (const auto found = pointers_.find(id); found != pointers_.end() && found->second.registers) {
    const RegisterRange range = *found->second.registers;
    if (escaped_.insert(range.first).second) program_.escaped.push_back(range);
  }
  Registers registers = Find(id);
  Count(registers.size());
  return registers;
}

Registers Decoder::Operand(Id id, size_t count) {
  Registers registers = Operand(id);
  if (registers.size() != count) Reject("%{} has {} scalars, not {}", id, registers.size(), count);
  return registers;
}

Registers Decoder::Broadcast(Id id, size_t count) {
  return module_.TypeOf(id).scalars == 1 ? Registers(count, Scalar(id)) : Operand(id, count);
}

Registers Decoder::Concatenate(std::span<const Id> ids) {
  Registers all;
  for (const Id id : ids) {
    const Registers registers = Operand(id);
    all.insert(all.end(), registers.begin(), registers.end());
  }
  return all;
}

Register Decoder::Constant(const Value& value) {
  const bool shareable = value.plain() || value.undefined;
  const std::tuple key(value.bits, value.width, value.undefined, value.arbitrary);
  if (const auto found = constants_.find(key); shareable && found != constants_.end()) return found->second;
  const Register index = Reserve(1).first;
  program_.constants.emplace_back(index, value);
  if (shareable) constants_[key] = index;
  return index;
}

RegisterRange Decoder::Reserve(uint64_t count) {
  constexpr uint64_t kMaxRegisters = kMaxRegisterValues / kDefaultSubgroupSize;
  if (count > kMaxValueScalars)
    Unsupported("a value or variable of more than the limit of {} scalars", kMaxValueScalars);
  if (users_.size() + count > kMaxRegisters)
    Unsupported("more than the limit of {} scalars in an invocation", kMaxRegisters);
  const RegisterRange range = {program_.register_count, static_cast<uint32_t>(count)};
  program_.register_count += range.count;
  users_.resize(program_.register_count, 1);
  return range;
}

Registers Decoder::ReserveFor(const SpirvType& type) { return ListOf(Reserve(type.scalars)); }

Registers Decoder::Temporaries(size_t count) {
  if (count > kMaxValueScalars)
    Unsupported("a value or variable of more than the limit of {} scalars", kMaxValueScalars);
  Count(count);
  Registers registers(count);
  for (Register& index : registers) {
    if (free_.empty()) free_.push_back(Reserve(1).first);
    index = free_.back();
    free_.pop_back();
    users_[index] = 1;
    temporaries_.push_back(index);
  }
  return registers;
}

void Decoder::Alias(const Instruction& instruction, Registers registers) {
  if (registers.size() != ResultType(instruction).scalars) {
    Reject("{}: the operands do not fit the result", instruction.Describe());
  }
  for (const Register index : registers) ++users_[index];
  // Registers that held the result until now are released with the instruction's temporaries.
  const Registers replaced = std::exchange(values_[instruction.result], std::move(registers));
  replaced_.insert(replaced_.end(), replaced.begin(), replaced.end());
}

Registers Decoder::Result(const Instruction& instruction) {
  return Result(instruction, ResultType(instruction).scalars);
}

Registers Decoder::Result(const Instruction& instruction, size_t count) {
  Registers registers = Temporaries(count);
  Alias(instruction, registers);
  return registers;
}

const Layout& Decoder::OuterArray(const SpirvType& array, const Layout& element) {
  return layouts_.emplace_back(
      Layout{.type = &array, .element = &element, .stride = pointer::kElementStride, .size = pointer::kElementStride});
}

PointerFacts Decoder::FactsOf(Id pointer) {
  using enum spv::StorageClass;
  if (const auto found = pointers_.find(pointer); found != pointers_.end()) return found->second;
  const SpirvType& type = module_.TypeOf(pointer);
  PointerFacts facts = {.storage = type.storage, .layout = &module_.PointeeLayout(type)};
  if (type.storage == Input || type.storage == Output) Unsupported("a variable pointer to an input or output");
  if (IsOwnStorage(type.storage, module_.stage())) facts.space = PointerFacts::Space::kOwn;
  if (type.storage == PhysicalStorageBuffer) facts.space = PointerFacts::Space::kPhysical;
  if (PointsAtDescriptors(module_, type)) facts.layout = &OuterArray(*type.element, *facts.layout->element);
  return pointers_[pointer] = facts;
}

Register Decoder::AddressOf(Id pointer) {
  const Registers registers = Find(pointer);
  if (registers.size() != 1) Reject("%{} is not a pointer", pointer);
  return registers[0];
}

const GlobalVariable* Decoder::SourceOf(Id handle) const {
  const auto found = sources_.find(handle);
  return found == sources_.end() ? nullptr : found->second;
}

void Decoder::EmitCopy(Registers to, Registers from) {
  if (to.size() != from.size()) Reject("a value of {} scalars stands for one of {}", from.size(), to.size());
  if (to.empty()) return;
  Emit([to = std::move(to), from = std::move(from)](Interpreter& in) {
    for (size_t i = 0; i < to.size(); ++i) in.Copy(to[i], from[i]);
  });
}

void Decoder::EmitPerLane(const Instruction& instruction, Registers operands, Registers results,
                          LaneFunction function) {
  Emit([context = ContextOf(instruction), operands = std::move(operands), results = std::move(results),
        function = std::move(function)](Interpreter& in) {
    const FloatContext complete = in.Complete(context);
    const bool flushes = MustFlush(complete);
    std::vector<Value> values(results.size());
    // Tracked arithmetic is slow, and neighbouring lanes often agree.
    std::optional<uint32_t> previous;
    for (const uint32_t lane : in.lanes()) {
      if (!previous || !AreSame(in, operands, lane, *previous)) {
        const Values inputs = in.Gather(operands, lane);
        function(complete, inputs, values);
        for (size_t i = 0; flushes && i < values.size(); ++i) values[i] = AfterFlush(complete, values[i], inputs);
      }
      in.Scatter(results, lane, values);
      previous = lane;
    }
  });
}

void Decoder::StartFunction(const FunctionBody& body) {
  free_.clear();
  lifetimes_.clear();
  Id block = 0;
  for (const Instruction& instruction : body.instructions) {
    if (instruction.op == spv::Op::OpLabel) block = instruction.result;
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      if (NamesNoValue(instruction.op, i)) continue;
      Lifetime& lifetime = lifetimes_[instruction.operands[i]];
      lifetime.last_use = &instruction;
      lifetime.outlives_block |= block == 0 || lifetime.block != block || instruction.op == spv::Op::OpPhi;
    }
    if (instruction.result == 0) continue;
    Lifetime& lifetime = lifetimes_[instruction.result];
    lifetime.block = block;
    lifetime.last_use = &instruction;
  }
}

bool Decoder::IsUsed(const Instruction& instruction) const {
  const Lifetime& lifetime = lifetimes_.at(instruction.result);
  return lifetime.outlives_block || lifetime.last_use != &instruction;
}

void Decoder::Release(Register index) {
  if (--users_[index] == 0) free_.push_back(index);
}

void Decoder::EmitTrace(const Instruction& instruction) {
  using enum spv::Op;
  const bool stores = instruction.op == OpStore;
  const bool writes = instruction.op == OpImageWrite ||
                      (instruction.result == 0 && PointerUseOf(instruction.op) == PointerUse::kWrites);
  if (!writes && !values_.contains(instruction.result)) return;
  const Registers registers = stores ? Find(instruction[1]) : writes ? Registers() : Find(instruction.result);
  const Registers address = stores || instruction.op == OpLoad ? Find(instruction[0]) : Registers();
  Emit([=, tracer = tracer_, position = instruction.position](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      (*tracer)({in.subgroup().Invocation(lane), position, in.Gather(registers, lane),
                 address.empty() ? 0 : in.at(address[0], lane).bits});
    }
  });
}

void Decoder::FinishInstruction(const Instruction& instruction) {
  if (tracer_ != nullptr) EmitTrace(instruction);
  substitutes_.clear();
  const auto end_life = [&](Id id) {
    const Lifetime& lifetime = lifetimes_[id];
    const auto value = values_.find(id);
    if (lifetime.outlives_block || lifetime.last_use != &instruction || value == values_.end()) return;
    for (const Register index : value->second) Release(index);
    values_.erase(value);
  };
  for (const Id id : instruction.operands) end_life(id);
  end_life(instruction.result);
  for (const Register index : std::exchange(replaced_, {})) Release(index);
  for (const Register index : std::exchange(temporaries_, {})) {
    effects().registers.push_back({index, 1});
    Release(index);
  }
}

}  // namespace shrike::oracle::reference
