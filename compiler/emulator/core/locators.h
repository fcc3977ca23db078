// Where each lane of a memory instruction makes its access. There is a locator for each kind of memory.
//
// `Find(lane, at, size)` gives the place of `size` bytes that lie `at` bytes into the lane's access. It gives a Place
// without storage if they are out of range, which reads as zero and ignores writes. Where `interleaves()`, the lanes'
// words alternate in memory, and it may do the same for bytes that are not in one word. A page fault traps.
//
// A locator checks scalar operands too, so it must be made only if some lane is active.
#pragma once

#include <cstdint>

#include "compiler/emulator/core/trap.h"
#include "compiler/emulator/core/wave.h"
#include "compiler/isa/descriptor_fields.h"

namespace shrike::emulator {

class Locator {
 public:
  Locator(const Step& step, Wave& wave)
      : wave_(wave),
        memory_(wave.machine.memory),
        access_(step.info->Has(isa::kLoad) ? Access::kRead : Access::kWrite),
        executable_(wave.machine.program.executable) {}

  // The active lanes whose address is poison, which only foreign code may have. They load poison without an access,
  // and store poison.
  LaneMask poisoned() const { return poisoned_; }

 protected:
  void NotePoison(LaneMask lanes) {
    poisoned_ |= lanes & wave_.exec();
    if (poisoned_ != 0 && !executable_.foreign) Trap(kPoisonedAddress, "the address is poison");
  }

  // An absent operand is zero.
  uint64_t Scalar(const isa::Operand& operand, uint32_t words = 1) {
    const Value value = wave_.sgprs.Read(operand, words);
    if ((value.poison & LowBits(kAddressBits)) != 0) NotePoison(~0U);
    return value.bits;
  }

  const Lanes& Vector(bool present, uint32_t reg) {
    static constexpr Lanes kZeros = {};
    if (!present) return kZeros;
    NotePoison(wave_.vgprs.poisoned_lanes(reg));
    return *wave_.vgprs.bits(reg);
  }

  // The first operand, or else what stands for it.
  const Lanes& VectorAddress(const Step& step);
  // The words of a descriptor. If they are poison, foreign code may still load, and gets those of a null one.
  std::span<const uint32_t> Descriptor(uint32_t reg, uint32_t words);

  [[gnu::always_inline]] Place InLds(uint32_t offset, uint32_t size) const {
    if (uint64_t{offset} + size <= executable_.lds_bytes) return {&wave_.machine.lds, offset};
    if (!executable_.foreign) Trap(kOutOfBounds, "{} bytes at offset {} of {}", size, offset, executable_.lds_bytes);
    return {};
  }

  // Gives whole, aligned words too, which then lie a row of `4 * wave_.size()` bytes apart.
  [[gnu::always_inline]] Place InScratch(uint32_t lane, uint32_t offset, uint32_t size) const {
    if (uint64_t{offset} + size > executable_.scratch_bytes && !executable_.foreign) {
      Trap(kOutOfBounds, "{} bytes at offset {} of {}", size, offset, executable_.scratch_bytes);
    }
    if (offset % 4 != 0 && offset % 4 + size > 4) return {};
    const uint32_t row = 4 * wave_.size();
    const uint64_t first = uint64_t{offset} / 4 * row + 4 * (wave_.first_lane() + lane) + offset % 4;
    return memory_.Resolve(wave_.flat_scratch.bits + first, size <= 4 ? size : (size / 4 - 1) * row + 4, access_);
  }

  Wave& wave_;
  Memory& memory_;
  const Access access_;
  const Executable& executable_;

 private:
  LaneMask poisoned_ = 0;
};

// For the instructions that take a whole address.
class AddressLocator : public Locator {
 public:
  AddressLocator(const Step& step, Wave& wave)
      : Locator(step, wave),
        base_(Scalar(step.instruction.src[2], 2) + step.instruction.immediate),
        low_(VectorAddress(step)),
        high_(Vector(step.instruction.src[0].present() && !step.instruction.src[2].present(),
                     step.instruction.src[0].reg + 1)) {}

 protected:
  uint64_t Address(uint32_t lane) const { return base_ + (low_[lane] | uint64_t{high_[lane]} << 32); }

