// The registers of a wave, each with a shadow that holds its poison.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/emulator/core/lanes.h"
#include "compiler/isa/instruction.h"

namespace shrike::emulator {

class ScalarRegisters {
 public:
  // Makes all of them poison, but for exec.
  void Reset(LaneMask exec);

  LaneMask exec() const { return bits_[isa::kExec]; }

  // An operand of one or two words, or a constant.
  Value Read(const isa::Operand& operand, uint32_t words = 1) const {
    if (!operand.is_sgpr()) return {operand.bits, 0};
    const uint32_t reg = operand.reg;
    if (words == 1 || reg == isa::kNull) return {bits_[reg], poison_[reg]};
    return {bits_[reg] | uint64_t{bits_[reg + 1]} << 32, poison_[reg] | uint64_t{poison_[reg + 1]} << 32};
  }

  // Traps on poison for exec.
  void Write(uint32_t reg, Value value, uint32_t words = 1) {
    if (reg == isa::kNull) return;
    bits_[reg] = value.bits;
    poison_[reg] = value.poison;
    if (words == 2) {
      bits_[reg + 1] = value.bits >> 32;
      poison_[reg + 1] = value.poison >> 32;
    }
    if (reg == isa::kExec && poison_[reg] != 0) TrapOnExec();
  }

  // Traps on poison.
  std::span<const uint32_t> ReadDescriptor(uint32_t reg, uint32_t words) const;

  Value scc;

 private:
  [[noreturn]] void TrapOnExec() const;

  std::array<uint32_t, 128> bits_ = {};
  std::array<uint32_t, 128> poison_ = {};
};

class VectorRegisters {
 public:
  // Makes all of them poison.
  void Reset(uint32_t count);

  // The following registers come next in memory.
  const Lanes* bits(uint32_t reg) const { return &bits_[reg]; }
  const Lanes* poison(uint32_t reg) const { return &poison_[reg]; }
  LaneMask poisoned_lanes(uint32_t reg) const { return poisoned_lanes_[reg]; }

  Value ReadLane(uint32_t reg, uint32_t lane, uint32_t words = 1) const {
    if (words == 1) return {bits_[reg][lane], poison_[reg][lane]};
    return {bits_[reg][lane] | uint64_t{bits_[reg + 1][lane]} << 32,
            poison_[reg][lane] | uint64_t{poison_[reg + 1][lane]} << 32};
  }

  void WriteLane(uint32_t reg, uint32_t lane, Value value, uint32_t words = 1) {
    for (uint32_t word = 0; word < words; ++word) {
      bits_[reg + word][lane] = value.bits >> 32 * word;
      const uint32_t poison = poison_[reg + word][lane] = value.poison >> 32 * word;
      LaneMask& lanes = poisoned_lanes_[reg + word];
      lanes = poison != 0 ? lanes | kLaneBits[lane] : lanes & ~kLaneBits[lane];
    }
  }

  // Writes the bits under `field` in the given lanes. Without `poison`, they are clean.
  void Write(uint32_t reg, LaneMask lanes, const Lanes& bits, const Lanes* poison = nullptr, uint32_t field = ~0U);

  // The same for whole, clean words.
  [[gnu::always_inline]] void WriteClean(uint32_t reg, LaneMask lanes, const Lanes& bits) {
    Blend(bits_[reg], bits, lanes);
    if ((poisoned_lanes_[reg] & lanes) == 0) return;
    Blend(poison_[reg], kClean, lanes);
    poisoned_lanes_[reg] &= ~lanes;
  }

 private:
  static constexpr Lanes kClean = {};

  std::vector<Lanes> bits_;
  std::vector<Lanes> poison_;
  // Sums up `poison_`, so that clean code need not look at it.
  std::array<LaneMask, isa::kVgprCount> poisoned_lanes_ = {};
};

}  // namespace shrike::emulator
