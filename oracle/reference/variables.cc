// Variables: their pointers, and their first values, which for some built-ins are computed.
#include <algorithm>
#include <array>

#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/memory.h"

namespace shrike::oracle::reference {
namespace {

using Home = GlobalVariable::Home;
using spv::BuiltIn;

using Components = std::array<uint64_t, 4>;

Components Widen(const std::array<uint32_t, 3>& vector) { return {vector[0], vector[1], vector[2]}; }

LaneMask MaskBuiltIn(BuiltIn built_in, uint32_t lane) {
  switch (built_in) {
    case BuiltIn::SubgroupEqMask:
      return LaneBit(lane);
    case BuiltIn::SubgroupGeMask:
      return ~LanesBelow(lane);
    case BuiltIn::SubgroupGtMask:
      return ~LanesBelow(lane + 1);
    case BuiltIn::SubgroupLeMask:
      return LanesBelow(lane + 1);
    case BuiltIn::SubgroupLtMask:
      return LanesBelow(lane);
    default:
      return 0;
  }
}

Components Compute(Interpreter& in, BuiltIn built_in, uint32_t lane) {
  const Subgroup& subgroup = in.subgroup();
  const std::array<uint32_t, 3>& size = in.program().traits.workgroup_size;
  switch (built_in) {
    case BuiltIn::NumWorkgroups:
      return Widen(subgroup.launch().workgroups);
    case BuiltIn::WorkgroupSize:
      return Widen(size);
    case BuiltIn::WorkgroupId:
      return Widen(subgroup.workgroup_id());
    case BuiltIn::LocalInvocationId:
      return Widen(subgroup.LocalId(lane));
    case BuiltIn::GlobalInvocationId: {
      Components id = Widen(subgroup.LocalId(lane));
      for (size_t axis = 0; axis < size.size(); ++axis) id[axis] += subgroup.workgroup_id()[axis] * size[axis];
      return id;
    }
    case BuiltIn::LocalInvocationIndex:
      return {subgroup.LocalIndex(lane)};
    case BuiltIn::SubgroupSize:
      return {subgroup.size()};
    case BuiltIn::NumSubgroups:
      return {subgroup.subgroup_count()};
    case BuiltIn::SubgroupId:
      return {subgroup.index()};
    case BuiltIn::SubgroupLocalInvocationId:
      return {lane};
    case BuiltIn::HelperInvocation:
      return {HasLane(subgroup.helpers(), lane) ? 1U : 0U};
    default: {
      // A mask, or the DeviceIndex of a dispatch, which is 0.
      const BallotWords words = BallotOf(MaskBuiltIn(built_in, lane) & LanesBelow(subgroup.size()));
      return {words[0].bits, words[1].bits, words[2].bits, words[3].bits};
    }
  }
}

bool DependsOnPacking(BuiltIn built_in) {
  return built_in == BuiltIn::NumSubgroups || built_in == BuiltIn::SubgroupId ||
         built_in == BuiltIn::SubgroupLocalInvocationId || MaskBuiltIn(built_in, 1) != 0;
}

void EmitBuiltIn(Decoder& decoder, const GlobalVariable& variable) {
  const RegisterRange range = *decoder.FactsOf(variable.id).registers;
  const unsigned width = variable.type->bits;
  if (range.count > 4 || width == 0) Reject("built-in {} has a wrong type", NameOf(*variable.built_in));
  decoder.Emit([built_in = *variable.built_in, range, width](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      Components components = Compute(in, built_in, lane);
      // A mask may be one 64-bit integer.
      if (range.count == 1 && width == 64) components[0] |= components[1] << 32;
      const bool known = in.subgroup().packed() || !DependsOnPacking(built_in);
      for (uint32_t i = 0; i < range.count; ++i) {
        in.at(range.first + i, lane) = (known ? Value::Exact : Value::Unknown)(components[i], width);
      }
    }
  });
}

PointerFacts OwnFacts(Decoder& decoder, Id id, const Layout& layout) {
  const RegisterRange range = decoder.Reserve(layout.type->scalars);
  return {.space = PointerFacts::Space::kOwn,
          .layout = &layout,
          .registers = range,
          .fixed = range.first,
          .relaxed = decoder.module().Decoration(id, spv::Decoration::RelaxedPrecision).has_value()};
}

PointerFacts MemoryFacts(Decoder& decoder, const GlobalVariable& variable) {
  std::vector<Variable>& variables = decoder.program().variables;
  variables.push_back({.home = variable.home,
                       .arrayed = variable.arrayed,
                       .set = variable.set,
                       .binding = variable.binding,
                       .aliased = decoder.module().Decoration(variable.id, spv::Decoration::Aliased).has_value(),
                       .is_storage_buffer = variable.is_storage_buffer});
  PointerFacts facts = {.layout = variable.layout, .fixed = uint64_t{variables.size()} << pointer::kVariableShift};
  facts.relaxed = decoder.module().Decoration(variable.id, spv::Decoration::RelaxedPrecision).has_value();
  if (variable.home == Home::kWorkgroup) {
    variables.back().workgroup_bytes = {variable.offset, static_cast<uint32_t>(variable.layout->size)};
  } else {
    *facts.fixed += variable.offset;
  }
  if (variable.arrayed) facts.layout = &decoder.OuterArray(*variable.type, *variable.layout);
  return facts;
}

// The bytes of a variable without its padding. An output's component is whole, even where the value is narrower.
void AddScalarBytes(const GlobalVariable& variable, std::vector<ByteRange>& ranges) {
  const uint32_t least = variable.home == Home::kWorkgroup ? 1 : 4;
  for (const Leaf& leaf : Leaves(*variable.layout)) {
    const ByteRange range = {static_cast<uint32_t>(variable.offset + leaf.offset),
                             std::max(leaf.type->ScalarBytes(), least)};
    if (!ranges.empty() && ranges.back().offset + ranges.back().size == range.offset) {
      ranges.back().size += range.size;
    } else {
      ranges.push_back(range);
    }
  }
}

void EmitUndefined(Decoder& decoder, const SpirvType& type, Registers registers) {
  std::vector<uint8_t> widths;
  for (const SpirvType* scalar : Flatten(type)) widths.push_back(scalar->bits);
  decoder.Emit([registers = std::move(registers), widths = std::move(widths)](Interpreter& in) {
    for (size_t i = 0; i < registers.size(); ++i) {
      for (const uint32_t lane : in.lanes()) in.at(registers[i], lane) = in.subgroup().Undefined(widths[i]);
    }
  });
}

void InitializeOwn(Decoder& decoder, Id variable, Id initializer) {
  if (initializer != 0) return EmitStore(decoder, variable, decoder.Operand(initializer));
  const PointerFacts facts = decoder.FactsOf(variable);
  EmitUndefined(decoder, *facts.layout->type, ListOf(*facts.registers));
}

}  // namespace

