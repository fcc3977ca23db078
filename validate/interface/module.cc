#include "validate/interface/module.h"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/source/instructions.h"

namespace shrike::validate::interface {
namespace {

// A valid id has at most 22 bits, and a member's number 14.
uint64_t DecorationKey(Id id, std::optional<uint32_t> member, uint32_t decoration) {
  return uint64_t{id} << 40 | uint64_t{member ? *member + 1 : 0} << 24 | decoration;
}

std::string_view StringOperand(const Instruction& instruction, size_t operand) {
  return SpirvInstruction{instruction.op, instruction.operands}.String(operand);
}

void ReadAsTypedVariable(Instruction& instruction) {
  if (instruction.op != spv::Op::OpUntypedVariableKHR) return;
  instruction.op = spv::Op::OpVariable;
  instruction.operands = instruction.operands.first(1);
  if (instruction.ids.empty()) return;
  instruction.data_type = instruction.ids.front();
  instruction.ids = instruction.ids.subspan(1);
}

}  // namespace

Module::Module(const SpirvProgram& program, const Specialization& pinned) : program_(program), pinned_(pinned) {
  Parse();
  std::ranges::for_each(instructions_, ReadAsTypedVariable);
  declarations_ = std::ranges::find(instructions_, spv::Op::OpFunction, &Instruction::op) - instructions_.begin();
  for (const Instruction& instruction : declarations()) Declare(instruction);
  SHRIKE_CHECK(entry_point_ != nullptr, "the module has no entry point {:?}", program.entry_point);
}

void Module::Parse() {
  // The instructions point into `ids_`, which therefore must never move.
  ids_.reserve(program_.words.size());
  definitions_.resize(program_.words[3]);
  // Ids that nothing defines, 0 among them, lead to this instruction. It also tells where the next one starts.
  instructions_.push_back({.operands = std::span(program_.words).first(kSpirvHeaderWords)});
  const auto add = [](void* self, const spv_parsed_instruction_t* parsed) {
    Module& module = *static_cast<Module*>(self);
    const size_t first_id = module.ids_.size();
    for (const spv_parsed_operand_t& operand : std::span(parsed->operands, parsed->num_operands)) {
      if (operand.type == SPV_OPERAND_TYPE_ID || operand.type == SPV_OPERAND_TYPE_SCOPE_ID ||
          operand.type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID) {
        module.ids_.push_back(parsed->words[operand.offset]);
      }
    }
    const std::span words(std::to_address(module.instructions_.back().operands.end()), parsed->num_words);
    if (parsed->result_id != 0) module.definitions_.at(parsed->result_id) = module.instructions_.size();
    module.instructions_.push_back({.op = static_cast<spv::Op>(parsed->opcode),
                                    .type = parsed->type_id,
                                    .result = parsed->result_id,
                                    .operands = words.subspan(1 + (parsed->type_id != 0) + (parsed->result_id != 0)),
                                    .ids = std::span(module.ids_).subspan(first_id)});
    return SPV_SUCCESS;
  };
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_6),
                                                                      spvContextDestroy);
  const spv_result_t result =
      spvBinaryParse(context.get(), this, program_.words.data(), program_.words.size(), nullptr, add, nullptr);
  SHRIKE_CHECK(result == SPV_SUCCESS, "the module was not validated");
}

const Instruction& Module::Pointee(const Instruction& variable) const {
  const Instruction& pointer = (*this)[variable.type];
  return (*this)[pointer.op == spv::Op::OpTypePointer ? pointer.operands[1] : variable.data_type];
}

