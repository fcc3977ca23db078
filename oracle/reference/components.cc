#include "oracle/reference/components.h"

#include <array>
#include <utility>

#include "oracle/reference/interpreter.h"
#include "oracle/value/conversion.h"

namespace shrike::oracle::reference {
namespace {

using Context = const FloatContext&;
using In = const Value&;

}  // namespace

ComponentFunction PerComponent(FloatUnary function) {
  return [function](Context context, In x, In, In) { return function(context, x); };
}

ComponentFunction PerComponent(FloatBinary function) {
  return [function](Context context, In a, In b, In) { return function(context, a, b); };
}

ComponentFunction PerComponent(IntegerUnary function) {
  return [function](Context, In x, In, In) { return function(x); };
}

ComponentFunction PerComponent(IntegerBinary function) {
  return [function](Context, In a, In b, In) { return function(a, b); };
}

void EmitComponents(Decoder& decoder, const Instruction& instruction, std::span<const Id> operands, Registers results,
                    ComponentFunction function) {
  std::array<Registers, 3> sources;
  for (size_t i = 0; i < sources.size(); ++i) {
    sources[i] = i < operands.size() ? decoder.Broadcast(operands[i], results.size()) : sources[i - 1];
  }
  decoder.Emit([context = decoder.ContextOf(instruction), sources = std::move(sources), results = std::move(results),
                function = std::move(function)](Interpreter& in) {
    const FloatContext complete = in.Complete(context);
    for (size_t i = 0; i < results.size(); ++i) {
      const Row result = in.row(results[i]);
      const Row a = in.row(sources[0][i]);
      const Row b = in.row(sources[1][i]);
      const Row c = in.row(sources[2][i]);
      // Tracked arithmetic is slow, and neighbouring lanes often agree.
      uint32_t last = in.lanes().front();
      for (const uint32_t lane : in.lanes()) {
        const bool same = lane != last && a[lane] == a[last] && b[lane] == b[last] && c[lane] == c[last];
        result[lane] = same ? result[last] : function(complete, a[lane], b[lane], c[lane]);
        last = lane;
      }
    }
  });
}

void EmitComponents(Decoder& decoder, const Instruction& instruction, std::span<const Id> operands,
                    ComponentFunction function) {
  EmitComponents(decoder, instruction, operands, decoder.Result(instruction), std::move(function));
}

void EmitRelax(Decoder& decoder, const SpirvType& type, const Registers& registers) {
  decoder.Emit([registers, readings = ReadingsOf(type)](Interpreter& in) {
    const FloatContext context = in.Complete({.relaxed = true});
    if (context.precision == Precision::kOurs) return;
    for (size_t i = 0; i < registers.size(); ++i) {
      if (readings[i] == Reading::kBits) continue;
      for (const uint32_t lane : in.lanes())
        in.at(registers[i], lane) = Relax(context, in.at(registers[i], lane), readings[i]);
    }
  });
}

Reading ReadingOf(const SpirvType& scalar) {
  if (scalar.kind == SpirvType::Kind::kFloat) return Reading::kFloat;
  return scalar.kind == SpirvType::Kind::kInt ? Reading::kInteger : Reading::kBits;
}

std::vector<Reading> ReadingsOf(const SpirvType& type) {
  std::vector<Reading> readings;
  for (const SpirvType* scalar : Flatten(type)) readings.push_back(ReadingOf(*scalar));
  return readings;
}

}  // namespace shrike::oracle::reference
