// The core instructions that compute: integer, Boolean, floating-point and matrix arithmetic, and conversions.
#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "oracle/reference/components.h"
#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/spirv/integer_ops.h"
#include "oracle/spirv/table.h"
#include "oracle/value/conversion.h"
#include "oracle/value/detour.h"
#include "oracle/value/float.h"
#include "oracle/value/integer.h"
#include "oracle/value/linear.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;
using Context = const FloatContext&;
using In = const Value&;
using Out = std::span<Value>;

constexpr std::pair<spv::Op, FloatUnary> kFloatUnary[] = {
    {OpFNegate, FNegate}, {OpIsNan, IsNan}, {OpIsInf, IsInf}, {OpQuantizeToF16, QuantizeToF16}};

constexpr std::pair<spv::Op, FloatBinary> kFloatBinary[] = {
    {OpFAdd, FAdd},
    {OpFSub, FSub},
    {OpFMul, FMul},
    {OpVectorTimesScalar, FMul},
    {OpMatrixTimesScalar, FMul},
    {OpFDiv, FDiv},
    {OpFMod, FMod},
    {OpFRem, FRem},
    {OpFOrdEqual, FOrdEqual},
    {OpFOrdNotEqual, FOrdNotEqual},
    {OpFOrdLessThan, FOrdLessThan},
    {OpFOrdLessThanEqual, FOrdLessThanEqual},
    {OpFOrdGreaterThan, FOrdGreaterThan},
    {OpFOrdGreaterThanEqual, FOrdGreaterThanEqual},
    {OpFUnordEqual, FUnordEqual},
    {OpFUnordNotEqual, FUnordNotEqual},
    {OpFUnordLessThan, FUnordLessThan},
    {OpFUnordLessThanEqual, FUnordLessThanEqual},
    {OpFUnordGreaterThan, FUnordGreaterThan},
    {OpFUnordGreaterThanEqual, FUnordGreaterThanEqual},
};

using Conversion = Value (*)(Context, In, unsigned width);
constexpr Conversion kZeroExtend = [](Context, In x, unsigned width) { return UConvert(x, width); };
constexpr std::pair<spv::Op, Conversion> kConversions[] = {
    {OpFConvert, FConvert},
    {OpConvertSToF, ConvertSToF},
    {OpConvertUToF, ConvertUToF},
    {OpConvertFToS, ConvertFToS},
    {OpConvertFToU, ConvertFToU},
    {OpUConvert, kZeroExtend},
    {OpConvertPtrToU, kZeroExtend},
    {OpConvertUToPtr, kZeroExtend},
    {OpSConvert, [](Context, In x, unsigned width) { return SConvert(x, width); }},
    {OpBitCount, [](Context, In x, unsigned width) { return SConvert(BitCount(x), width); }},
};

// The two members of the result.
constexpr std::pair<spv::Op, std::array<IntegerBinary, 2>> kExtended[] = {
    {OpIAddCarry, {IAdd, AddCarry}},
    {OpISubBorrow, {ISub, SubBorrow}},
    {OpUMulExtended, {IMul, UMulHigh}},
    {OpSMulExtended, {IMul, SMulHigh}},
};

constexpr std::pair<spv::Op, DotSigns> kIntegerDots[] = {
    {OpUDot, DotSigns::kUnsigned},       {OpSDot, DotSigns::kSigned},       {OpSUDot, DotSigns::kMixed},
    {OpUDotAccSat, DotSigns::kUnsigned}, {OpSDotAccSat, DotSigns::kSigned}, {OpSUDotAccSat, DotSigns::kMixed},
};

std::span<const Id> First(const Instruction& instruction, size_t count) {
  instruction.From(count);
  return instruction.operands.first(count);
}

unsigned ResultWidth(Decoder& decoder, const Instruction& instruction) {
  const unsigned width = decoder.ResultType(instruction).bits;
  if (width < 8) Reject("{}: the result is not a number", instruction.Describe());
  return width;
}

// Integer operations are quick, so they get the plainest loop.
void EmitInteger(Decoder& decoder, const Instruction& instruction, IntegerBinary function, const Registers& results) {
  decoder.Emit([function, a = decoder.Operand(instruction[0], results.size()),
                b = decoder.Operand(instruction[1], results.size()), results](Interpreter& in) {
    for (size_t i = 0; i < results.size(); ++i) {
      const Row result = in.row(results[i]);
      const Row left = in.row(a[i]);
      const Row right = in.row(b[i]);
      for (const uint32_t lane : in.lanes()) {
        // Made in place: the copy of a value that was just written field by field stalls the processor.
        new (&result[lane]) Value(function(left[lane], right[lane]));
        FollowBitsOf(result[lane], left[lane], right[lane]);
        if (result[lane].undefined && left[lane].exact() && right[lane].exact()) {
          result[lane] = in.subgroup().Undefined(result[lane].width, result[lane].bits);
        }
      }
    }
  });
}