void DeclareGlobals(Decoder& decoder) {
  ProgramTraits& traits = decoder.program().traits;
  traits.workgroup_size = decoder.module().workgroup_size();
  traits.workgroup_bytes = decoder.module().workgroup_bytes();
  for (const GlobalVariable& variable : decoder.module().variables()) {
    const bool own = variable.home == Home::kPrivate || variable.home == Home::kComputed;
    PointerFacts facts = own ? OwnFacts(decoder, variable.id, *variable.layout) : MemoryFacts(decoder, variable);
    facts.storage = variable.storage;
    facts.global = &variable;
    decoder.SetFacts(variable.id, facts);
    if (variable.home == Home::kOutputs) AddScalarBytes(variable, traits.outputs);
    if (variable.home == Home::kPatchOutputs) AddScalarBytes(variable, traits.patch_outputs);
    if (variable.home == Home::kPrimitiveOutputs) AddScalarBytes(variable, traits.primitive_outputs);
    if (variable.home == Home::kWorkgroup && variable.initializer != 0)
      AddScalarBytes(variable, traits.zeroed_workgroup_bytes);
  }
}

void InitializeGlobals(Decoder& decoder) {
  EmitRayTmax(decoder);
  bool shares_outputs = false;
  for (const GlobalVariable& variable : decoder.module().variables()) {
    if (variable.home == Home::kComputed && variable.built_in != BuiltIn::RayTmaxKHR) EmitBuiltIn(decoder, variable);
    if (variable.home == Home::kPrivate) InitializeOwn(decoder, variable.id, variable.initializer);
    if (variable.storage != spv::StorageClass::Output || variable.initializer == 0) continue;
    EmitStore(decoder, variable.id, decoder.Operand(variable.initializer));
    shares_outputs = decoder.module().stage() == Stage::kTessControl;
  }
  // Every invocation of the patch has stored the same values, and must have done so before any goes on.
  if (shares_outputs) EmitWorkgroupBarrier(decoder, 0, 0);
}

Registers HelperBuiltIns(Decoder& decoder) {
  Registers registers;
  for (const GlobalVariable& variable : decoder.module().variables()) {
    if (variable.home == Home::kComputed && variable.built_in == BuiltIn::HelperInvocation &&
        variable.type->bits == 1) {
      registers.push_back(decoder.FactsOf(variable.id).registers->first);
    }
  }
  return registers;
}

bool DecodeVariable(Decoder& decoder, const Instruction& instruction) {
  if (instruction.op == spv::Op::OpUndef) {
    EmitUndefined(decoder, decoder.ResultType(instruction), decoder.Result(instruction));
    return true;
  }
  if (instruction.op != spv::Op::OpVariable) return false;
  const SpirvType& pointer = decoder.ResultType(instruction);
  if (pointer.storage != spv::StorageClass::Function) Reject("{}: a wrong storage class", instruction.Describe());
  decoder.SetFacts(instruction.result, OwnFacts(decoder, instruction.result, decoder.module().PointeeLayout(pointer)));
  InitializeOwn(decoder, instruction.result, instruction.operands.size() > 1 ? instruction[1] : 0);
  return true;
}

}  // namespace shrike::oracle::reference
