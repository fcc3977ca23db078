// Calls of the shaders of a ray tracing pipeline, and ray queries. The machine does the work (oracle/machine/rays.h).
// A scene is its device address, and a ray query is the registers of its state.
#include "oracle/machine/rays.h"

#include <algorithm>

#include "oracle/reference/components.h"
#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/memory.h"
#include "oracle/value/integer.h"
#include "runtime/base/error.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;
using Asked = RayRequest::Kind;

void Join(Registers& all, const Registers& more) { all.insert(all.end(), more.begin(), more.end()); }

// The instruction's operands from `first` on, of which each has so many scalars.
Registers RayOperands(Decoder& decoder, const Instruction& instruction, size_t first,
                      std::initializer_list<size_t> counts) {
  Registers all;
  for (const size_t count : counts) {
    const Id id = instruction[first++];
    Join(all, AfterMoves(decoder, decoder.module().TypeOf(id), decoder.Operand(id, count)));
  }
  return all;
}

// Returns the results, which have these widths.
Registers EmitRequest(Decoder& decoder, RayRequest request, Registers operands, const std::vector<uint8_t>& widths) {
  const Registers results = decoder.Temporaries(widths.size());
  decoder.Emit([request = std::move(request), operands = std::move(operands), widths, results](Interpreter& in) {
    std::vector<Value> values(widths.size());
    for (const uint32_t lane : in.lanes()) {
      for (size_t i = 0; i < widths.size(); ++i) values[i] = Value::Exact(0, widths[i]);
      in.subgroup().Serve(lane, request, in.Gather(operands, lane), values);
      in.Scatter(results, lane, values);
    }
  });
  return results;
}

Registers LoadData(Decoder& decoder, Id pointer) {
  return AfterMoves(decoder, *decoder.FactsOf(pointer).layout->type, EmitLoad(decoder, pointer));
}

// NVIDIA's instructions name their data by its location.
Id DataAtLocation(const SpirvModule& module, const Instruction& instruction) {
  const bool traces = instruction.op == OpTraceNV;
  using enum spv::StorageClass;
  for (const GlobalVariable& variable : module.variables()) {
    const bool suits = traces ? variable.storage == RayPayloadKHR || variable.storage == IncomingRayPayloadKHR
                              : variable.storage == CallableDataKHR || variable.storage == IncomingCallableDataKHR;
    const std::optional<uint32_t> location = module.Decoration(variable.id, spv::Decoration::Location);
    if (suits && location && module.ScalarConstant(instruction.operands.back()) == *location) return variable.id;
  }
  Reject("{}: no variable has its location", instruction.Describe());
}

void DecodeShaderCall(Decoder& decoder, const Instruction& instruction) {
  const bool traces = instruction.op == OpTraceRayKHR || instruction.op == OpTraceNV;
  Registers operands = traces ? RayOperands(decoder, instruction, 0, {1, 1, 1, 1, 1, 1, 3, 1, 3, 1})
                              : RayOperands(decoder, instruction, 0, {1});
  const bool by_location = instruction.op == OpTraceNV || instruction.op == OpExecuteCallableNV;
  const Id data = by_location ? DataAtLocation(decoder.module(), instruction) : instruction[traces ? 10 : 1];
  RayRequest request = {.kind = traces ? Asked::kTrace : Asked::kCall};
  std::vector<uint8_t> widths;
  for (const SpirvType* scalar : Flatten(*decoder.FactsOf(data).layout->type)) {
    using enum RayValueTraits::Scalar;
    request.data.push_back(scalar->kind == SpirvType::Kind::kFloat ? kFloat : scalar->bits == 1 ? kBool : kInteger);
    widths.push_back(scalar->bits);
  }
  Join(operands, LoadData(decoder, data));
  EmitStore(decoder, data, EmitRequest(decoder, std::move(request), std::move(operands), widths));
  decoder.effects().unbounded = true;
}

bool IsReadAsVolatile(const SpirvModule& module, Id variable) {
  const auto is_plain_load = [&](const Instruction& load) {
    return load.op == OpLoad && load[0] == variable &&
           (load.operands.size() < 2 || (load[1] & std::to_underlying(spv::MemoryAccessMask::Volatile)) == 0);
  };
  return module.Decoration(variable, spv::Decoration::Volatile) ||
         std::ranges::none_of(module.functions(), [&](const FunctionBody& function) {
           return std::ranges::any_of(function.instructions, is_plain_load);
         });
}

bool IsCurrentTmax(const GlobalVariable& variable) {
  return variable.home == GlobalVariable::Home::kComputed && variable.built_in == spv::BuiltIn::RayTmaxKHR;
}

Registers AskTmax(Decoder& decoder) { return EmitRequest(decoder, {.kind = Asked::kTmax}, {}, {32}); }

// A load that is not volatile may give the value from before a hit was accepted.
void UpdateTmax(Decoder& decoder, Id variable) {
  decoder.Emit([kept = ListOf(*decoder.FactsOf(variable).registers)[0], now = AskTmax(decoder)[0],
                is_volatile = IsReadAsVolatile(decoder.module(), variable)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      const Value current = in.at(now, lane);
      Value& value = in.at(kept, lane);
      value = is_volatile ? current : current.exact() && current.bits == value.bits ? value : Forget(value);
    }
  });
}