bool Wraps(spv::Op op, bool is_signed, In a, In b, In result) {
  const auto widen = [&](In x) { return is_signed ? __int128{x.AsSigned()} : __int128{x.bits}; };
  switch (op) {
    case OpIAdd:
      return widen(a) + widen(b) != widen(result);
    case OpISub:
      return widen(a) - widen(b) != widen(result);
    case OpSNegate:
      return -widen(a) != widen(result);
    case OpIMul:
      return is_signed ? widen(a) * widen(b) != widen(result) : UMulHigh(a, b).bits != 0;
    case OpShiftLeftLogical:
      return b.bits >= a.width || widen(result) >> b.bits != widen(a);
    default:
      return false;
  }
}

// Under NoSignedWrap or NoUnsignedWrap, an overflow is undefined behaviour.
void EmitWrapChecks(Decoder& decoder, const Instruction& instruction) {
  for (const bool is_signed : {false, true}) {
    const auto decoration = is_signed ? spv::Decoration::NoSignedWrap : spv::Decoration::NoUnsignedWrap;
    if (!decoder.module().Decoration(instruction.result, decoration)) continue;
    const Registers results = decoder.Operand(instruction.result);
    decoder.effects().unbounded = true;
    decoder.Emit([op = instruction.op, is_signed, results, a = decoder.Operand(instruction[0], results.size()),
                  b = decoder.Operand(instruction.operands.back(), results.size())](Interpreter& in) {
      for (const uint32_t lane : in.lanes()) {
        for (size_t i = 0; i < results.size(); ++i) {
          In result = in.at(results[i], lane);
          const bool wraps = Wraps(op, is_signed, in.at(a[i], lane), in.at(b[i], lane), result);
          if (!wraps && !result.unknown()) continue;
          const bool doubt = !wraps && in.subgroup().for_others();
          in.subgroup().Lose(LaneBit(lane), doubt ? "undecided overflow" : "forbidden overflow");
        }
      }
    });
  }
}

bool DecodeComponentwise(Decoder& decoder, const Instruction& instruction) {
  const spv::Op op = instruction.op;
  if (op == OpSRem || op == OpSMod) {
    EmitComponents(decoder, instruction, First(instruction, 2),
                   [op, binary = FindIntegerBinary(op)](Context context, In a, In b, In) {
                     return context.precision == Precision::kOurs ? binary(a, b) : VulkanRemainder(op, a, b);
                   });
  } else if (const IntegerBinary binary = FindIntegerBinary(op)) {
    EmitInteger(decoder, instruction, binary, decoder.Result(instruction));
    EmitWrapChecks(decoder, instruction);
  } else if (const IntegerUnary unary = FindIntegerUnary(op)) {
    EmitComponents(decoder, instruction, First(instruction, 1), PerComponent(unary));
    EmitWrapChecks(decoder, instruction);
  } else if (const auto float_unary = LookUp(kFloatUnary, op)) {
    EmitComponents(decoder, instruction, First(instruction, 1), PerComponent(*float_unary));
  } else if (const auto float_binary = LookUp(kFloatBinary, op)) {
    EmitComponents(decoder, instruction, First(instruction, 2), PerComponent(*float_binary));
  } else if (const auto conversion = LookUp(kConversions, op)) {
    EmitComponents(decoder, instruction, First(instruction, 1),
                   [function = *conversion, width = ResultWidth(decoder, instruction)](Context context, In x, In, In) {
                     return function(context, x, width);
                   });
  } else if (const auto halves = LookUp(kExtended, op)) {
    const Registers results = decoder.Result(instruction);
    const auto middle = results.begin() + std::ssize(results) / 2;
    EmitInteger(decoder, instruction, (*halves)[0], {results.begin(), middle});
    EmitInteger(decoder, instruction, (*halves)[1], {middle, results.end()});
  } else if (op == OpBitFieldUExtract || op == OpBitFieldSExtract) {
    EmitComponents(decoder, instruction, First(instruction, 3),
                   [function = op == OpBitFieldUExtract ? BitFieldUExtract : BitFieldSExtract](
                       Context, In base, In offset, In count) { return function(base, offset, count); });
  } else {
    return false;
  }
  return true;
}

