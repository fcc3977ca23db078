// Instructions that rearrange scalars. Most only give new names to registers.
//
// That is safe in SSA: a register is written again only when its definition runs again, and every path from there to
// a use of the new name passes through that name's definition.
#include <algorithm>
#include <utility>

#include "oracle/reference/components.h"
#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;

Registers Extract(Decoder& decoder, const Instruction& instruction) {
  const Part part = FindPart(decoder.module().TypeOf(instruction[0]), instruction.From(1));
  const Registers whole = decoder.Operand(instruction[0]);
  return {whole.begin() + part.first, whole.begin() + part.first + static_cast<ptrdiff_t>(part.type->scalars)};
}

Registers Insert(Decoder& decoder, const Instruction& instruction) {
  const Part part = FindPart(decoder.module().TypeOf(instruction[1]), instruction.From(2));
  Registers whole = decoder.Operand(instruction[1]);
  std::ranges::copy(decoder.Operand(instruction[0], part.type->scalars), whole.begin() + part.first);
  return whole;
}

Registers ShuffleComponents(Decoder& decoder, const Instruction& instruction) {
  const std::span<const uint32_t> indices = instruction.From(2);
  const Registers both = decoder.Concatenate(instruction.operands.first(2));
  const unsigned width = decoder.ResultType(instruction).bits;
  Registers result;
  for (const uint32_t index : indices) {
    result.push_back(index < both.size() ? both[index] : decoder.Constant(Value::Arbitrary(0, width)));
  }
  return result;
}

Registers Transpose(Decoder& decoder, const Instruction& instruction) {
  const Registers matrix = decoder.Operand(instruction[0]);
  const size_t columns = decoder.module().TypeOf(instruction[0]).length;
  if (columns == 0) Reject("{}: the operand is not a matrix", instruction.Describe());
  const size_t rows = matrix.size() / columns;
  Registers result;
  for (size_t i = 0; i < rows * columns; ++i) result.push_back(matrix[i % columns * rows + i / columns]);
  return result;
}

void DecodeCopy(Decoder& decoder, const Instruction& instruction) {
  const Id source = instruction[0];
  decoder.Alias(instruction, decoder.Operand(source));
  decoder.SetSource(instruction.result, decoder.SourceOf(source));
  if (decoder.ResultType(instruction).kind == SpirvType::Kind::kPointer) {
    decoder.SetFacts(instruction.result, decoder.FactsOf(source));
  }
}

void DecodeSelect(Decoder& decoder, const Instruction& instruction) {
  std::vector<Reading> readings = ReadingsOf(decoder.ResultType(instruction));
  const size_t count = readings.size();
  decoder.Emit([conditions = decoder.Broadcast(instruction[0], count), if_true = decoder.Operand(instruction[1], count),
                if_false = decoder.Operand(instruction[2], count), results = decoder.Result(instruction),
                readings = std::move(readings)](Interpreter& in) {
    for (size_t i = 0; i < results.size(); ++i) {
      for (const uint32_t lane : in.lanes()) {
        in.at(results[i], lane) =
            Select(in.at(conditions[i], lane), in.at(if_true[i], lane), in.at(if_false[i], lane), readings[i]);
      }
    }
  });
}

void DecodeExtractDynamic(Decoder& decoder, const Instruction& instruction) {
  decoder.Emit([vector = decoder.Operand(instruction[0]), index = decoder.Scalar(instruction[1]),
                width = decoder.ResultType(instruction).bits,
                result = decoder.Result(instruction, 1)[0]](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      const Value& place = in.at(index, lane);
      const bool inside = in.AdmitIndex(lane, place, place.bits < vector.size(), false);
      const Value value = inside ? in.at(vector[place.bits], lane) : in.subgroup().Undefined(width);
      in.at(result, lane) = place.exact() ? value : Forget(value);
    }
  });
}

void DecodeInsertDynamic(Decoder& decoder, const Instruction& instruction) {
  const Registers results = decoder.Result(instruction);
  decoder.EmitCopy(results, decoder.Operand(instruction[0]));
  decoder.Emit(
      [results, component = decoder.Scalar(instruction[1]), index = decoder.Scalar(instruction[2])](Interpreter& in) {
        for (const uint32_t lane : in.lanes()) {
          const Value& place = in.at(index, lane);
          const bool inside = in.AdmitIndex(lane, place, place.bits < results.size(), false);
          if (inside) in.at(results[place.bits], lane) = in.at(component, lane);
          if (inside && place.exact()) continue;
          for (const Register result : results) in.at(result, lane) = Forget(in.at(result, lane));
        }
      });
}

}  // namespace

bool DecodeComposite(Decoder& decoder, const Instruction& instruction) {
  switch (instruction.op) {
    case OpCompositeConstruct:
      decoder.Alias(instruction, decoder.Concatenate(instruction.operands));
      break;
    case OpCompositeExtract:
      decoder.Alias(instruction, Extract(decoder, instruction));
      break;
    case OpCompositeInsert:
      decoder.Alias(instruction, Insert(decoder, instruction));
      break;
    case OpVectorShuffle:
      decoder.Alias(instruction, ShuffleComponents(decoder, instruction));
      break;
    case OpTranspose:
      decoder.Alias(instruction, Transpose(decoder, instruction));
      break;
    case OpCopyObject:
    case OpCopyLogical:
      DecodeCopy(decoder, instruction);
      break;
    case OpSelect:
      DecodeSelect(decoder, instruction);
      break;
    case OpVectorExtractDynamic:
      DecodeExtractDynamic(decoder, instruction);
      break;
    case OpVectorInsertDynamic:
      DecodeInsertDynamic(decoder, instruction);
      break;
    default:
      return false;
  }
  return true;
}

}  // namespace shrike::oracle::reference
