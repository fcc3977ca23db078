// Loads, stores and atomics on global memory, scratch and LDS. The opcode's row gives their sizes.
#include <array>
#include <optional>
#include <utility>

#include "compiler/emulator/core/bits.h"
#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/trap.h"
#include "compiler/emulator/core/wave.h"

namespace shrike::emulator {
namespace {

using isa::Encoding;
using isa::Type;

uint64_t Clean(Value address) {
  if (address.poison != 0) Trap(kPoisonedAddress, "the address is poison");
  return address.bits;
}

// `window` bytes of `storage`, from `start`, are in reach.
[[gnu::always_inline]] inline Place Within(Storage& storage, size_t start, uint32_t window, uint32_t address,
                                           uint32_t size) {
  if (uint64_t{address} + size > window) Trap(kOutOfBounds, "{} bytes at offset {} of {}", size, address, window);
  return {&storage, start + address};
}

// Finds the place that each lane of one instruction accesses. Needs an active lane, since it checks the scalar address.
template <Encoding kEncoding>
class Locator {
 public:
  Locator(const Step& step, Wave& wave)
      : wave_(wave),
        memory_(wave.machine.memory),
        vector_(step.instruction.src[0]),
        wide_(kEncoding == Encoding::kGlobal && !step.instruction.src[2].present()),
        access_(step.info->Has(isa::kLoad) ? Access::kRead : Access::kWrite),
        window_(kEncoding == Encoding::kDs ? wave.machine.program.executable.lds_bytes
                                           : wave.machine.program.executable.scratch_bytes) {
    if constexpr (kEncoding != Encoding::kDs) {
      base_ = Clean(wave.sgprs.Read(step.instruction.src[2], kEncoding == Encoding::kGlobal ? 2 : 1));
    }
    if (!vector_.present()) return;
    const LaneMask poisoned = wave.vgprs.poisoned_lanes(vector_.reg) | wave.vgprs.poisoned_lanes(vector_.reg + wide_);
    Clean({.poison = poisoned & wave.exec()});
  }

  [[gnu::always_inline]] Place operator()(uint32_t lane, int32_t offset, uint32_t size) const {
    uint64_t address = base_ + offset;
    if (kEncoding != Encoding::kScratch || vector_.present()) {
      const Lanes* words = wave_.vgprs.bits(vector_.reg);
      address += words[0][lane] | (wide_ ? uint64_t{words[1][lane]} << 32 : 0);
    }
    if constexpr (kEncoding == Encoding::kGlobal) return memory_.Resolve(address, size, access_);
    if constexpr (kEncoding == Encoding::kDs) return Within(wave_.machine.lds, 0, window_, address, size);
    return Within(wave_.scratch, size_t{lane} * window_, window_, address, size);
  }

 private:
  Wave& wave_;
  Memory& memory_;
  const isa::Operand vector_;
  const bool wide_;
  const Access access_;
  const uint32_t window_;
  uint64_t base_ = 0;
};

void LoadRegisters(Wave& wave, uint32_t reg, uint32_t lane, Place from, uint32_t size) {
  for (uint32_t word = 0; word < size / 4; ++word) wave.vgprs.WriteLane(reg + word, lane, (from + 4 * word).Load(4));
}

void StoreRegisters(const Wave& wave, uint32_t reg, uint32_t lane, Place to, uint32_t size) {
  for (uint32_t word = 0; word < size / 4; ++word) (to + 4 * word).Store(4, wave.vgprs.ReadLane(reg + word, lane));
}

// Gathers all lanes first, and then fills each register in one go.
template <uint32_t kWords, Encoding kEncoding>
void LoadWords(const Step& step, Wave& wave, const Locator<kEncoding>& locate) {
  const int32_t offset = step.instruction.immediate;
  std::array<Lanes, kWords> bits = {};
  std::array<Lanes, kWords> poison = {};
  uint32_t any_poison = 0;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Place from = locate(lane, offset, 4 * kWords);
    for (uint32_t word = 0; word < kWords; ++word) {
      const Value value = (from + 4 * word).Load(4);
      bits[word][lane] = value.bits;
      any_poison |= poison[word][lane] = value.poison;
    }
  }
  for (uint32_t word = 0; word < kWords; ++word) {
    wave.vgprs.Write(step.instruction.dst.reg + word, wave.exec(), bits[word],
                     any_poison != 0 ? &poison[word] : nullptr);
  }
}

template <Encoding kEncoding>
void Load(const Step& step, Wave& wave, const Locator<kEncoding>& locate) {
  static constexpr std::array kByWords = {LoadWords<1, kEncoding>, LoadWords<2, kEncoding>, LoadWords<3, kEncoding>,
                                          LoadWords<4, kEncoding>};
  const Type type = step.info->dst;
  const uint32_t size = isa::SizeInBytes(type);
  if (size >= 4) return kByWords[size / 4 - 1](step, wave, locate);
  for (const uint32_t lane : EachLane(wave.exec())) {
    Value value = locate(lane, step.instruction.immediate, size).Load(size);
    if (type == Type::kI8 || type == Type::kI16) {
      value.bits = SignExtend(value.bits, 8 * size);
      value.poison = SignExtend(value.poison, 8 * size);
    }
    wave.vgprs.WriteLane(step.instruction.dst.reg, lane, value);
  }
}

template <Encoding kEncoding>
void StoreWords(const Step& step, Wave& wave, const Locator<kEncoding>& locate, uint32_t words) {
  const uint32_t data = step.instruction.src[1].reg;
  const int32_t offset = step.instruction.immediate;
  const Lanes* bits = wave.vgprs.bits(data);
  LaneMask poisoned = 0;
  for (uint32_t word = 0; word < words; ++word) poisoned |= wave.vgprs.poisoned_lanes(data + word);
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Place to = locate(lane, offset, 4 * words);
    if (HasLane(poisoned, lane) || !to.storage->poison.empty()) {
      StoreRegisters(wave, data, lane, to, 4 * words);
      continue;
    }
    const std::span<uint8_t> bytes = to.storage->bytes;
#pragma nounroll
    for (uint32_t word = 0; word < words; ++word) StoreBits(bytes, to.offset + 4 * word, 4, bits[word][lane]);
  }
}

