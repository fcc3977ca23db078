// The vector ALU's operations on video data: averages, and sums of absolute differences.
#include <algorithm>

#include "compiler/emulator/core/lanewise.h"
#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/wave.h"

namespace shrike::emulator {
namespace {

using enum isa::Opcode;

// With kMasked, an element that is zero in `reference` does not count.
template <uint32_t kWidth, bool kMasked = false>
int64_t Differences(uint32_t word, uint32_t reference) {
  int64_t sum = 0;
  for (uint32_t shift = 0; shift < 32; shift += kWidth) {
    const auto a = static_cast<int64_t>(word >> shift & LowBits(kWidth));
    const auto b = static_cast<int64_t>(reference >> shift & LowBits(kWidth));
    sum += kMasked && b == 0 ? 0 : std::abs(a - b);
  }
  return sum;
}

template <uint32_t kWidth, bool kMasked = false, uint32_t kShift = 0>
Semantics SumOfDifferences() {
  static constexpr auto kExact = [](uint32_t a, uint32_t b, uint32_t c) {
    return (Differences<kWidth, kMasked>(a, b) << kShift) + c;
  };
  constexpr auto kSaturating = [](uint32_t a, uint32_t b, uint32_t c) { return Saturate<uint32_t>(kExact(a, b, c)); };
  return {.execute = ExecuteVectorAlu,
          .spread = {.addends = kSrc2},
          .kernel = MapLanes<decltype(kExact), uint32_t, uint32_t, uint32_t, uint32_t>,
          .saturating = MapLanes<decltype(kSaturating), uint32_t, uint32_t, uint32_t, uint32_t>};
}

template <bool kMasked>
Semantics FourShortSums() {
  return VectorRow(LanewiseAsDeclared([](uint64_t bytes, uint32_t reference, uint64_t addends) {
    uint64_t sums = 0;
    for (uint32_t i = 0; i < 4; ++i) {
      sums |= ((Differences<8, kMasked>(bytes >> 8 * i, reference) + (addends >> 16 * i)) & 0xffff) << 16 * i;
    }
    return sums;
  }));
}

// Its operands are too wide for a kernel.
void FourWordSums(const Step& step, Wave& wave) {
  const auto& [first, second, addends] = step.instruction.src;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const auto read = [&](const isa::Operand& operand, uint32_t words) {
      return operand.is_vgpr() ? wave.vgprs.ReadLane(operand.reg, lane, words) : wave.sgprs.Read(operand, words);
    };
    const Value bytes = read(first, 2);
    const Value reference = read(second, 1);
    for (uint32_t i = 0; i < 4; ++i) {
      const Value addend = wave.vgprs.ReadLane(addends.reg + i, lane);
      const bool poisoned = static_cast<uint32_t>(bytes.poison >> 8 * i | reference.poison) != 0;
      const uint32_t carried = addend.poison | -addend.poison;
      wave.vgprs.WriteLane(
          step.instruction.dst.reg + i, lane,
          {Differences<8, true>(bytes.bits >> 8 * i, reference.bits) + addend.bits, poisoned ? ~0U : carried});
    }
  }
}

uint32_t AverageBytes(uint32_t a, uint32_t b, uint32_t round_up) {
  uint32_t result = 0;
  for (uint32_t shift = 0; shift < 32; shift += 8) {
    result |= ((a >> shift & 0xff) + (b >> shift & 0xff) + (round_up >> shift & 1)) / 2 << shift;
  }
  return result;
}

uint16_t SaturateToBytes(uint32_t halves) {
  return Saturate<uint8_t>(static_cast<int16_t>(halves)) | Saturate<uint8_t>(static_cast<int16_t>(halves >> 16)) << 8;
}

}  // namespace

void DefineByteOps(SemanticsTable& table) {
  table[kVSadU8] = SumOfDifferences<8>();
  table[kVSadHiU8] = SumOfDifferences<8, false, 16>();
  table[kVSadU16] = SumOfDifferences<16>();
  table[kVSadU32] = SumOfDifferences<32>();
  table[kVMsadU8] = SumOfDifferences<8, true>();
  table[kVQsadPkU16U8] = FourShortSums<false>();
  table[kVMqsadPkU16U8] = FourShortSums<true>();
  table[kVMqsadU32U8].execute = FourWordSums;
  table[kVLerpU8] =
      VectorRow(LanewiseAsDeclared([](uint32_t a, uint32_t b, uint32_t c) { return AverageBytes(a, b, c); }));
  table[kVSatPkU8I16] = VectorRow(LanewiseAsDeclared([](uint32_t a) { return SaturateToBytes(a); }));
}

}  // namespace shrike::emulator
