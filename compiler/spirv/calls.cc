#include "compiler/spirv/calls.h"

#include <algorithm>

#include "compiler/ir/control_flow.h"
#include "compiler/ir/query.h"
#include "compiler/spirv/families.h"
#include "compiler/spirv/pointer.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::spirv {
namespace {

using Form = Calls::Argument::Form;

Pointer DerefParameter(Context& context, const Type& pointee, spv::StorageClass storage, uint32_t position) {
  return {.pointee = &pointee,
          .storage = storage,
          .deref = context.builder.Emit(ir::Op::kDerefParam, ir::kPointer, {}, {.index = position})};
}

}  // namespace

Calls::Calls(Context& context) : context_(context) {
  const FunctionCode code = context.module.FunctionOf(context.module.entry_function());
  const Type& signature = SignatureOf(code);
  if (signature.members.size() != 1 || signature.members[0]->kind != Type::Kind::kVoid) {
    Reject("the entry function has parameters or a result");
  }
  context.shader.entry = Declare(code, {}, {}).function;
}

const Type& Calls::SignatureOf(FunctionCode code) const {
  const Type& signature = context_.TypeOf(code.front()[1]);
  if (signature.kind != Type::Kind::kFunction || signature.members.empty()) {
    Reject("%{} is not a function type", signature.id);
  }
  return signature;
}

Calls::Instance& Calls::Declare(FunctionCode code, std::vector<Argument> arguments,
                                std::span<const ir::Operand> operands) {
  Instance*& instance = declared_[{code.front().result, arguments}];
  if (instance != nullptr) return *instance;
  ir::Shader& shader = context_.shader;
  std::vector<ir::Param> params;
  for (const ir::Operand& operand : operands) {
    ir::Param& param = params.emplace_back(ir::Param{.shape = shader.shape(operand.value)});
    if (param.shape != ir::kPointer) continue;
    const ir::Pointee pointee = ir::PointeeOf(shader, operand.value);
    param.mode = pointee.mode;
    param.type = pointee.type;
  }
  const ir::FunctionId function =
      AddFunction(shader, context_.module.DebugName(code.front().result), std::move(params));
  instance = &instances_.emplace_back(Instance{.code = code, .arguments = std::move(arguments), .function = function});
  return *instance;
}

Calls::Argument Calls::Pass(Id id, const Type& type, std::vector<ir::Operand>& operands) {
  context_.Spend();
  const Object& object = context_.Get(id, type);
  if (type.kind == Type::Kind::kScene && AddressOfScene(context_, id))
    Unsupported("an acceleration structure that is made of an address and passed to a function");
  if (object.pointer != nullptr && object.pointer->heap) Unsupported("a place in a heap that is passed to a function");
  if (type.is_composite()) {
    const Pointer copy = AddLocal(context_, type);
    Store(context_, copy, object);
    operands.emplace_back(DerefOf(context_, copy));
    return {.form = Form::kCopy};
  }
  const Pointer* pointer = object.pointer;
  if (pointer == nullptr || pointer->address || pointer->storage == spv::StorageClass::PhysicalStorageBuffer) {
    operands.emplace_back(context_.ValueOf(object));
    return {.form = Form::kValue};
  }
  Argument argument{.form = Form::kDeref, .pointee = pointer->pointee, .is_volatile = pointer->is_volatile};
  if (pointer->variable != nullptr && !HasDeref(*pointer)) {
    operands.insert(operands.end(), pointer->indices.begin(), pointer->indices.end());
    argument.form = Form::kVariable;
    argument.variable = pointer->variable;
    argument.indices = pointer->indices.size();
  } else {
    const ir::Pointee pointee =
        ir::PointeeOf(context_.shader, operands.emplace_back(DerefOf(context_, *pointer)).value);
    argument.mode = pointee.mode;
    argument.type = pointee.type;
  }
  return argument;
}

const Object& Calls::Receive(const Argument& argument, const Type& type, uint32_t& position) {
  const auto next_value = [&](ir::Shape shape) {
    return context_.builder.Emit(ir::Op::kLoadParam, shape, {}, {.index = position++});
  };
  if (argument.form == Form::kValue) return context_.MakeValue(type, next_value(type.shape));
  if (argument.form == Form::kCopy) {
    return Load(context_, DerefParameter(context_, type, spv::StorageClass::Function, position++));
  }
  Pointer pointer{.pointee = argument.pointee, .storage = type.storage, .variable = argument.variable};
  if (argument.form == Form::kDeref) pointer = DerefParameter(context_, *argument.pointee, type.storage, position++);
  pointer.is_volatile = argument.is_volatile;
  while (pointer.indices.size() < argument.indices) pointer.indices.push_back(next_value({32, 1}));
  return context_.MakePointer(type, std::move(pointer));
}

std::optional<Pointer> Calls::BindParameters(const Instance& instance) {
  const Type& signature = SignatureOf(instance.code);
  size_t count = 0;
  uint32_t position = 0;
  for (const Instruction& instruction : instance.code) {
    if (instruction.opcode == spv::Op::OpLabel) break;
    if (instruction.opcode != spv::Op::OpFunctionParameter) continue;
    context_.Begin(instruction);
    if (count == instance.arguments.size()) Reject("the function's type has fewer parameters");
    context_.Define(instruction, Receive(instance.arguments[count], *signature.members[count + 1], position));
    ++count;
  }
  if (count != instance.arguments.size()) Reject("the function's type has more parameters");
  if (signature.members[0]->kind == Type::Kind::kVoid) return std::nullopt;
  return DerefParameter(context_, *signature.members[0], spv::StorageClass::Function, position);
}

void Calls::TranslateCall(Instance& caller, const Instruction& call) {
  const FunctionCode code = context_.module.FunctionOf(call[0]);
  const std::vector<const Type*>& types = SignatureOf(code).members;
  if (call.size() != types.size()) Reject("the function takes {} arguments", types.size() - 1);
  std::vector<ir::Operand> operands;
  std::vector<Argument> arguments;
  for (uint32_t i = 1; i < call.size(); ++i) arguments.push_back(Pass(call[i], *types[i], operands));
  std::optional<Pointer> result;
  if (types[0]->kind != Type::Kind::kVoid) {
    result = AddLocal(context_, *types[0]);
    operands.emplace_back(DerefOf(context_, *result));
  }

  Instance& callee = Declare(code, std::move(arguments), operands);
  caller.calls.emplace_back(&call, &callee);
  ++callee.callers;
  context_.builder.Emit(ir::Op::kCall, ir::kNoResult, operands, {.callee = callee.function});
  if (result) context_.Define(call, Load(context_, *result));
}

// Visits each function after all its callers. Those that are never visited are called from a cycle.
void Calls::CheckDepth() {
  std::vector<Instance*> ready;
  if (instances_.front().callers == 0) ready.push_back(&instances_.front());
  while (!ready.empty()) {
    const Instance& caller = *ready.back();
    ready.pop_back();
    for (const auto& [call, callee] : caller.calls) {
      context_.place.MoveTo(*call);
      callee->depth = std::max(callee->depth, caller.depth + 1);
      if (callee->depth > kMaxCallDepth) Unsupported("calls are nested deeper than the limit of {}", kMaxCallDepth);
      if (--callee->callers == 0) ready.push_back(callee);
    }
  }
  for (const Instance& instance : instances_) {
    if (instance.callers == 0) continue;
    context_.place.MoveTo(instance.code.front());
    Reject("the function is reached by recursion");
  }
}

}  // namespace shrike::spirv
