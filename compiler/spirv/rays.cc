// Calls of the shaders of a ray tracing pipeline, and ray queries.
#include <algorithm>
#include <array>
#include <vector>

#include "compiler/spirv/families.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/variables.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using enum spv::Op;
using ir::Op;
using ir::Value;
using spv::StorageClass;

// A handle, or the address that the scene was converted from.
Value SceneOperand(Context& context, Id id) {
  if (context.Get(id).type->kind != Type::Kind::kScene) Reject("%{} is not an acceleration structure", id);
  const std::optional<Id> address = AddressOfScene(context, id);
  return address ? Bitcast(context, context.Int(*address), {64, 1}) : context.ValueOf(context.Get(id));
}

// The origin or the direction at `position`, with the limit that follows it.
Value EndOfRay(Context& context, const Instruction& instruction, uint32_t position) {
  const Value vector = context.Float(instruction[position], 3);
  const Value limit = context.Float(instruction[position + 1], 1);
  if (context.alu.Bits(vector) != 32 || context.alu.Bits(limit) != 32) Reject("a ray is made of 32-bit floats");
  return context.builder.Vec4(Channel(vector, 0), Channel(vector, 1), Channel(vector, 2), limit);
}

Value HitDistance(Context& context, Id id) {
  const Value distance = context.Float(id, 1);
  if (context.alu.Bits(distance) != 32) Reject("a distance is a 32-bit float");
  return distance;
}

// NVIDIA's instructions name their data by its location.
Id VariableAtLocation(Context& context, Id location, StorageClass own, StorageClass incoming) {
  for (const Instruction* declaration : context.module.declarations) {
    if (declaration->opcode != OpVariable) continue;
    const auto storage = declaration->As<StorageClass>(0);
    if ((storage == own || storage == incoming) &&
        context.DecorationsOf(declaration->result).Find(spv::Decoration::Location) == context.ConstantWord(location))
      return declaration->result;
  }
  Reject("no variable has the location %{}", location);
}

// A payload that came from the caller is passed on as a copy.
void EmitCall(Context& context, Op op, Id data, StorageClass own, std::vector<ir::Operand> operands) {
  const Pointer given = GetPointer(context, data);
  if (given.variable == nullptr || (given.storage != own && ModeOfPayload(given.storage) != ir::Mode::kPayload))
    Reject("%{} is not a variable that this call can pass", data);
  const Value deref = DerefOf(context, given);
  const Value passed = given.storage == own
                           ? deref
                           : context.builder.DerefVar(context.shader.variables.Add(
                                 {.mode = ir::Mode::kCallData, .type = context.shader[given.variable->var].type}));
  if (passed != deref) context.builder.Emit(Op::kCopyDeref, ir::kNoResult, {passed, deref});
  operands.insert(operands.begin(), passed);
  context.builder.Emit(op, ir::kNoResult, operands);
  if (passed != deref) context.builder.Emit(Op::kCopyDeref, ir::kNoResult, {deref, passed});
}

void Trace(Context& context, const Instruction& instruction) {
  context.RequireStage(kTracingStages);
  const auto word = [&](uint32_t position) { return context.UnsignedWord(instruction[position]); };
  const Id payload = instruction.opcode == OpTraceNV
                         ? VariableAtLocation(context, instruction[10], StorageClass::RayPayloadKHR,
                                              StorageClass::IncomingRayPayloadKHR)
                         : instruction[10];
  EmitCall(context, Op::kTraceRay, payload, StorageClass::RayPayloadKHR,
           {SceneOperand(context, instruction[0]), word(1),
            context.builder.Vec(std::array<ir::Operand, 4>{word(2), word(3), word(4), word(5)}),
            EndOfRay(context, instruction, 6), EndOfRay(context, instruction, 8)});
}

void ExecuteCallable(Context& context, const Instruction& instruction) {
  context.RequireStage(kTracingStages | Stage::kCallable);
  const Id data = instruction.opcode == OpExecuteCallableNV
                      ? VariableAtLocation(context, instruction[1], StorageClass::CallableDataKHR,
                                           StorageClass::IncomingCallableDataKHR)
                      : instruction[1];
  EmitCall(context, Op::kCallShader, data, StorageClass::CallableDataKHR, {context.UnsignedWord(instruction[0])});
}

// Since SPIR-V 1.4, the entry point lists its own.
Value HitAttributes(Context& context) {
  const Module& module = context.module;
  for (const Instruction* declaration : module.declarations) {
    if (declaration->opcode != OpVariable || declaration->As<StorageClass>(0) != StorageClass::HitAttributeKHR)
      continue;
    if (!module.lists_all || std::ranges::count(module.interface, declaration->result) != 0)
      return DerefOf(context, GetPointer(context, declaration->result));
  }
  return {};
}

