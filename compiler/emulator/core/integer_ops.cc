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

  // A sum or difference, given exactly, that wraps to T, or saturates under clamp.
  template <typename T, typename Function>
  void Clampable(isa::Opcode opcode, Function exact) const {
    table_[opcode] = {.execute = ExecuteVectorAlu,
                      .spread = Upward(),
                      .kernel = Lanewise<T, T, T>(exact),
                      .saturating = Lanewise<T, T, T>([](T a, T b) { return Saturate<T>(Function()(a, b)); })};
  }

 private:
  SemanticsTable& table_;
};

WithCarry Add(U64 a, U64 b, U64 carry) { return {a + b + carry, (a + b + carry) >> 32 != 0}; }
WithCarry Subtract(U64 a, U64 b, U64 borrow) { return {a - b - borrow, b + borrow > a}; }

// The carry is bit 64 of the exact result.
WithCarry MultiplyAdd(__int128 a, __int128 b, __int128 c) {
  const __int128 exact = a * b + c;
  return {static_cast<U64>(exact), (exact >> 64 & 1) != 0};
}

U64 Product24(U32 a, U32 b) { return U64{a & 0xffffff} * (b & 0xffffff); }
U64 SignedProduct24(U32 a, U32 b) { return SignExtend(a, 24) * SignExtend(b, 24); }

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
  define.Clampable<U32>(kVAddNcU32, kSum);
  define.Clampable<I32>(kVAddNcI32, kSum);
  define.Clampable<U16>(kVAddNcU16, kSum);
  define.Clampable<I16>(kVAddNcI16, kSum);
  define.Clampable<U32>(kVSubNcU32, kDifference);
  define.Clampable<I32>(kVSubNcI32, kDifference);
  define.Clampable<U16>(kVSubNcU16, kDifference);
  define.Clampable<I16>(kVSubNcI16, kDifference);
  define.Clampable<U32>(kVSubrevNcU32, [](I64 a, I64 b) { return b - a; });
  define(kVAddCoU32, [](U32 a, U32 b) { return Add(a, b, 0); });
  define(kVSubCoU32, [](U32 a, U32 b) { return Subtract(a, b, 0); });
  define(kVSubrevCoU32, [](U32 a, U32 b) { return Subtract(b, a, 0); });
  define(kVAddCoCiU32, [](U32 a, U32 b, U32 c) { return Add(a, b, c); });
  define(kVSubCoCiU32, [](U32 a, U32 b, U32 c) { return Subtract(a, b, c); });
  define(kVSubrevCoCiU32, [](U32 a, U32 b, U32 c) { return Subtract(b, a, c); });
  define(kVAdd3U32, [](U32 a, U32 b, U32 c) { return a + b + c; }, Upward());
  define(kVXadU32, [](U32 a, U32 b, U32 c) { return (a ^ b) + c; }, Upward());
  define(kVLshlAddU32, [](U32 a, U32 b, U32 c) { return (a << (b & 31)) + c; }, Upward(kSrc1));
  define(kVAddLshlU32, [](U32 a, U32 b, U32 c) { return (a + b) << (c & 31); }, Upward(kSrc2));
}

void DefineProducts(const IntegerDefiner& define) {
  define(kVMulLoU32, [](U32 a, U32 b) { return a * b; }, Upward());
  define(kVMulHiU32, [](U32 a, U32 b) -> U32 { return U64{a} * b >> 32; });
  define(kVMulHiI32, [](I32 a, I32 b) -> U32 { return I64{a} * b >> 32; });
  define(kVMulU32U24, [](U32 a, U32 b) -> U32 { return Product24(a, b); }, Upward());
  define(kVMulI32I24, [](U32 a, U32 b) -> U32 { return SignedProduct24(a, b); }, Upward());
  define(kVMulHiU32U24, [](U32 a, U32 b) -> U32 { return Product24(a, b) >> 32; });
  define(kVMulHiI32I24, [](U32 a, U32 b) -> U32 { return SignedProduct24(a, b) >> 32; });
  define(kVMadU32U24, [](U32 a, U32 b, U32 c) -> U32 { return Product24(a, b) + c; }, Upward());
  define(kVMadI32I24, [](U32 a, U32 b, U32 c) -> U32 { return SignedProduct24(a, b) + c; }, Upward());
  define(kVMadU64U32, [](U32 a, U32 b, U64 c) { return MultiplyAdd(a, b, c); }, Upward());
  define(kVMadI64I32, [](I32 a, I32 b, I64 c) { return MultiplyAdd(a, b, c); }, Upward());
  define(kVMulLoU16, [](U32 a, U32 b) { return a * b; }, Upward());
  define(kVMadU16, [](U32 a, U32 b, U32 c) { return a * b + c; }, Upward());
}

void DefineOrder(const IntegerDefiner& define) {
  define(kVMinU32, [](U32 a, U32 b) { return std::min(a, b); });
  define(kVMinI32, [](I32 a, I32 b) { return std::min(a, b); });
  define(kVMinU16, [](U16 a, U16 b) { return std::min(a, b); });
  define(kVMinI16, [](I16 a, I16 b) { return std::min(a, b); });
  define(kVMaxU32, [](U32 a, U32 b) { return std::max(a, b); });
  define(kVMaxI32, [](I32 a, I32 b) { return std::max(a, b); });
  define(kVMaxU16, [](U16 a, U16 b) { return std::max(a, b); });
  define(kVMaxI16, [](I16 a, I16 b) { return std::max(a, b); });
  define(kVMin3U32, [](U32 a, U32 b, U32 c) { return std::min({a, b, c}); });
  define(kVMin3I32, [](I32 a, I32 b, I32 c) { return std::min({a, b, c}); });
  define(kVMax3U32, [](U32 a, U32 b, U32 c) { return std::max({a, b, c}); });
  define(kVMax3I32, [](I32 a, I32 b, I32 c) { return std::max({a, b, c}); });
  define(kVMed3U32, [](U32 a, U32 b, U32 c) { return MedianInteger(a, b, c); });
  define(kVMed3I32, [](I32 a, I32 b, I32 c) { return MedianInteger(a, b, c); });
  define(kVCvtPkU16U32, [](U32 a, U32 b) { return Join(Saturate<U16>(I64{a}), Saturate<U16>(I64{b})); });
  define(kVCvtPkI16I32, [](I32 a, I32 b) { return Join(Saturate<I16>(a), Saturate<I16>(b)); });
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
  define(kVBcntU32B32, [](U32 a, U32 b) { return std::popcount(a) + b; });
  define(kVFfblB32, [](U32 a) { return FirstOneFromBottom(a); });
  define(kVFfbhU32, [](U32 a) { return FirstOneFromTop(a); });
  define(kVFfbhI32, [](I32 a) { return FirstUnlikeSign(a); });
  // A wave of 32 has no lanes in the upper half of a mask.
  define(kVMbcntHiU32B32, [](U32, U32 b) { return b; }, Bitwise());
}

void CountLowerLanes(const VectorSources& sources, VectorResult& result) {
  for (U32 lane = 0; lane < kLanes; ++lane) {
    result[0][lane] = std::popcount((*sources.source[0])[lane] & (kLaneBits[lane] - 1)) + (*sources.source[1])[lane];
  }
}

}  // namespace

void DefineIntegerOps(SemanticsTable& table) {
  for (const auto family : {DefineSums, DefineProducts, DefineOrder, DefineLogic, DefineBitFields}) {
    family(IntegerDefiner(table));
  }
  table[kVMbcntLoU32B32] = {.execute = ExecuteVectorAlu, .kernel = CountLowerLanes};
}

}  // namespace shrike::emulator
