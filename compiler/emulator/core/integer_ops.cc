// Integer and bit operations of the vector ALU.
#include <algorithm>
#include <bit>

#include "compiler/emulator/core/bits.h"
#include "compiler/emulator/core/lanewise.h"
#include "compiler/emulator/core/semantics.h"

namespace shrike::emulator {
namespace {

using enum isa::Opcode;
using U16 = uint16_t;
using I16 = int16_t;
using U32 = uint32_t;
using I32 = int32_t;
using U64 = uint64_t;
using I64 = int64_t;

class IntegerDefiner {
 public:
  explicit IntegerDefiner(SemanticsTable& table) : table_(table) {}

  template <typename Function>
  void operator()(isa::Opcode opcode, Function function, Spread spread = {}) const {
    table_[opcode] = {.execute = ExecuteVectorAlu, .spread = spread, .kernel = LanewiseAsDeclared(function)};
  }

  // An operation, given exactly, whose result wraps to T, or saturates under clamp.
  template <typename T, typename... Sources, typename Function>
  void Clampable(isa::Opcode opcode, Function exact) const {
    table_[opcode] = {
        .execute = ExecuteVectorAlu,
        .spread = Upward(),
        .kernel = Lanewise<T, Sources...>(exact),
        .saturating = Lanewise<T, Sources...>([](Sources... values) { return Saturate<T>(Function()(values...)); })};
  }

  // The same with a carry, which is the bit of the exact result that lies above T.
  template <typename T, typename... Sources, typename Function>
  void Carrying(isa::Opcode opcode, Function /*exact*/) const {
    constexpr auto kWrapping = [](Sources... values) {
      const auto exact = Function()(values...);
      return WithCarry{static_cast<U64>(exact), (exact >> 8 * sizeof(T) & 1) != 0};
    };
    constexpr auto kSaturating = [](Sources... values) {
      const auto exact = Function()(values...);
      return WithCarry{static_cast<U64>(Saturate<T>(exact)), (exact >> 8 * sizeof(T) & 1) != 0};
    };
    table_[opcode] = {.execute = ExecuteVectorAlu,
                      .spread = Upward(),
                      .kernel = Widest<MapLanes<decltype(kWrapping), WithCarry, Sources...>>(),
                      .saturating = Lanewise<WithCarry, Sources...>(kSaturating)};
  }

