// The families of instructions, one file each. A Decode function returns false for an instruction of another family.
#pragma once

#include "oracle/machine/memory.h"
#include "oracle/reference/decoder.h"
#include "oracle/spirv/instruction.h"

namespace shrike::oracle::reference {

bool DecodeArithmetic(Decoder& decoder, const Instruction& instruction);
bool DecodeAtomic(Decoder& decoder, const Instruction& instruction);
bool DecodeComposite(Decoder& decoder, const Instruction& instruction);
bool DecodeExtended(Decoder& decoder, const Instruction& instruction);
bool DecodeImage(Decoder& decoder, const Instruction& instruction);
bool DecodeMemory(Decoder& decoder, const Instruction& instruction);
bool DecodePointer(Decoder& decoder, const Instruction& instruction);
bool DecodeStage(Decoder& decoder, const Instruction& instruction);
bool DecodeSubgroup(Decoder& decoder, const Instruction& instruction);
bool DecodeVariable(Decoder& decoder, const Instruction& instruction);

// variables.cc: the variables outside functions, and the steps that give them their first values.
void DeclareGlobals(Decoder& decoder);
void InitializeGlobals(Decoder& decoder);
// The registers that hold the built-in HelperInvocation.
Registers HelperBuiltIns(Decoder& decoder);

// stage.cc. `site` tells the program's barriers apart.
void EmitWorkgroupBarrier(Decoder& decoder, MemoryClasses classes, uint32_t site);

// arithmetic.cc: what RelaxedPrecision allows to happen to registers of this type, in place.
void EmitRelax(Decoder& decoder, const SpirvType& type, const Registers& registers);

// arithmetic.cc: a function of each component of one to three operands. A scalar operand is repeated, and the last
// operand stands in for absent ones.
using FloatUnary = Value (*)(const FloatContext&, const Value&);
using FloatBinary = Value (*)(const FloatContext&, const Value&, const Value&);
using ComponentFunction = std::function<Value(const FloatContext&, const Value&, const Value&, const Value&)>;
void EmitComponents(Decoder& decoder, const Instruction& instruction, std::span<const Id> operands, Registers results,
                    ComponentFunction function);
void EmitComponents(Decoder& decoder, const Instruction& instruction, std::span<const Id> operands,
                    ComponentFunction function);

// How to bound two values of a scalar type.
inline Reading ReadingOf(const SpirvType& scalar) {
  if (scalar.kind == SpirvType::Kind::kFloat) return Reading::kFloat;
  return scalar.kind == SpirvType::Kind::kInt ? Reading::kInteger : Reading::kBits;
}

}  // namespace shrike::oracle::reference
