// Each op is written once, for any width, from its meaning in the op table. A kernel inlines that code with the op and
// the width as constants, which leaves a loop that the compiler vectorises.
#include "oracle/ir/alu.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string_view>
#include <utility>

#include "oracle/value/bits.h"
#include "runtime/base/error.h"

namespace shrike::oracle::flat {
namespace {

using enum ir::Op;

[[gnu::always_inline]] inline double Number(uint64_t bits, unsigned width) {
  return width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : DecodeFloat(bits, width);
}

// A double holds enough bits that a sum, product, quotient or root of narrower floats may be rounded twice.
[[gnu::always_inline]] inline uint64_t Bits(double number, unsigned width) {
  if (width != 32) return EncodeFloat(number, width);
  const auto single = static_cast<float>(number);
  return std::isnan(single) ? 0x7fc00000 : std::bit_cast<uint32_t>(single);
}

[[gnu::always_inline]] inline uint64_t Least(double a, double b, double sign, unsigned width) {
  const bool first = std::isnan(b) || sign * a < sign * b || (a == b && std::signbit(sign * a));
  return Bits(first ? a : b, width);
}

// The bits of the field that starts at `offset` mod the width.
[[gnu::always_inline]] inline unsigned FieldSize(uint64_t offset, uint64_t count, unsigned width) {
  return std::min<uint64_t>(count, width - offset % width);
}

[[gnu::always_inline]] inline uint64_t Divide(ir::Op op, int64_t a, int64_t b) {
  if (b == 0) return 0;
  if (b == -1) return op == kIdiv ? -static_cast<uint64_t>(a) : 0;
  if (op == kIdiv) return a / b;
  const int64_t remainder = a % b;
  return op == kImod && remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

// clang-format off
[[gnu::always_inline]] inline uint64_t OnIntegers(ir::Op op, unsigned n, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  const int64_t x = SignExtend(a, n);
  const int64_t y = SignExtend(b, n);
  switch (op) {
    case kMov: case kU2u: case kB2i: case kUnpack64Low: return a;
    case kI2i: return x;
    case kPack64: return a | b << 32;
    case kUnpack64High: return a >> 32;
    case kBcsel: return a != 0 ? b : c;
    case kIadd: return a + b;
    case kIsub: return a - b;
    case kImul: return a * b;
    case kImulHigh: return n < 64 ? x * y >> n : static_cast<int64_t>(static_cast<__int128>(x) * y >> 64);
    case kUmulHigh: return n < 64 ? a * b >> n : static_cast<uint64_t>(static_cast<unsigned __int128>(a) * b >> 64);
    case kIneg: return -a;
    case kIabs: return x < 0 ? -a : a;
    case kUdiv: return b == 0 ? 0 : a / b;
    case kUmod: return b == 0 ? 0 : a % b;
    case kIdiv: case kIrem: case kImod: return Divide(op, x, y);
    case kImin: return x < y ? a : b;
    case kImax: return x < y ? b : a;
    case kUmin: return std::min(a, b);
    case kUmax: return std::max(a, b);
    case kIand: return a & b;
    case kIor: return a | b;
    case kIxor: return a ^ b;
    case kInot: return ~a;
    case kIshl: return a << b % n;
    case kIshr: return x >> b % n;
    case kUshr: return a >> b % n;
    case kBitCount: return std::popcount(a);
    case kBitReverse: return __builtin_bitreverse64(a) >> (64 - n);
    case kFindLsb: return a == 0 ? -1 : std::countr_zero(a);
    case kUfindMsb: return 63 - std::countl_zero(a);
    case kIfindMsb: return 63 - std::countl_zero(static_cast<uint64_t>(x < 0 ? ~x : x));
    case kUbfe: return a >> b % n & WidthMask(FieldSize(b, c, n));
    case kIbfe: return c == 0 ? 0 : SignExtend(a >> b % n, FieldSize(b, c, n));
    case kBfi: return a ^ ((a ^ b << c % n) & WidthMask(FieldSize(c, d, n)) << c % n);
    case kIeq: return a == b;
    case kIne: return a != b;
    case kIlt: return x < y;
    case kIge: return x >= y;
    case kUlt: return a < b;
    case kUge: return a >= b;
    default: SHRIKE_FAIL("the interpreter lacks the op {}", ir::Info(op).name);
  }
}
// clang-format on

[[gnu::always_inline]] inline uint64_t FromInteger(uint64_t a, bool is_signed, unsigned n, unsigned width,
                                                   Rounding rounding) {
  const int64_t x = SignExtend(a, n);
  if (n <= 32 && rounding == Rounding::kNearestEven) {
    return Bits(is_signed ? static_cast<double>(x) : static_cast<double>(a), width);
  }
  return is_signed && x < 0 ? IntegerToFloat(-static_cast<uint64_t>(x), true, width, rounding)
                            : IntegerToFloat(a, false, width, rounding);
}

[[gnu::always_inline]] inline uint64_t ToInteger(double x, bool is_signed, unsigned width) {
  const int value_bits = static_cast<int>(width) - (is_signed ? 1 : 0);
  if (x >= PowerOfTwo(value_bits)) return WidthMask(value_bits);
  if (x > 0) return static_cast<uint64_t>(x);
  return is_signed && x < 0 ? static_cast<int64_t>(std::max(x, -PowerOfTwo(value_bits))) : 0;
}

[[gnu::always_inline]] inline uint64_t Fuse(uint64_t a, uint64_t b, uint64_t c, unsigned n) {
  if (n != 32) return FuseFloats(a, b, c, n, Rounding::kNearestEven);
  const auto single = [](uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); };
  return Bits(std::fma(single(a), single(b), single(c)), n);
}

[[gnu::always_inline]] inline uint64_t Fraction(double x, unsigned n) {
  const uint64_t fraction = Bits(x - std::floor(x), n);
  return fraction == Bits(1, n) ? fraction - 1 : fraction;
}

int ExponentOf(double x) { return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0; }

// clang-format off
[[gnu::always_inline]] inline uint64_t OnFloats(ir::Op op, unsigned n, unsigned r, uint64_t a, uint64_t b, uint64_t c) {
  constexpr Rounding kZero = Rounding::kTowardZero;
  const double x = Number(a, n);
  const double y = Number(b, n);
  switch (op) {
    case kFeq: return x == y;
    case kFneu: return x != y;
    case kFlt: return x < y;
    case kFge: return x >= y;
    case kFneg: return a ^ SignBit(n);
    case kFabs: return a & ~SignBit(n);
    case kFadd: return Bits(x + y, n);
    case kFsub: return Bits(x - y, n);
    case kFmul: return Bits(x * y, n);
    case kFfma: return Fuse(a, b, c, n);
    case kFaddRtz: return AddFloats(a, b, n, kZero);
    case kFmulRtz: return MultiplyFloats(a, b, n, kZero);
    case kFfmaRtz: return FuseFloats(a, b, c, n, kZero);
    case kFmin: return Least(x, y, 1, n);
    case kFmax: return Least(x, y, -1, n);
    case kFsat: return Bits(x > 0 ? std::min(x, 1.0) : 0, n);
    case kFfloor: return Bits(std::floor(x), n);
    case kFceil: return Bits(std::ceil(x), n);
    case kFtrunc: return Bits(std::trunc(x), n);
    case kFroundEven: return Bits(std::nearbyint(x), n);
    case kFfract: return Fraction(x, n);
    case kLdexp: return Bits(std::ldexp(x, static_cast<int32_t>(b)), n);
    case kFrexpSig: return Bits(std::ldexp(x, -ExponentOf(x)), n);
    case kFrexpExp: return ExponentOf(x);
    case kFdiv: return Bits(x / y, n);
    case kFrcp: return Bits(1 / x, n);
    case kFsqrt: return Bits(std::sqrt(x), n);
    case kFrsq: return Bits(1 / std::sqrt(x), n);
    case kFexp2: return Bits(std::exp2(x), n);
    case kFlog2: return Bits(std::log2(x), n);
    case kFsin: return Bits(std::sin(x), n);
    case kFcos: return Bits(std::cos(x), n);
    case kB2f: return a != 0 ? Bits(1, r) : 0;
    case kI2f: case kU2f: return FromInteger(a, op == kI2f, n, r, Rounding::kNearestEven);
    case kI2fRtz: case kU2fRtz: return FromInteger(a, op == kI2fRtz, n, r, kZero);
    case kF2f: return Bits(x, r);
    case kF2fRtz: return EncodeFloat(x, r, kZero);
    case kF2i: case kF2u: return ToInteger(x, op == kF2i, r);
    default: SHRIKE_FAIL("the interpreter lacks the op {}", ir::Info(op).name);
  }
}
// clang-format on

// Whether a row of the op table names a type of floats.
constexpr std::array kRowsWithFloats = {
#define SHRIKE_ALU(enumerator, name, result, srcs, ...) std::string_view(#result #srcs).contains("Float"),
#include "compiler/ir/alu_ops.def"
#undef SHRIKE_ALU
};

constexpr bool InvolvesFloats(ir::Op op) { return kRowsWithFloats[std::to_underlying(op)]; }

#if defined(__x86_64__)
#define SHRIKE_VECTOR_TARGET [[gnu::target("avx2,fma,bmi2,lzcnt,popcnt")]]
bool HostRunsKernels() { return __builtin_cpu_supports("x86-64-v3"); }
#else
#define SHRIKE_VECTOR_TARGET
bool HostRunsKernels() { return true; }
#endif

template <ir::Op kOp>
SHRIKE_VECTOR_TARGET void RunKernel(uint32_t* __restrict result, const uint32_t* a, const uint32_t* b,
                                    const uint32_t* c, const uint32_t* d, uint32_t count, uint32_t mask) {
  __builtin_assume(count != 0 && count % kLanesPerChunk == 0);
#pragma clang loop interleave(disable) unroll(disable)
  for (size_t lane = 0; lane < count; ++lane) {
    if constexpr (InvolvesFloats(kOp)) {
      result[lane] = OnFloats(kOp, 32, 32, a[lane], b[lane], c[lane]) & mask;
    } else {
      result[lane] = OnIntegers(kOp, 32, a[lane], b[lane], c[lane], d[lane]) & mask;
    }
  }
}

template <size_t... kOps>
constexpr std::array<Kernel, sizeof...(kOps)> MakeKernels(std::index_sequence<kOps...>) {
  return {RunKernel<static_cast<ir::Op>(kOps)>...};
}

// The ALU ops come first.
constexpr auto kKernels = MakeKernels(std::make_index_sequence<static_cast<size_t>(kConst)>());

}  // namespace

uint64_t Evaluate(ir::Op op, unsigned width, unsigned result_width, const std::array<uint64_t, 4>& operands) {
  const auto [a, b, c, d] = operands;
  const uint64_t result =
      InvolvesFloats(op) ? OnFloats(op, width, result_width, a, b, c) : OnIntegers(op, width, a, b, c, d);
  return result & WidthMask(result_width);
}

uint64_t IdentityOf(ir::Op reduction, unsigned width) {
  if (reduction == kImul) return 1;
  if (reduction == kIand || reduction == kUmin) return WidthMask(width);
  if (reduction == kImin || reduction == kImax) return SignBit(width) - (reduction == kImin ? 1 : 0);
  if (reduction == kFmin || reduction == kFmax) return EncodeFloat(reduction == kFmin ? HUGE_VAL : -HUGE_VAL, width);
  return reduction == kFmul ? EncodeFloat(1, width) : 0;
}

Kernel FindKernel(ir::Op op) {
  const auto index = static_cast<size_t>(op);
  return index < kKernels.size() && HostRunsKernels() ? kKernels[index] : nullptr;
}

}  // namespace shrike::oracle::flat
