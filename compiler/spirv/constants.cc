// Constants and their specialization. An OpSpecConstantOp is translated like any instruction, into a scratch function,
// and then folded.
#include <optional>
#include <utility>
#include <vector>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/walk.h"
#include "compiler/spirv/declarations.h"
#include "compiler/spirv/families.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

const Object& Scalar(Context& context, const Instruction& instruction, bool is_bool) {
  const Type& type = context.ResultType(instruction);
  if (!type.is_numeric() || type.is_vector() || is_bool != (type.kind == Type::Kind::kBool)) {
    Reject("the constant cannot have the type %{}", type.id);
  }
  const bool is_true =
      instruction.opcode == spv::Op::OpConstantTrue || instruction.opcode == spv::Op::OpSpecConstantTrue;
  uint64_t bits = is_bool ? is_true : instruction.Literal(0, type.shape.bits);

  const std::optional<uint32_t> spec_id = context.DecorationsOf(instruction.result).Find(spv::Decoration::SpecId);
  const Specialization& given = context.program.specialization;
  if (spec_id && given.contains(*spec_id)) bits = is_bool ? given.at(*spec_id) != 0 : given.at(*spec_id);
  return context.MakeConstant(type, {bits & ir::BitMask(type.shape.bits)});
}

const Object& Composite(Context& context, const Instruction& instruction) {
  const Type& type = context.ResultType(instruction);
  std::vector<const Object*> parts;
  for (const Id part : instruction.operands) parts.push_back(&context.Get(part));
  if (type.cooperative && parts.size() == 1) parts.assign(type.length, parts[0]);
  if (!type.is_vector()) return context.MakeComposite(type, std::move(parts));

  if (parts.size() != type.length) Reject("the type %{} has no {} components", type.id, parts.size());
  ir::Constant components = {};
  for (uint32_t i = 0; i < type.length; ++i) {
    CheckForm(*parts[i]->type, *type.element);
    components[i] = parts[i]->constant[0];
  }
  return context.MakeConstant(type, components);
}

// Turns each instruction of a block into a constant. An undefined value becomes zero.
void FoldBlock(ir::Shader& shader, ir::NodeId block) {
  for (const ir::InstrId instr : Instrs(shader, block)) {
    if (shader[instr].op == ir::Op::kConst) continue;
    if (shader[instr].kind() == ir::OpKind::kAlu) {
      shader[instr].constant = ir::FoldInstr(shader, instr).value();
    } else if (shader[instr].op != ir::Op::kUndef) {
      Reject("an operand is not a constant");
    }
    shader[instr].op = ir::Op::kConst;
  }
}

// The object with constants in place of the folded values that it holds.
const Object& Detach(Context& context, const Object& object) {
  context.Spend(1 + object.parts.size());
  if (object.kind == Object::Kind::kValue) {
    return context.MakeConstant(*object.type, context.shader[object.value].constant);
  }
  std::vector<const Object*> parts = object.parts;
  for (const Object*& part : parts) part = &Detach(context, *part);
  return parts == object.parts ? object : context.MakeComposite(*object.type, std::move(parts));
}

const Object& Evaluate(Context& context, const Instruction& instruction) {
  Instruction operation = instruction;
  operation.opcode = instruction.As<spv::Op>(0);
  operation.operands = instruction.From(1);

  const ir::FunctionId scratch = ir::AddFunction(context.shader, "");
  const ir::NodeId block = FirstBlock(context.shader, context.shader[scratch].body);
  context.builder.cursor = {block, {}};
  const bool is_length = operation.opcode == spv::Op::OpCooperativeMatrixLengthKHR;
  if (!(is_length && TranslateCooperative(context, operation)) && !TranslateBfloat(context, operation) &&
      !TranslateArithmetic(context, operation) && !TranslateConversion(context, operation) &&
      !TranslateComposite(context, operation)) {
    Reject("{} cannot make a constant", NameOf(operation.opcode));
  }
  FoldBlock(context.shader, block);
  const Object& result = Detach(context, context.Get(instruction.result));
  ir::EraseFunction(context.shader, scratch);
  return result;
}

const Object* ReadConstant(Context& context, const Instruction& instruction) {
  switch (instruction.opcode) {
    using enum spv::Op;
    case OpConstantTrue:
    case OpConstantFalse:
    case OpSpecConstantTrue:
    case OpSpecConstantFalse:
      return &Scalar(context, instruction, /*is_bool=*/true);
    case OpConstant:
    case OpSpecConstant:
      return &Scalar(context, instruction, /*is_bool=*/false);
    case OpConstantComposite:
    case OpSpecConstantComposite:
      return &Composite(context, instruction);
    case OpConstantNull:
      return &context.MakeConstant(context.ResultType(instruction));
    case OpUndef:
      return &context.MakeUndefined(context.ResultType(instruction));
    case OpConstantSizeOfEXT:
      if (context.ResultType(instruction).kind != Type::Kind::kInt) Reject("a size is an integer");
      return &context.MakeConstant(context.ResultType(instruction), {kHeapDescriptorBytes});
    case OpSpecConstantOp:
      return &Evaluate(context, instruction);
    default:
      return nullptr;
  }
}

}  // namespace

bool DeclareConstant(Context& context, const Instruction& instruction) {
  const Object* constant = ReadConstant(context, instruction);
  if (constant != nullptr) context.Define(instruction, *constant);
  return constant != nullptr;
}

}  // namespace shrike::spirv
