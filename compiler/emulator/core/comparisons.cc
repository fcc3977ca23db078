// Vector comparisons. Two values stand in one of four relations, and a condition is the set of those that satisfy it.
#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "compiler/emulator/core/lanewise.h"
#include "compiler/emulator/core/semantics.h"
#include "runtime/base/error.h"

namespace shrike::emulator {
namespace {

constexpr uint32_t kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8;
constexpr uint32_t kAny = 15;

// By the part of the name that follows v_cmp_ or v_cmpx_.
constexpr std::pair<std::string_view, uint32_t> kConditions[] = {
    {"f", 0},
    {"t", kAny},
    {"tru", kAny},
    {"lt", kLess},
    {"eq", kEqual},
    {"gt", kGreater},
    {"le", kLess | kEqual},
    {"ge", kGreater | kEqual},
    {"lg", kLess | kGreater},
    {"ne", kLess | kGreater},
    {"o", kAny - kUnordered},
    {"u", kUnordered},
    {"nlt", kAny - kLess},
    {"neq", kAny - kEqual},
    {"ngt", kAny - kGreater},
    {"nle", kGreater | kUnordered},
    {"nge", kLess | kUnordered},
    {"nlg", kEqual | kUnordered},
};

template <typename T>
void Compare(const VectorSources& sources, VectorResult& __restrict result) {
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    const auto a = LoadLane<T>(sources.source[0], lane);
    const auto b = LoadLane<T>(sources.source[1], lane);
    const uint32_t relation = a < b ? kLess : a == b ? kEqual : a > b ? kGreater : kUnordered;
    result[0][lane] = relation & sources.parameter;
  }
}

// The bits of `classes`: signalling NaN, quiet NaN, then the negative infinity, normal, denormal and zero, and the
// same four upward from +0.
template <typename Bits, uint32_t kFractionBits>
bool IsInClass(Bits bits, uint32_t classes) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr Bits kLeastNormal = Bits{1} << kFractionBits;
  constexpr Bits kInfinity = kSign - kLeastNormal;
  const Bits magnitude = bits & (kSign - 1);
  if (magnitude > kInfinity) return (classes >> ((magnitude & kLeastNormal / 2) != 0 ? 1 : 0) & 1) != 0;
  const uint32_t rank = magnitude == kInfinity ? 3 : magnitude >= kLeastNormal ? 2 : magnitude != 0 ? 1 : 0;
  return (classes >> ((bits & kSign) != 0 ? 5 - rank : 6 + rank) & 1) != 0;
}

template <typename Bits, uint32_t kFractionBits>
Semantics ClassTest() {
  constexpr auto kTest = [](Bits bits, uint32_t classes) { return IsInClass<Bits, kFractionBits>(bits, classes); };
  return {.execute = ExecuteVectorAlu, .spread = kLookUp, .kernel = LanewiseAsDeclared(kTest), .quirks = kNeverFlushes};
}

template <typename Row, size_t kCount>
auto Lookup(const Row (&rows)[kCount], std::string_view key) {
  const Row* found = std::ranges::find(rows, key, &Row::first);
  SHRIKE_CHECK(found != std::end(rows), "no comparison is called {}", key);
  return found->second;
}

}  // namespace

void DefineComparisons(SemanticsTable& table) {
  const std::pair<std::string_view, VectorKernel> kernels[] = {
      {"f16", Compare<Half>},     {"f32", Widest<Compare<float>>()},    {"f64", Compare<double>},
      {"i16", Compare<int16_t>},  {"i32", Widest<Compare<int32_t>>()},  {"i64", Compare<int64_t>},
      {"u16", Compare<uint16_t>}, {"u32", Widest<Compare<uint32_t>>()}, {"u64", Compare<uint64_t>},
  };
  table[isa::Opcode::kVCmpClassF16] = table[isa::Opcode::kVCmpxClassF16] = ClassTest<uint16_t, 10>();
  table[isa::Opcode::kVCmpClassF32] = table[isa::Opcode::kVCmpxClassF32] = ClassTest<uint32_t, 23>();
  table[isa::Opcode::kVCmpClassF64] = table[isa::Opcode::kVCmpxClassF64] = ClassTest<uint64_t, 52>();
  for (const isa::OpcodeInfo& info : isa::Opcodes()) {
    if (info.encoding != isa::Encoding::kVopc || table[info.opcode].execute != nullptr) continue;
    const size_t type = info.name.rfind('_') + 1;
    const size_t condition = info.name.rfind('_', type - 2) + 1;
    const uint32_t relations = Lookup(kConditions, info.name.substr(condition, type - 1 - condition));
    const bool equality = !isa::IsFloat(info.src[0]) && (relations == kEqual || relations == (kLess | kGreater));
    table[info.opcode] = {.execute = ExecuteVectorAlu,
                          .spread = equality                              ? kEquality
                                    : relations == 0 || relations == kAny ? kMonotone
                                                                          : Spread(),
                          .kernel = Lookup(kernels, info.name.substr(type)),
                          .parameter = relations};
  }
}

}  // namespace shrike::emulator
