// Floats are computed as doubles and rounded once more to their own size. For +, - and *, a double has enough spare
// bits to make that second rounding harmless; the other cases go through round-to-odd, for which it always is.
#include "compiler/ir/fold.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <concepts>
#include <initializer_list>

#include "compiler/ir/float_bits.h"
#include "compiler/ir/query.h"
#include "runtime/base/error.h"

namespace shrike::ir {
namespace {

using Wide = __int128;
using UnsignedWide = unsigned __int128;

// A source, read as unsigned, signed and float.
struct Scalar {
  uint64_t u = 0;
  int64_t i = 0;
  double f = 0;
};

// What a folding expression may give, besides an integer or a double.
struct TowardZero {
  double value;
};
struct Integer {
  Wide value;
  Rounding rounding = Rounding::kNearestEven;
};

uint64_t Encode(std::integral auto value, uint32_t bits) { return static_cast<uint64_t>(value) & BitMask(bits); }
uint64_t Encode(double value, uint32_t bits) { return EncodeFloat(value, bits); }
uint64_t Encode(TowardZero result, uint32_t bits) { return EncodeFloat(result.value, bits, Rounding::kTowardZero); }

uint64_t Encode(Integer integer, uint32_t bits) {
  auto magnitude = static_cast<uint64_t>(integer.value < 0 ? -integer.value : integer.value);
  const int excess = std::max(64 - std::countl_zero(magnitude) - FloatPrecision(64), 0);
  if (integer.rounding == Rounding::kTowardZero) {
    magnitude &= ~BitMask(excess);
  } else if (bits < 64 && (magnitude & BitMask(excess)) != 0) {
    magnitude = (magnitude >> excess | 1) << excess;
  }
  const auto value = static_cast<double>(magnitude);
  return EncodeFloat(integer.value < 0 ? -value : value, bits, integer.rounding);
}

double FmaRounded(double a, double b, double c, int direction) {
  std::fesetround(direction);
  // Volatile keeps the arithmetic between the two changes of mode.
  const volatile double held = a;
  const volatile double result = std::fma(held, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

TowardZero FmaTowardZero(double a, double b, double c) { return {FmaRounded(a, b, c, FE_TOWARDZERO)}; }

double FmaToOdd(double a, double b, double c) {
  const double below = FmaRounded(a, b, c, FE_DOWNWARD);
  const double above = FmaRounded(a, b, c, FE_UPWARD);
  return (std::bit_cast<uint64_t>(below) & 1) != 0 ? below : above;
}

uint64_t Nth(uint32_t position, std::initializer_list<Scalar> scalars) { return scalars.begin()[position].u; }

uint32_t FieldWidth(Scalar offset, Scalar count, uint32_t bits) {
  return static_cast<uint32_t>(std::min(count.u, bits - offset.u % bits));
}

double Minimum(double a, double b) {
  if (a == b) return std::signbit(a) ? a : b;
  return std::isnan(b) || a < b ? a : b;
}

double BelowOne(uint32_t bits) { return 1 - std::ldexp(1.0, -FloatPrecision(bits)); }

int FrexpExponent(double value) { return std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0; }

uint64_t Saturate(double value, Wide low, Wide high) {
  if (std::isnan(value)) return 0;
  return static_cast<uint64_t>(std::clamp(static_cast<Wide>(std::clamp(value, -0x1p65, 0x1p65)), low, high));
}

}  // namespace

uint64_t FoldAlu(Op op, uint32_t result_bits, std::span<const FoldOperand> operands, uint32_t component) {
  const OpInfo& info = Info(op);
  SHRIKE_CHECK(operands.size() == info.num_srcs);
  std::array<Scalar, 4> scalars;
  for (size_t i = 0; i < operands.size(); ++i) {
    const auto [value, bits] = operands[i];
    scalars[i] = {value & BitMask(bits), SignExtend(value, bits),
                  info.srcs[i].is_float() ? DecodeFloat(value, bits) : 0};
  }
  const auto& [a, b, c, d] = scalars;
  const uint32_t n = operands[0].bits;
  switch (op) {
#define SHRIKE_ALU(enumerator, name, result, srcs, properties, meaning, fold) \
  case Op::k##enumerator:                                                     \
    return Encode(fold, result_bits);
#include "compiler/ir/alu_ops.def"
#undef SHRIKE_ALU
    default:
      SHRIKE_FAIL("{} is not an ALU op", info.name);
  }
}

std::optional<Constant> FoldInstr(const Shader& shader, InstrId alu) {
  const Instr& instr = shader[alu];
  Constant result = {};
  for (uint32_t component = 0; component < instr.shape.components; ++component) {
    std::array<FoldOperand, 4> operands;
    for (uint32_t i = 0; i < instr.num_srcs; ++i) {
      const Src& src = shader.src(alu, i);
      const std::optional<uint64_t> value = AsConstant(shader, src.value, src.swizzle[IsVec(instr.op) ? 0 : component]);
      if (!value) return std::nullopt;
      operands[i] = {*value, shader.shape(src.value).bits};
    }
    result[component] = FoldAlu(instr.op, instr.shape.bits, std::span(operands).first(instr.num_srcs), component);
  }
  return result;
}

}  // namespace shrike::ir