void DecodeBitFieldInsert(Decoder& decoder, const Instruction& instruction) {
  const Registers operands = decoder.Concatenate(First(instruction, 4));
  decoder.EmitPerLane(instruction, operands, decoder.Result(instruction, (operands.size() - 2) / 2),
                      [](Context, Values in, Out out) {
                        for (size_t i = 0; i < out.size(); ++i) {
                          out[i] = BitFieldInsert(in[i], in[out.size() + i], in[in.size() - 2], in.back());
                          FollowBitsOf(out[i], in[i], in[out.size() + i]);
                        }
                      });
}

void DecodeBitcast(Decoder& decoder, const Instruction& instruction) {
  const SpirvType& from = decoder.module().TypeOf(instruction[0]);
  const SpirvType& to = decoder.ResultType(instruction);
  if (from.bits < 8 || from.bits * from.scalars != to.bits * to.scalars) {
    Reject("{}: the sizes differ", instruction.Describe());
  }
  for (const SpirvType* type : {&from, &to}) {
    if (type->kind == SpirvType::Kind::kPointer && !type->IsPhysicalPointer())
      Unsupported("a cast of a logical pointer");
  }
  // A constant, and what was just cast to a float, have been through no instruction that could lose their bits.
  const bool moved = decoder.module().FindConstant(instruction[0]) == nullptr &&
                     decoder.module().Definition(instruction[0]).op != OpBitcast;
  Registers operand = decoder.Operand(instruction[0]);
  if (moved) operand = AfterMoves(decoder, from, std::move(operand));
  if (from.bits == to.bits) return decoder.Alias(instruction, operand);
  decoder.EmitPerLane(instruction, operand, decoder.Result(instruction),
                      [width = to.bits](Context, Values in, Out out) { Bitcast(in, width, out); });
}

void DecodeMatrixProduct(Decoder& decoder, const Instruction& instruction) {
  const SpirvType& left = decoder.module().TypeOf(instruction[0]);
  const uint64_t right_scalars = decoder.module().TypeOf(instruction[1]).scalars;
  const unsigned inner = instruction.op == OpOuterProduct ? 1 : left.length;
  if (inner == 0 || left.IsArray() || right_scalars % inner != 0) Reject("{}: a wrong shape", instruction.Describe());
  decoder.EmitPerLane(instruction, decoder.Concatenate(First(instruction, 2)),
                      decoder.Result(instruction, left.scalars / inner * (right_scalars / inner)),
                      [inner, split = left.scalars](Context context, Values in, Out out) {
                        MatrixProduct(context, in.first(split), in.subspan(split), inner, out);
                      });
}

void DecodeIntegerDot(Decoder& decoder, const Instruction& instruction, DotSigns signs) {
  const bool saturates =
      instruction.op == OpSDotAccSat || instruction.op == OpUDotAccSat || instruction.op == OpSUDotAccSat;
  const size_t count = decoder.module().TypeOf(instruction[0]).scalars;
  const Registers operands = decoder.Concatenate(First(instruction, saturates ? 3 : 2));
  if (count == 0 || operands.size() != 2 * count + (saturates ? 1 : 0))
    Reject("{}: a wrong shape", instruction.Describe());
  decoder.EmitPerLane(
      instruction, operands, decoder.Result(instruction, 1),
      [signs, saturates, count, width = ResultWidth(decoder, instruction)](Context, Values in, Out out) {
        Values a = in.first(count);
        Values b = in.subspan(count, count);
        // A scalar operand holds four bytes.
        std::array<Value, 8> bytes;
        if (count == 1 && in[0].width == 32 && in[1].width == 32) {
          Bitcast(in.first(2), 8, bytes);
          a = Values(bytes).first(4);
          b = Values(bytes).last(4);
        }
        out[0] = saturates ? IntegerDotSaturating(signs, a, b, in.back()) : IntegerDot(signs, a, b, width);
      });
}

}  // namespace

bool DecodeArithmetic(Decoder& decoder, const Instruction& instruction) {
  switch (instruction.op) {
    case OpBitFieldInsert:
      DecodeBitFieldInsert(decoder, instruction);
      return true;
    case OpBitcast:
      DecodeBitcast(decoder, instruction);
      return true;
    case OpAny:
    case OpAll:
      decoder.EmitPerLane(
          instruction, decoder.Operand(instruction[0]), decoder.Result(instruction, 1),
          [vote = instruction.op == OpAny ? Any : All](Context, Values in, Out out) { out[0] = vote(in); });
      return true;
    case OpDot:
    case OpOuterProduct:
    case OpVectorTimesMatrix:
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
      DecodeMatrixProduct(decoder, instruction);
      return true;
    default:
      const std::optional<DotSigns> signs = LookUp(kIntegerDots, instruction.op);
      if (signs) DecodeIntegerDot(decoder, instruction, *signs);
      return signs || DecodeComponentwise(decoder, instruction);
  }
}

}  // namespace shrike::oracle::reference
