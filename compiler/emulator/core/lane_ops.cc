// Instructions that move values between lanes, or between one lane and a scalar register.
#include <bit>
#include <optional>

#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/trap.h"
#include "compiler/emulator/core/wave.h"

namespace shrike::emulator {
namespace {

using enum isa::Opcode;
using isa::Dpp;

constexpr uint32_t kRowLanes = 16;
constexpr Value kPoison = {0, ~uint64_t{0}};

// Gives each lane of `writers` the value that `fetch` has for it, if any. All are fetched before any is written.
template <typename Fetch>
void Exchange(const Step& step, Wave& wave, LaneMask writers, Fetch fetch) {
  Lanes bits = {};
  Lanes poison = {};
  for (const uint32_t lane : EachLane(writers)) {
    const std::optional<Value> value = fetch(lane);
    if (!value) writers &= ~kLaneBits[lane];
    bits[lane] = value.value_or(Value()).bits;
    poison[lane] = value.value_or(Value()).poison;
  }
  wave.vgprs.Write(step.instruction.dst.reg, writers, bits, &poison);
}

// Reads src0 under the fetch_inactive and bound_control rules.
std::optional<Value> FetchControlled(const Step& step, const Wave& wave, std::optional<uint32_t> lane) {
  const isa::Instruction& instruction = step.instruction;
  if (lane && (instruction.fetch_inactive || HasLane(wave.exec(), *lane))) {
    return wave.vgprs.ReadLane(instruction.src[0].reg, *lane);
  }
  return instruction.bound_control ? std::optional(Value()) : std::nullopt;
}

Value FetchActive(const Wave& wave, uint32_t reg, uint32_t lane) {
  return HasLane(wave.exec(), lane) ? wave.vgprs.ReadLane(reg, lane) : Value();
}

uint32_t InQuad(uint32_t selectors, uint32_t lane) { return (lane & ~3U) | (selectors >> 2 * (lane & 3) & 3); }

// The place in the row that place `index` reads. It may lie outside the row.
uint32_t DppSource(uint32_t control, uint32_t index) {
  if (control < Dpp::kRowShiftLeft) return InQuad(control, index);
  if (control == Dpp::kRowMirror) return index ^ 15;
  if (control == Dpp::kRowHalfMirror) return index ^ 7;
  const uint32_t amount = control % kRowLanes;
  switch (control - amount) {
    case Dpp::kRowShiftLeft:
      return index + amount;
    case Dpp::kRowShiftRight:
      return index - amount;
    case Dpp::kRowRotateRight:
      return (index - amount) % kRowLanes;
    case Dpp::kRowShare:
      return amount;
    default:
      return index ^ amount;
  }
}

template <uint32_t kRowFlip>
void PermuteLanes(const Step& step, Wave& wave) {
  Exchange(step, wave, wave.exec(), [&](uint32_t lane) -> std::optional<Value> {
    const Value selectors = wave.sgprs.Read(step.instruction.src[1 + lane / 8 % 2]);
    const uint32_t shift = 4 * (lane % 8);
    if ((selectors.poison >> shift & 15) != 0) return kPoison;
    return FetchControlled(step, wave, ((lane & kRowLanes) ^ kRowFlip) | (selectors.bits >> shift & 15));
  });
}

void BackwardPermute(const Step& step, Wave& wave) {
  const isa::Instruction& instruction = step.instruction;
  Exchange(step, wave, wave.exec(), [&](uint32_t lane) {
    const Value address = wave.vgprs.ReadLane(instruction.src[0].reg, lane);
    if (address.poison % (4 * kLanes) != 0) return kPoison;
    return FetchActive(wave, instruction.src[1].reg, (address.bits + instruction.immediate) / 4 % kLanes);
  });
}

// The pattern is a permutation of each quad, or masks to and, or and xor the lane's number with.
void Swizzle(const Step& step, Wave& wave) {
  constexpr uint32_t kQuadMode = 0x8000;
  constexpr uint32_t kRotateMode = 0xc000;
  const uint32_t pattern = step.instruction.immediate;
  if (pattern >= kRotateMode) Trap(kInvalidKernel, "the rotate and FFT swizzles are not emulated");
  Exchange(step, wave, wave.exec(), [&](uint32_t lane) {
    const uint32_t source =
        pattern >= kQuadMode ? InQuad(pattern, lane) : (((lane & pattern) | pattern >> 5) ^ pattern >> 10) % kLanes;
    return FetchActive(wave, step.instruction.src[0].reg, source);
  });
}

void ReadFirstLane(const Step& step, Wave& wave) {
  const uint32_t lane = std::countr_zero(wave.exec()) % kLanes;
  wave.sgprs.Write(step.instruction.dst.reg, wave.vgprs.ReadLane(step.instruction.src[0].reg, lane));
}

void ReadLane(const Step& step, Wave& wave) {
  const Value lane = wave.sgprs.Read(step.instruction.src[1]);
  const Value value = wave.vgprs.ReadLane(step.instruction.src[0].reg, lane.bits % kLanes);
  wave.sgprs.Write(step.instruction.dst.reg, lane.poison % kLanes != 0 ? kPoison : value);
}

void WriteLane(const Step& step, Wave& wave) {
  const Value lane = wave.sgprs.Read(step.instruction.src[1]);
  if (lane.poison % kLanes != 0) Trap(kPoisonedAddress, "the lane to write is poison");
  wave.vgprs.WriteLane(step.instruction.dst.reg, lane.bits % kLanes, wave.sgprs.Read(step.instruction.src[0]));
}

void Swap(const Step& step, Wave& wave) {
  const uint32_t first = step.instruction.dst.reg;
  const uint32_t second = step.instruction.src[0].reg;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Value value = wave.vgprs.ReadLane(first, lane);
    wave.vgprs.WriteLane(first, lane, wave.vgprs.ReadLane(second, lane));
    wave.vgprs.WriteLane(second, lane, value);
  }
}

}  // namespace

void ExecuteDpp(const Step& step, Wave& wave) {
  const Dpp& dpp = step.instruction.dpp;
  Exchange(step, wave, wave.exec(), [&](uint32_t lane) -> std::optional<Value> {
    const uint32_t index = lane % kRowLanes;
    if ((dpp.row_mask >> lane / kRowLanes & dpp.bank_mask >> index / 4 & 1) == 0) return std::nullopt;
    const uint32_t source = DppSource(dpp.control, index);
    return FetchControlled(step, wave, source < kRowLanes ? std::optional(lane - index + source) : std::nullopt);
  });
}

void DefineLaneOps(SemanticsTable& table) {
  table[kVReadfirstlaneB32].execute = ReadFirstLane;
  table[kVSwapB32].execute = Swap;
  table[kVReadlaneB32].execute = ReadLane;
  table[kVWritelaneB32].execute = WriteLane;
  table[kVPermlane16B32].execute = PermuteLanes<0>;
  table[kVPermlanex16B32].execute = PermuteLanes<kRowLanes>;
  table[kDsBpermuteB32].execute = BackwardPermute;
  table[kDsSwizzleB32].execute = Swizzle;
}

}  // namespace shrike::emulator
