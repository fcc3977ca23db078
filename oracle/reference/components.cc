#include "oracle/reference/components.h"

#include <algorithm>
#include <array>
#include <utility>

#include "oracle/reference/interpreter.h"
#include "oracle/value/detour.h"
#include "oracle/value/latitude.h"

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
  const bool on_bits = decoder.module().TypeOf(operands[0]).Scalar().kind == SpirvType::Kind::kInt &&
                       decoder.ResultType(instruction).Scalar().kind == SpirvType::Kind::kInt;
  decoder.Emit([context = decoder.ContextOf(instruction), on_bits, sources = std::move(sources),
                results = std::move(results), function = std::move(function)](Interpreter& in) {
    const FloatContext complete = in.Complete(context);
    const bool flushes = MustFlush(complete);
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
        if (on_bits) FollowBitsOf(result[lane], a[lane], b[lane], c[lane]);
        if (flushes) result[lane] = AfterFlush(complete, result[lane], std::array{a[lane], b[lane], c[lane]});
        if (result[lane].undefined && a[lane].exact() && b[lane].exact() && c[lane].exact()) {
          result[lane] = in.subgroup().Undefined(result[lane].width, result[lane].bits);
        }
        last = lane;
      }
    }
  });
}

void EmitComponents(Decoder& decoder, const Instruction& instruction, std::span<const Id> operands,
                    ComponentFunction function) {
  EmitComponents(decoder, instruction, operands, decoder.Result(instruction), std::move(function));
}

Registers AfterMoves(Decoder& decoder, const SpirvType& type, Registers values, bool preserved) {
  const std::vector<Reading> readings = ReadingsOf(type);
  Registers from;
  Registers to;
  for (size_t i = 0; i < std::min(values.size(), readings.size()); ++i) {
    if (readings[i] != Reading::kFloat) continue;
    from.push_back(values[i]);
    to.push_back(values[i] = decoder.Temporaries(1)[0]);
  }
  if (from.empty()) return values;
  decoder.Emit([context = preserved ? decoder.MoveContext() : InstructionContext(), from = std::move(from),
                to = std::move(to)](Interpreter& in) {
    const FloatContext complete = in.Complete(context);
    for (size_t i = 0; i < from.size(); ++i) {
      for (const uint32_t lane : in.lanes()) {
        const Value& value = in.at(from[i], lane);
        in.at(to[i], lane) = complete.precision == Precision::kOurs ? value : AfterMove(complete, value);
      }
    }
  });
  return values;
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
