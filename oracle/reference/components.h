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

// New registers, in which the floats are what another compiler may have made of them by moving them. It is enough to
// ask where their bits can be seen: in memory and in a cast. Where `preserved` is false, no execution mode helps.
Registers AfterMoves(Decoder& decoder, const SpirvType& type, Registers values, bool preserved = true);

// How to bound two values of a scalar type, or each scalar of any type.
Reading ReadingOf(const SpirvType& scalar);
std::vector<Reading> ReadingsOf(const SpirvType& type);

}  // namespace shrike::oracle::reference