 private:
  SemanticsTable& table_;
};

I64 Product24(U32 a, U32 b) { return I64{a & 0xffffff} * (b & 0xffffff); }
I64 SignedProduct24(U32 a, U32 b) { return SignExtend(a, 24) * SignExtend(b, 24); }

template <typename T>
T MedianInteger(T a, T b, T c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

U32 Join(U32 low, U32 high) { return (low & 0xffff) | high << 16; }

// Each byte of the selector names a byte of high:low, the sign of one of its halfwords, or a constant.
U32 PermuteBytes(U32 high, U32 low, U32 selectors) {
  const U64 bytes = U64{high} << 32 | low;
  U32 result = 0;
  for (U32 shift = 0; shift < 32; shift += 8) {
    const U32 selector = selectors >> shift & 0xff;
    const bool ones =
        selector >= 13 || (selector >= 8 && selector < 12 && (bytes >> (16 * (selector - 8) + 15) & 1) != 0);
    result |= (selector < 8 ? static_cast<U32>(bytes >> 8 * selector & 0xff) : ones ? 0xff : 0) << shift;
  }
  return result;
}

void DefineSums(const IntegerDefiner& define) {
  constexpr auto kSum = [](I64 a, I64 b) { return a + b; };
  constexpr auto kDifference = [](I64 a, I64 b) { return a - b; };
  constexpr auto kReversed = [](I64 a, I64 b) { return b - a; };
  define.Clampable<U32, U32, U32>(kVAddNcU32, kSum);
  define.Clampable<I32, I32, I32>(kVAddNcI32, kSum);
  define.Clampable<U16, U16, U16>(kVAddNcU16, kSum);
  define.Clampable<I16, I16, I16>(kVAddNcI16, kSum);
  define.Clampable<U32, U32, U32>(kVSubNcU32, kDifference);
  define.Clampable<I32, I32, I32>(kVSubNcI32, kDifference);
  define.Clampable<U16, U16, U16>(kVSubNcU16, kDifference);
  define.Clampable<I16, I16, I16>(kVSubNcI16, kDifference);
  define.Clampable<U32, U32, U32>(kVSubrevNcU32, kReversed);
  define.Carrying<U32, U32, U32>(kVAddCoU32, kSum);
  define.Carrying<U32, U32, U32>(kVSubCoU32, kDifference);
  define.Carrying<U32, U32, U32>(kVSubrevCoU32, kReversed);
  define.Carrying<U32, U32, U32, U32>(kVAddCoCiU32, [](I64 a, I64 b, I64 c) { return a + b + c; });
  define.Carrying<U32, U32, U32, U32>(kVSubCoCiU32, [](I64 a, I64 b, I64 c) { return a - b - c; });
  define.Carrying<U32, U32, U32, U32>(kVSubrevCoCiU32, [](I64 a, I64 b, I64 c) { return b - a - c; });
  define(kVAdd3U32, [](U32 a, U32 b, U32 c) { return a + b + c; }, Upward());
  define(kVXadU32, [](U32 a, U32 b, U32 c) { return (a ^ b) + c; }, Upward());
  define(kVLshlAddU32, [](U32 a, U32 b, U32 c) { return (a << (b & 31)) + c; }, Upward(kSrc1));
  define(kVAddLshlU32, [](U32 a, U32 b, U32 c) { return (a + b) << (c & 31); }, Upward(kSrc2));
}

void DefineProducts(const IntegerDefiner& define) {
  define(kVMulLoU32, [](U32 a, U32 b) { return a * b; }, Upward());
  define(kVMulHiU32, [](U32 a, U32 b) -> U32 { return U64{a} * b >> 32; }, kMonotone);
  define(kVMulHiI32, [](I32 a, I32 b) -> U32 { return I64{a} * b >> 32; });
  define.Clampable<U32, U32, U32>(kVMulU32U24, [](U32 a, U32 b) { return Product24(a, b); });
  define.Clampable<I32, U32, U32>(kVMulI32I24, [](U32 a, U32 b) { return SignedProduct24(a, b); });
  define(kVMulHiU32U24, [](U32 a, U32 b) -> U32 { return Product24(a, b) >> 32; }, kMonotone);
  define(kVMulHiI32I24, [](U32 a, U32 b) -> U32 { return SignedProduct24(a, b) >> 32; }, kMonotone);
  define.Clampable<U32, U32, U32, U32>(kVMadU32U24, [](U32 a, U32 b, I64 c) { return Product24(a, b) + c; });
  define.Clampable<I32, U32, U32, I32>(kVMadI32I24, [](U32 a, U32 b, I64 c) { return SignedProduct24(a, b) + c; });
  define.Carrying<U64, U32, U32, U64>(kVMadU64U32, [](U64 a, U64 b, __int128 c) { return a * b + c; });
  define.Carrying<I64, I32, I32, I64>(kVMadI64I32, [](I64 a, I64 b, __int128 c) { return a * b + c; });
  define(kVMulLoU16, [](U32 a, U32 b) { return a * b; }, Upward());
  constexpr auto kMultiplyAdd = [](I64 a, I64 b, I64 c) { return a * b + c; };
  define.Clampable<U16, U16, U16, U16>(kVMadU16, kMultiplyAdd);
  define.Clampable<I16, I16, I16, I16>(kVMadI16, kMultiplyAdd);
  define.Clampable<U32, U16, U16, U32>(kVMadU32U16, kMultiplyAdd);
  define.Clampable<I32, I16, I16, I32>(kVMadI32I16, kMultiplyAdd);
}

void DefineOrder(const IntegerDefiner& define) {
  define(kVMinU32, [](U32 a, U32 b) { return std::min(a, b); }, kMonotone);
  define(kVMinI32, [](I32 a, I32 b) { return std::min(a, b); });
  define(kVMinU16, [](U16 a, U16 b) { return std::min(a, b); });
  define(kVMinI16, [](I16 a, I16 b) { return std::min(a, b); });
  define(kVMaxU32, [](U32 a, U32 b) { return std::max(a, b); }, kMonotone);
  define(kVMaxI32, [](I32 a, I32 b) { return std::max(a, b); });
  define(kVMaxU16, [](U16 a, U16 b) { return std::max(a, b); });
  define(kVMaxI16, [](I16 a, I16 b) { return std::max(a, b); });
  define(kVMin3U32, [](U32 a, U32 b, U32 c) { return std::min({a, b, c}); });
  define(kVMin3I32, [](I32 a, I32 b, I32 c) { return std::min({a, b, c}); });
  define(kVMax3U32, [](U32 a, U32 b, U32 c) { return std::max({a, b, c}); });
  define(kVMax3I32, [](I32 a, I32 b, I32 c) { return std::max({a, b, c}); });
  define(kVMed3U32, [](U32 a, U32 b, U32 c) { return MedianInteger(a, b, c); });
  define(kVMed3I32, [](I32 a, I32 b, I32 c) { return MedianInteger(a, b, c); });
  define(kVMin3U16, [](U16 a, U16 b, U16 c) { return std::min({a, b, c}); });
  define(kVMin3I16, [](I16 a, I16 b, I16 c) { return std::min({a, b, c}); });
  define(kVMax3U16, [](U16 a, U16 b, U16 c) { return std::max({a, b, c}); });
  define(kVMax3I16, [](I16 a, I16 b, I16 c) { return std::max({a, b, c}); });
  define(kVMed3U16, [](U16 a, U16 b, U16 c) { return MedianInteger(a, b, c); });
  define(kVMed3I16, [](I16 a, I16 b, I16 c) { return MedianInteger(a, b, c); });
  define(kVCvtPkU16U32, [](U32 a, U32 b) { return Join(Saturate<U16>(I64{a}), Saturate<U16>(I64{b})); }, kByHalves);
  define(kVCvtPkI16I32, [](I32 a, I32 b) { return Join(Saturate<I16>(a), Saturate<I16>(b)); }, kByHalves);
}

void DefineLogic(const IntegerDefiner& define) {
  define(kVMovB32, [](U32 a) { return a; }, Bitwise());
  define(kVCndmaskB32, [](U32 a, U32 b, U32 take_b) { return take_b != 0 ? b : a; }, Bitwise());
  define(kVNotB32, [](U32 a) { return ~a; }, Bitwise());
  define(kVAndB32, [](U32 a, U32 b) { return a & b; }, Bitwise());
  define(kVOrB32, [](U32 a, U32 b) { return a | b; }, Bitwise());
  define(kVXorB32, [](U32 a, U32 b) { return a ^ b; }, Bitwise());
  define(kVXnorB32, [](U32 a, U32 b) { return ~(a ^ b); }, Bitwise());
  define(kVOr3B32, [](U32 a, U32 b, U32 c) { return a | b | c; }, Bitwise());
  define(kVXor3B32, [](U32 a, U32 b, U32 c) { return a ^ b ^ c; }, Bitwise());
  define(kVAndOrB32, [](U32 a, U32 b, U32 c) { return (a & b) | c; }, Bitwise());
  define(kVBfiB32, [](U32 a, U32 b, U32 c) { return (a & b) | (~a & c); }, Bitwise());
}

void DefineBitFields(const IntegerDefiner& define) {
  define(kVLshlrevB32, [](U32 a, U32 b) { return b << (a & 31); }, Bitwise(kSrc0));
  define(kVLshrrevB32, [](U32 a, U32 b) { return b >> (a & 31); }, Bitwise(kSrc0));
  define(kVAshrrevI32, [](U32 a, I32 b) { return b >> (a & 31); }, Bitwise(kSrc0));
  define(kVLshlrevB64, [](U32 a, U64 b) { return b << (a & 63); }, Bitwise(kSrc0));
  define(kVLshrrevB64, [](U32 a, U64 b) { return b >> (a & 63); }, Bitwise(kSrc0));
  define(kVAshrrevI64, [](U32 a, I64 b) { return b >> (a & 63); }, Bitwise(kSrc0));
  define(kVLshlrevB16, [](U32 a, U32 b) { return b << (a & 15); }, Bitwise(kSrc0));
  define(kVLshrrevB16, [](U32 a, U16 b) { return b >> (a & 15); }, Bitwise(kSrc0));
  define(kVAshrrevI16, [](U32 a, I16 b) { return b >> (a & 15); }, Bitwise(kSrc0));
  define(kVLshlOrB32, [](U32 a, U32 b, U32 c) { return a << (b & 31) | c; }, Bitwise(kSrc1));
  define(kVBfeU32, [](U32 a, U32 b, U32 c) { return UnsignedField(a, b, c & 31); }, Bitwise(kSrc1 | kSrc2));
  define(kVBfeI32, [](I32 a, U32 b, U32 c) { return SignedField(a, b, c & 31); }, Bitwise(kSrc1 | kSrc2));
  define(kVBfmB32, [](U32 a, U32 b) { return FieldMask(a, b); }, Bitwise(kSrc0 | kSrc1));
  define(kVAlignbitB32, [](U32 a, U32 b, U32 c) -> U32 { return (U64{a} << 32 | b) >> (c & 31); }, Bitwise(kSrc2));
  define(kVAlignbyteB32, [](U32 a, U32 b, U32 c) -> U32 { return (U64{a} << 32 | b) >> 8 * (c & 3); }, Bitwise(kSrc2));
  define(kVPermB32, [](U32 a, U32 b, U32 c) { return PermuteBytes(a, b, c); }, Bitwise());
  define(kVBfrevB32, [](U32 a) { return ReverseBits(a); }, Bitwise());
  define(kVBcntU32B32, [](U32 a, U32 b) { return std::popcount(a) + b; }, kCountAndAdd);
  define(kVFfblB32, [](U32 a) { return FirstOneFromBottom(a); }, kMonotone);
  define(kVFfbhU32, [](U32 a) { return FirstOneFromTop(a); }, kMonotone);
  define(kVFfbhI32, [](I32 a) { return FirstUnlikeSign(a); });
}

// src0 is the half of a mask that starts at lane kFirst. Each lane counts the bits of lower lanes, and adds src1.
template <uint32_t kFirst>
void CountLowerLanes(const VectorSources& sources, VectorResult& result) {
  for (U32 lane = 0; lane < kLanes; ++lane) {
    const U32 lower = LowBits(sources.first_lane + lane) >> kFirst;
    result[0][lane] = std::popcount((*sources.source[0])[lane] & lower) + (*sources.source[1])[lane];
  }
}

}  // namespace

void DefineIntegerOps(SemanticsTable& table) {
  for (const auto family : {DefineSums, DefineProducts, DefineOrder, DefineLogic, DefineBitFields}) {
    family(IntegerDefiner(table));
  }
  table[kVMbcntLoU32B32] = VectorRow(Widest<CountLowerLanes<0>>(), 0, kCountAndAdd);
  table[kVMbcntHiU32B32] = VectorRow(Widest<CountLowerLanes<kLanes>>(), 0, kCountAndAdd);
}

}  // namespace shrike::emulator