void DecodeReport(Decoder& decoder, const Instruction& instruction) {
  Registers operands = RayOperands(decoder, instruction, 0, {1, 1});
  for (const GlobalVariable& variable : decoder.module().variables()) {
    if (variable.storage == spv::StorageClass::HitAttributeKHR) Join(operands, LoadData(decoder, variable.id));
  }
  decoder.Alias(instruction, EmitRequest(decoder, {.kind = Asked::kReport}, std::move(operands), {1}));
  for (const GlobalVariable& variable : decoder.module().variables()) {
    if (IsCurrentTmax(variable)) UpdateTmax(decoder, variable.id);
  }
  decoder.effects().unbounded = true;
}

Registers LoadQuery(Decoder& decoder, const Instruction& instruction) {
  if (decoder.FactsOf(instruction[0]).layout->type->kind != SpirvType::Kind::kRayQuery)
    Reject("{}: %{} is not a ray query", instruction.Describe(), instruction[0]);
  return EmitLoad(decoder, instruction[0]);
}

void ChangeQuery(Decoder& decoder, const Instruction& instruction, Asked kind, Registers operands) {
  std::vector<uint8_t> widths(kRayQueryWords, 32);
  if (kind == Asked::kProceed) widths.push_back(1);
  Registers results = EmitRequest(decoder, {.kind = kind}, std::move(operands), widths);
  if (kind == Asked::kProceed) decoder.Alias(instruction, {results.back()});
  results.resize(kRayQueryWords);
  EmitStore(decoder, instruction[0], std::move(results));
}

void AskQuery(Decoder& decoder, const Instruction& instruction, const RayValueTraits& value) {
  const bool committed =
      value.of == RayValueTraits::Of::kEitherHit && decoder.module().ScalarConstant(instruction[1]) == 1;
  const Registers words =
      EmitRequest(decoder, {.kind = committed ? Asked::kAskCommitted : Asked::kAskCandidate, .value = value.value},
                  LoadQuery(decoder, instruction), std::vector<uint8_t>(size_t{value.components} * value.vectors, 32));
  if (value.scalar != RayValueTraits::Scalar::kBool) return decoder.Alias(instruction, words);
  decoder.EmitPerLane(
      instruction, words, decoder.Result(instruction, 1),
      [](const FloatContext&, Values in, std::span<Value> out) { out[0] = INotEqual(in[0], Value::Exact(0, 32)); });
}

void DecodeSceneAddress(Decoder& decoder, const Instruction& instruction) {
  const Registers parts = decoder.Operand(instruction[0]);
  if (parts.size() * decoder.module().TypeOf(instruction[0]).bits != 64)
    Reject("{}: an address has 64 bits", instruction.Describe());
  decoder.EmitPerLane(instruction, parts, decoder.Result(instruction, 1),
                      [](const FloatContext&, Values in, std::span<Value> out) { Bitcast(in, 64, out); });
}

}  // namespace

void EmitRayTmax(Decoder& decoder) {
  for (const GlobalVariable& variable : decoder.module().variables()) {
    if (IsCurrentTmax(variable)) decoder.EmitCopy(ListOf(*decoder.FactsOf(variable.id).registers), AskTmax(decoder));
  }
}

bool DecodeRay(Decoder& decoder, const Instruction& instruction) {
  switch (instruction.op) {
    case OpTraceRayKHR:
    case OpTraceNV:
    case OpExecuteCallableKHR:
    case OpExecuteCallableNV:
      DecodeShaderCall(decoder, instruction);
      return true;
    case OpReportIntersectionKHR:
      DecodeReport(decoder, instruction);
      return true;
    case OpConvertUToAccelerationStructureKHR:
      DecodeSceneAddress(decoder, instruction);
      return true;
    case OpRayQueryInitializeKHR:
      ChangeQuery(decoder, instruction, Asked::kStart, RayOperands(decoder, instruction, 1, {1, 1, 1, 3, 1, 3, 1}));
      return true;
    case OpRayQueryProceedKHR:
      ChangeQuery(decoder, instruction, Asked::kProceed, LoadQuery(decoder, instruction));
      return true;
    case OpRayQueryTerminateKHR:
      ChangeQuery(decoder, instruction, Asked::kStop, LoadQuery(decoder, instruction));
      return true;
    case OpRayQueryConfirmIntersectionKHR:
    case OpRayQueryGenerateIntersectionKHR: {
      Registers operands = LoadQuery(decoder, instruction);
      if (instruction.op == OpRayQueryGenerateIntersectionKHR)
        Join(operands, RayOperands(decoder, instruction, 1, {1}));
      ChangeQuery(decoder, instruction, Asked::kCommit, std::move(operands));
      return true;
    }
    default:
      const RayValueTraits* value = FindRayValue(instruction.op);
      if (value != nullptr) AskQuery(decoder, instruction, *value);
      return value != nullptr;
  }
}

}  // namespace shrike::oracle::reference
