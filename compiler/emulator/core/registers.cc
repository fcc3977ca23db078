#include "compiler/emulator/core/registers.h"

#include "compiler/emulator/core/trap.h"

namespace shrike::emulator {
namespace {

// What an unwritten register holds: easy to spot, and unlikely to be a right answer.
constexpr uint32_t kUnwritten = 0xdeadbeef;

}  // namespace

void ScalarRegisters::Reset(LaneMask exec) {
  bits_.fill(kUnwritten);
  poison_.fill(~0U);
  bits_[isa::kNull] = poison_[isa::kNull] = 0;
  Write(isa::kExec, {exec});
  scc = {1, 1};
}

void ScalarRegisters::TrapOnExec() const {
  Trap(kPoisonedBranch, "exec gets poison in lanes {:#x}", poison_[isa::kExec]);
}

std::span<const uint32_t> ScalarRegisters::ReadDescriptor(uint32_t reg, uint32_t words) const {
  for (uint32_t word = reg; word < reg + words; ++word) {
    if (poison_[word] != 0) Trap(kPoisonedAddress, "s{} of a descriptor is poison", word);
  }
  return std::span(bits_).subspan(reg, words);
}

void VectorRegisters::Reset(uint32_t count) {
  Lanes lanes;
  lanes.fill(kUnwritten);
  bits_.assign(count, lanes);
  lanes.fill(~0U);
  poison_.assign(count, lanes);
  poisoned_lanes_.fill(~0U);
}

void VectorRegisters::Write(uint32_t reg, LaneMask lanes, const Lanes& bits, const Lanes* poison, uint32_t field) {
  if (poison == nullptr && field == ~0U) return WriteClean(reg, lanes, bits);
  Blend(bits_[reg], bits, lanes, field);
  if (poison == nullptr && (poisoned_lanes_[reg] & lanes) == 0) return;
  Blend(poison_[reg], poison != nullptr ? *poison : kClean, lanes, field);
  poisoned_lanes_[reg] = NonZeroLanes(poison_[reg]);
}

}  // namespace shrike::emulator