void Module::Declare(const Instruction& instruction) {
  const std::span<const uint32_t> operands = instruction.operands;
  switch (instruction.op) {
    using enum spv::Op;
    case OpCapability:
      capabilities_.insert(instruction.As<spv::Capability>(0));
      return;
    case OpEntryPoint:
      // A tool may rename the only entry point of a stage.
      if (instruction.As<spv::ExecutionModel>(0) == TraitsOf(program_.stage).model &&
          (entry_point_ == nullptr || StringOperand(instruction, 2) == program_.entry_point)) {
        entry_point_ = &instruction;
      }
      return;
    case OpExecutionMode:
    case OpExecutionModeId:
      if (entry_point_ != nullptr && operands[0] == entry_point_->operands[1]) {
        modes_.push_back({instruction.As<spv::ExecutionMode>(1), operands.subspan(2)});
      }
      return;
    case OpDecorate:
      return Decorate(operands[0], std::nullopt, operands.subspan(1));
    case OpMemberDecorate:
      return Decorate(operands[0], operands[1], operands.subspan(2));
    case OpGroupDecorate:
      for (const Id target : operands.subspan(1)) DecorateAsGroup(target, std::nullopt, operands[0]);
      return;
    case OpGroupMemberDecorate:
      for (size_t i = 1; i + 1 < operands.size(); i += 2) DecorateAsGroup(operands[i], operands[i + 1], operands[0]);
      return;
    default:
      return;
  }
}

void Module::Decorate(Id id, std::optional<uint32_t> member, std::span<const uint32_t> decoration) {
  decorations_[DecorationKey(id, member, decoration[0])] = decoration.size() > 1 ? decoration[1] : 0;
  mentioned_.insert(static_cast<spv::Decoration>(decoration[0]));
}

void Module::DecorateAsGroup(Id id, std::optional<uint32_t> member, Id group) {
  for (const spv::Decoration decoration : mentioned_) {
    if (const std::optional<uint32_t> operand = Find(group, decoration)) {
      decorations_[DecorationKey(id, member, std::to_underlying(decoration))] = *operand;
    }
  }
}

std::optional<uint32_t> Module::Find(Id id, spv::Decoration decoration, std::optional<uint32_t> member) const {
  const auto found = decorations_.find(DecorationKey(id, member, std::to_underlying(decoration)));
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

const Mode* Module::FindMode(spv::ExecutionMode mode) const {
  const auto found = std::ranges::find(modes_, mode, &Mode::mode);
  return found == modes_.end() ? nullptr : &*found;
}

std::optional<uint32_t> Module::DefaultFastMath(uint32_t width) const {
  for (const Mode& mode : modes_) {
    if (mode.mode == spv::ExecutionMode::FPFastMathDefault && FloatWidth(mode.operands[0]) == width) {
      return ValueOf(mode.operands[1]);
    }
  }
  return std::nullopt;
}

const Instruction& Module::WithoutArrays(const Instruction& type) const {
  const Instruction* inner = &type;
  while (inner->op == spv::Op::OpTypeArray || inner->op == spv::Op::OpTypeRuntimeArray) {
    inner = &(*this)[inner->operands[0]];
  }
  return *inner;
}

uint32_t Module::FloatWidth(Id type) const {
  const Instruction& definition = (*this)[type];
  if (definition.op == spv::Op::OpTypeVector || definition.op == spv::Op::OpTypeMatrix) {
    return FloatWidth(definition.operands[0]);
  }
  return definition.op == spv::Op::OpTypeFloat ? definition.operands[0] : 0;
}

std::optional<uint64_t> Module::ValueOf(Id constant) const {
  const Instruction& definition = (*this)[constant];
  if (const std::optional<uint32_t> id = Find(constant, spv::Decoration::SpecId); id && pinned_.contains(*id)) {
    return pinned_.at(*id);
  }
  switch (definition.op) {
    using enum spv::Op;
    case OpConstantTrue:
    case OpSpecConstantTrue:
      return 1;
    case OpConstantFalse:
    case OpSpecConstantFalse:
    case OpConstantNull:
      return 0;
    case OpConstant:
    case OpSpecConstant:
      return definition.operands[0] | (definition.operands.size() > 1 ? uint64_t{definition.operands[1]} << 32 : 0);
    default:
      return std::nullopt;
  }
}

std::string Module::Describe(const Instruction& instruction) const {
  if (instruction.result == 0) {
    return fmt::format("{} at word {}", spv::OpToString(instruction.op),
                       instruction.operands.data() - program_.words.data() - 1);
  }
  for (const Instruction& name : declarations()) {
    if (name.op == spv::Op::OpName && name.operands[0] == instruction.result && !StringOperand(name, 1).empty()) {
      return fmt::format("%{} ({:?})", instruction.result, StringOperand(name, 1));
    }
  }
  return fmt::format("%{} ({})", instruction.result, spv::OpToString(instruction.op));
}

}  // namespace shrike::validate::interface
