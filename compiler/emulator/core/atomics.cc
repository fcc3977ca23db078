// The value that each atomic leaves in memory. Values arrive zero-extended, and are cut to size when stored.
#include <algorithm>
#include <bit>
#include <initializer_list>

#include "compiler/emulator/core/bits.h"
#include "compiler/emulator/core/float_rules.h"
#include "compiler/emulator/core/semantics.h"

namespace shrike::emulator {
namespace {

using enum isa::Opcode;
using U = uint64_t;

float F32(U bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
double F64(U bits) { return std::bit_cast<double>(bits); }
U Bits(float value) { return std::bit_cast<uint32_t>(value); }
U Bits(double value) { return std::bit_cast<U>(value); }

template <uint32_t kWidth>
U SignedMin(U old, U data, U /*comparand*/) {
  return std::min(SignExtend(old, kWidth), SignExtend(data, kWidth));
}

template <uint32_t kWidth>
U SignedMax(U old, U data, U /*comparand*/) {
  return std::max(SignExtend(old, kWidth), SignExtend(data, kWidth));
}

}  // namespace

void DefineAtomicFunctions(SemanticsTable& table) {
  const auto define = [&](std::initializer_list<isa::Opcode> opcodes, ScalarFunction function, Spread spread = {}) {
    for (const isa::Opcode opcode : opcodes) {
      table[opcode].function = function;
      table[opcode].spread = spread;
    }
  };
  define(
      {kGlobalAtomicSwap, kGlobalAtomicSwapX2, kImageAtomicSwap, kDsWrxchgRtnB32, kDsWrxchgRtnB64},
      [](U, U data, U) { return data; }, Bitwise());
  define({kGlobalAtomicCmpswap, kGlobalAtomicCmpswapX2, kImageAtomicCmpswap, kDsCmpstB32, kDsCmpstRtnB32, kDsCmpstB64,
          kDsCmpstRtnB64},
         [](U old, U data, U comparand) { return old == comparand ? data : old; });
  define({kGlobalAtomicAdd, kGlobalAtomicAddX2, kImageAtomicAdd, kDsAddU32, kDsAddRtnU32, kDsAddU64, kDsAddRtnU64},
         [](U old, U data, U) { return old + data; });
  define({kGlobalAtomicSub, kGlobalAtomicSubX2, kImageAtomicSub, kDsSubU32, kDsSubRtnU32, kDsSubU64, kDsSubRtnU64},
         [](U old, U data, U) { return old - data; });
  define({kGlobalAtomicAnd, kGlobalAtomicAndX2, kImageAtomicAnd, kDsAndB32, kDsAndRtnB32, kDsAndB64, kDsAndRtnB64},
         [](U old, U data, U) { return old & data; });
  define({kGlobalAtomicOr, kGlobalAtomicOrX2, kImageAtomicOr, kDsOrB32, kDsOrRtnB32, kDsOrB64, kDsOrRtnB64},
         [](U old, U data, U) { return old | data; });
  define({kGlobalAtomicXor, kGlobalAtomicXorX2, kImageAtomicXor, kDsXorB32, kDsXorRtnB32, kDsXorB64, kDsXorRtnB64},
         [](U old, U data, U) { return old ^ data; });
  define({kGlobalAtomicUmin, kGlobalAtomicUminX2, kImageAtomicUmin, kDsMinU32, kDsMinRtnU32, kDsMinU64, kDsMinRtnU64},
         [](U old, U data, U) { return std::min(old, data); });
  define({kGlobalAtomicUmax, kGlobalAtomicUmaxX2, kImageAtomicUmax, kDsMaxU32, kDsMaxRtnU32, kDsMaxU64, kDsMaxRtnU64},
         [](U old, U data, U) { return std::max(old, data); });
  define({kGlobalAtomicSmin, kImageAtomicSmin, kDsMinI32, kDsMinRtnI32}, SignedMin<32>);
  define({kGlobalAtomicSmax, kImageAtomicSmax, kDsMaxI32, kDsMaxRtnI32}, SignedMax<32>);
  define({kGlobalAtomicSminX2, kDsMinI64, kDsMinRtnI64}, SignedMin<64>);
  define({kGlobalAtomicSmaxX2, kDsMaxI64, kDsMaxRtnI64}, SignedMax<64>);
  define({kGlobalAtomicFmin, kDsMinF32, kDsMinRtnF32}, [](U a, U b, U) { return Bits(Minimum(F32(a), F32(b))); });
  define({kGlobalAtomicFmax, kDsMaxF32, kDsMaxRtnF32}, [](U a, U b, U) { return Bits(Maximum(F32(a), F32(b))); });
  define({kGlobalAtomicFminX2, kDsMinF64, kDsMinRtnF64}, [](U a, U b, U) { return Bits(Minimum(F64(a), F64(b))); });
  define({kGlobalAtomicFmaxX2, kDsMaxF64, kDsMaxRtnF64}, [](U a, U b, U) { return Bits(Maximum(F64(a), F64(b))); });
  define({kDsAddF32, kDsAddRtnF32}, [](U a, U b, U) { return Bits(F32(a) + F32(b)); });
}

}  // namespace shrike::emulator