Value IsNotZero(Context& context, Value word) { return context.alu.Ine(word, 0); }

Value Report(Context& context, const Instruction& instruction) {
  context.RequireStage(Stage::kIntersection);
  return IsNotZero(context, context.builder.Emit(Op::kReportHit, {32, 1},
                                                 {HitAttributes(context), HitDistance(context, instruction[0]),
                                                  context.UnsignedWord(instruction[1])}));
}

Value QueryOf(Context& context, const Instruction& instruction) {
  const Pointer query = GetPointer(context, instruction[0]);
  if (query.pointee->kind != Type::Kind::kRayQuery) Reject("%{} is not a ray query", instruction[0]);
  return DerefOf(context, query);
}

void Ask(Context& context, const Instruction& instruction, const RayValueTraits& value) {
  const Value query = QueryOf(context, instruction);
  const bool committed = value.of == RayValueTraits::Of::kEitherHit && context.ConstantWord(instruction[1]) == 1;
  const auto vector = [&](uint32_t index) {
    return context.builder.Emit(committed ? Op::kQueryCommitted : Op::kQueryCandidate, {32, value.components}, {query},
                                {.index = index, .query = value.value});
  };
  if (value.scalar == RayValueTraits::Scalar::kBool) return context.Define(instruction, IsNotZero(context, vector(0)));
  if (value.vectors == 1) return context.Define(instruction, vector(0));
  const Type& type = context.ResultType(instruction);
  if (!type.is_composite() || type.length != value.vectors) Reject("the result has not {} vectors", value.vectors);
  std::vector<const Object*> parts(value.vectors);
  for (uint32_t i = 0; i < value.vectors; ++i) parts[i] = &context.MakeValue(type.child(i), vector(i));
  context.Define(instruction, context.MakeComposite(type, std::move(parts)));
}

}  // namespace

std::optional<Id> AddressOfScene(Context& context, Id scene) {
  const Instruction* source = &context.module.DefinitionOf(scene);
  while (source->opcode == OpCopyObject) {
    context.Spend();
    source = &context.module.DefinitionOf((*source)[0]);
  }
  return source->opcode == OpConvertUToAccelerationStructureKHR ? std::optional((*source)[0]) : std::nullopt;
}

bool TranslateRay(Context& context, const Instruction& instruction) {
  ir::Builder& builder = context.builder;
  switch (instruction.opcode) {
    case OpTraceRayKHR:
    case OpTraceNV:
      Trace(context, instruction);
      return true;
    case OpExecuteCallableKHR:
    case OpExecuteCallableNV:
      ExecuteCallable(context, instruction);
      return true;
    case OpReportIntersectionKHR:
      context.Define(instruction, Report(context, instruction));
      return true;
    case OpIgnoreIntersectionNV:
    case OpTerminateRayNV:
      Unsupported("{}", NameOf(instruction.opcode));
    case OpConvertUToAccelerationStructureKHR:
      // Its users take the address.
      context.Define(instruction, context.MakeUndefined(context.ResultType(instruction)));
      return true;
    case OpRayQueryInitializeKHR:
      builder.Emit(
          Op::kQueryStart, ir::kNoResult,
          {QueryOf(context, instruction), SceneOperand(context, instruction[1]), context.UnsignedWord(instruction[2]),
           context.UnsignedWord(instruction[3]), EndOfRay(context, instruction, 4), EndOfRay(context, instruction, 6)});
      return true;
    case OpRayQueryProceedKHR:
      context.Define(instruction,
                     IsNotZero(context, builder.Emit(Op::kQueryProceed, {32, 1}, {QueryOf(context, instruction)})));
      return true;
    case OpRayQueryTerminateKHR:
      builder.Emit(Op::kQueryStop, ir::kNoResult, {QueryOf(context, instruction)});
      return true;
    case OpRayQueryConfirmIntersectionKHR:
      builder.Emit(Op::kQueryCommit, ir::kNoResult, {QueryOf(context, instruction)});
      return true;
    case OpRayQueryGenerateIntersectionKHR:
      builder.Emit(Op::kQueryCommit, ir::kNoResult,
                   {QueryOf(context, instruction), HitDistance(context, instruction[1])});
      return true;
    default:
      const RayValueTraits* value = FindRayValue(instruction.opcode);
      if (value != nullptr) Ask(context, instruction, *value);
      return value != nullptr;
  }
}

}  // namespace shrike::spirv