template <Encoding kEncoding>
void Store(const Step& step, Wave& wave, const Locator<kEncoding>& locate) {
  const uint32_t size = isa::SizeInBytes(step.info->src[1]);
  if (size >= 4) return StoreWords(step, wave, locate, size / 4);
  const uint32_t shift = step.info->Has(isa::kHighHalf) ? 16 : 0;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Value value = wave.vgprs.ReadLane(step.instruction.src[1].reg, lane);
    locate(lane, step.instruction.immediate, size).Store(size, {value.bits >> shift, value.poison >> shift});
  }
}

using LdsLocator = Locator<Encoding::kDs>;

std::array<Place, 2> LocateTwo(const Step& step, const LdsLocator& locate, uint32_t lane, uint32_t size) {
  const uint32_t offsets = step.instruction.immediate;
  return {locate(lane, (offsets & 0xff) * size, size), locate(lane, (offsets >> 8) * size, size)};
}

void LoadTwo(const Step& step, Wave& wave, const LdsLocator& locate) {
  const uint32_t size = isa::SizeInBytes(step.info->dst) / 2;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const std::array<Place, 2> from = LocateTwo(step, locate, lane, size);
    for (uint32_t i = 0; i < 2; ++i) LoadRegisters(wave, step.instruction.dst.reg + i * size / 4, lane, from[i], size);
  }
}

void StoreTwo(const Step& step, Wave& wave, const LdsLocator& locate) {
  const uint32_t size = isa::SizeInBytes(step.info->src[1]);
  for (const uint32_t lane : EachLane(wave.exec())) {
    const std::array<Place, 2> to = LocateTwo(step, locate, lane, size);
    for (uint32_t i = 0; i < 2; ++i) StoreRegisters(wave, step.instruction.src[1 + i].reg, lane, to[i], size);
  }
}

template <Encoding kEncoding>
void Atomic(const Step& step, Wave& wave, const Locator<kEncoding>& locate) {
  const isa::Instruction& instruction = step.instruction;
  const bool lds = kEncoding == Encoding::kDs;
  const uint32_t words = isa::SizeInRegisters(lds ? step.info->src[1] : step.info->dst);
  uint32_t data = instruction.src[1].reg;
  std::optional<uint32_t> comparand;
  if (lds && instruction.src[2].present()) comparand = std::exchange(data, instruction.src[2].reg);
  if (isa::SizeInRegisters(step.info->src[1]) > words) comparand = data + words;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Value old = locate(lane, instruction.immediate, 4 * words)
                          .Update(4 * words, *step.semantics, wave.vgprs.ReadLane(data, lane, words),
                                  comparand ? wave.vgprs.ReadLane(*comparand, lane, words) : Value());
    if (instruction.dst.present()) wave.vgprs.WriteLane(instruction.dst.reg, lane, old, words);
  }
}

template <Encoding kEncoding, void (*kAccess)(const Step&, Wave&, const Locator<kEncoding>&)>
void ExecuteAccess(const Step& step, Wave& wave) {
  if (wave.exec() != 0) kAccess(step, wave, Locator<kEncoding>(step, wave));
}

void ScalarLoad(const Step& step, Wave& wave) {
  const isa::Instruction& instruction = step.instruction;
  const uint64_t address = Clean(wave.sgprs.Read(instruction.src[0], 2)) + Clean(wave.sgprs.Read(instruction.src[1])) +
                           instruction.immediate;
  if (address % 4 != 0) Trap(kMisalignedAccess, "a scalar load from address {:#x}", address);
  const uint32_t words = isa::SizeInRegisters(step.info->dst);
  const Place from = wave.machine.memory.Resolve(address, 4 * words, Access::kRead);
  for (uint32_t word = 0; word < words; ++word) wave.sgprs.Write(instruction.dst.reg + word, (from + 4 * word).Load(4));
}

template <Encoding kEncoding>
Handler AccessHandler(const isa::OpcodeInfo& info) {
  if (info.Has(isa::kAtomic)) return ExecuteAccess<kEncoding, Atomic>;
  return info.Has(isa::kLoad) ? ExecuteAccess<kEncoding, Load> : ExecuteAccess<kEncoding, Store>;
}

Handler MemoryHandler(const isa::OpcodeInfo& info) {
  if (info.encoding == Encoding::kSmem) return ScalarLoad;
  if (info.encoding == Encoding::kGlobal) return AccessHandler<Encoding::kGlobal>(info);
  if (info.encoding == Encoding::kScratch) return AccessHandler<Encoding::kScratch>(info);
  if (!info.Has(isa::kTwoOffsets)) return AccessHandler<Encoding::kDs>(info);
  return info.Has(isa::kLoad) ? ExecuteAccess<Encoding::kDs, LoadTwo> : ExecuteAccess<Encoding::kDs, StoreTwo>;
}

}  // namespace

void DefineMemoryOps(SemanticsTable& table) {
  for (const isa::OpcodeInfo& info : isa::Opcodes()) {
    if (info.Has(isa::kLoad | isa::kStore | isa::kAtomic) && info.encoding != Encoding::kMimg) {
      table[info.opcode].execute = MemoryHandler(info);
    }
  }
}

}  // namespace shrike::emulator