 private:
  const uint64_t base_;
  const Lanes& low_;
  const Lanes& high_;
};

class GlobalLocator : public AddressLocator {
 public:
  using AddressLocator::AddressLocator;

  static bool interleaves() { return false; }
  [[gnu::always_inline]] Place Find(uint32_t lane, uint32_t at, uint32_t size) const {
    return memory_.Resolve(Address(lane) + at, size, access_);
  }
  uint64_t BytesFrom(uint32_t lane) const { return memory_.BytesFrom(Address(lane), access_); }
};

// The high word of the address tells LDS and scratch from global memory.
class FlatLocator : public AddressLocator {
 public:
  using AddressLocator::AddressLocator;

  static bool interleaves() { return true; }
  Place Find(uint32_t lane, uint32_t at, uint32_t size) const;
};

class ScratchLocator : public Locator {
 public:
  ScratchLocator(const Step& step, Wave& wave)
      : Locator(step, wave),
        base_(Scalar(step.instruction.src[2]) + step.instruction.immediate),
        offsets_(VectorAddress(step)) {
    if (wave.flat_scratch.poison != 0) Trap(kPoisonedAddress, "the base of scratch has not been set");
  }

  static bool interleaves() { return true; }
  [[gnu::always_inline]] Place Find(uint32_t lane, uint32_t at, uint32_t size) const {
    return InScratch(lane, base_ + offsets_[lane] + at, size);
  }
  uint32_t row_bytes() const { return 4 * wave_.size(); }

 private:
  const uint32_t base_;
  const Lanes& offsets_;
};

// How far apart the words lie at a Place that was found for several.
inline uint32_t WordStride(const Locator& /*where*/) { return 4; }
inline uint32_t WordStride(const ScratchLocator& where) { return where.row_bytes(); }

// An instruction with two offsets passes them as `at`.
class LdsLocator : public Locator {
 public:
  LdsLocator(const Step& step, Wave& wave)
      : Locator(step, wave),
        base_(step.info->Has(isa::kTwoOffsets) ? 0 : step.instruction.immediate),
        offsets_(VectorAddress(step)) {
    if (!step.info->Has(isa::kAddLane)) return;
    const Value m0 = wave.sgprs.Read(isa::Sgpr(isa::kM0));
    base_ += m0.bits & 0xffff;
    if ((m0.poison & 0xffff) != 0) NotePoison(~0U);
  }

  static bool interleaves() { return false; }
  [[gnu::always_inline]] Place Find(uint32_t lane, uint32_t at, uint32_t size) const {
    return InLds(base_ + offsets_[lane] + at, size);
  }

 private:
  uint32_t base_;
  const Lanes& offsets_;
};

class BufferLocator : public Locator {
 public:
  BufferLocator(const Step& step, Wave& wave);

  std::span<const uint32_t> descriptor() const { return descriptor_; }
  // It has no format, as a null descriptor has none, so nothing is in range.
  bool unbound() const { return unbound_; }
  bool interleaves() const { return interleaved_records_ != 0; }

  [[gnu::always_inline]] Place Find(uint32_t lane, uint32_t at, uint32_t size) const {
    const uint32_t index = indices_[lane] + (adds_lane_ ? wave_.first_lane() + lane : 0);
    const uint64_t offset = uint64_t{offsets_[lane] + immediate_} + at;
    if (index >= index_limit_ || offset + size > offset_limit_) return {};
    if (!interleaves()) return memory_.Resolve(base_ + index * stride_ + offset, size, access_);
    if (offset % 4 + size > 4) return {};
    const uint64_t row = index / interleaved_records_ * stride_ + offset / 4 * 4;
    return memory_.Resolve(base_ + row * interleaved_records_ + index % interleaved_records_ * 4 + offset % 4, size,
                           access_);
  }

 private:
  void SetLimits(uint32_t scalar_offset);

  const std::span<const uint32_t> descriptor_;
  const Lanes& indices_;
  const Lanes& offsets_;
  const uint32_t immediate_;
  uint64_t base_ = 0;
  uint64_t stride_ = 0;
  uint32_t interleaved_records_ = 0;
  bool adds_lane_ = false;
  bool unbound_ = false;
  // An index must lie below the first, and an access must end by the second.
  uint64_t index_limit_ = UINT64_MAX;
  uint64_t offset_limit_ = UINT64_MAX;
};

}  // namespace shrike::emulator
