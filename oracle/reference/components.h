// Steps that treat each scalar of a value alike, for the families that make them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "oracle/reference/decoder.h"
#include "oracle/spirv/integer_ops.h"

namespace shrike::oracle::reference {

using FloatUnary = Value (*)(const FloatContext&, const Value&);
using FloatBinary = Value (*)(const FloatContext&, const Value&, const Value&);

// A function of one component of each of three operands. PerComponent makes one that ignores those it does not take.
using ComponentFunction = std::function<Value(const FloatContext&, const Value&, const Value&, const Value&)>;
ComponentFunction PerComponent(FloatUnary function);
ComponentFunction PerComponent(FloatBinary function);
ComponentFunction PerComponent(IntegerUnary function);
ComponentFunction PerComponent(IntegerBinary function);

// For one to three operands. A scalar operand is repeated, and the last operand stands in for absent ones.
void EmitComponents(Decoder& decoder, const Instruction& instruction, std::span<const Id> operands, Registers results,
                    ComponentFunction function);
// The same, into the instruction's result.
void EmitComponents(Decoder& decoder, const Instruction& instruction, std::span<const Id> operands,
                    ComponentFunction function);

// What RelaxedPrecision allows to happen to registers of this type, in place.
void EmitRelax(Decoder& decoder, const SpirvType& type, const Registers& registers);

// How to bound two values of a scalar type, or each scalar of any type.
Reading ReadingOf(const SpirvType& scalar);
std::vector<Reading> ReadingsOf(const SpirvType& type);

}  // namespace shrike::oracle::reference
