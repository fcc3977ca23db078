// Loads, stores and atomics of plain bits, on any kind of memory. The opcode's row gives their sizes.
#include "compiler/emulator/core/memory_ops.h"

#include <array>
#include <optional>
#include <type_traits>

#include "compiler/emulator/core/bits.h"
#include "compiler/emulator/core/locators.h"

namespace shrike::emulator {
namespace {

using isa::Encoding;
using isa::Type;

// A piece is at most a word. Each has its own range check, and comes byte by byte if it spans two interleaved words.
template <typename Where>
Value LoadPiece(const Where& where, uint32_t lane, uint32_t at, uint32_t size) {
  if (const Place place = where.Find(lane, at, size)) return place.Load(size);
  Value value;
  for (uint32_t byte = 0; byte < size && where.interleaves(); ++byte) {
    const Place place = where.Find(lane, at + byte, 1);
    const Value part = place ? place.Load(1) : Value();
    value.bits |= part.bits << 8 * byte;
    value.poison |= part.poison << 8 * byte;
  }
  return value;
}

template <typename Where>
void StorePiece(const Where& where, uint32_t lane, uint32_t at, uint32_t size, Value value) {
  if (HasLane(where.poisoned(), lane)) value.poison = ~0U;
  if (const Place place = where.Find(lane, at, size)) return place.Store(size, value);
  for (uint32_t byte = 0; byte < size && where.interleaves(); ++byte) {
    const Place place = where.Find(lane, at + byte, 1);
    if (place) place.Store(1, {value.bits >> 8 * byte, value.poison >> 8 * byte});
  }
}

// Words for all lanes. They are gathered before any register is written, since one may hold the address.
template <uint32_t kWords>
class LoadedWords {
 public:
  template <typename Where>
  [[gnu::always_inline]] LoadedWords(const Where& where, LaneMask lanes, uint32_t at) {
    const uint32_t stride = WordStride(where);
    for (const uint32_t lane : EachLane(lanes & ~where.poisoned())) {
      if (const Place from = where.Find(lane, at, 4 * kWords)) {
        for (uint32_t word = 0; word < kWords; ++word) Set(word, lane, (from + stride * word).Load(4));
      } else {
        for (uint32_t word = 0; word < kWords; ++word) Set(word, lane, LoadPiece(where, lane, at + 4 * word, 4));
      }
    }
    for (const uint32_t lane : EachLane(where.poisoned())) {
      for (uint32_t word = 0; word < kWords; ++word) Set(word, lane, {.poison = ~0U});
    }
  }

  void WriteTo(Wave& wave, uint32_t reg) const {
    for (uint32_t word = 0; word < kWords; ++word) {
      wave.vgprs.Write(reg + word, wave.exec(), bits_[word], any_poison_ != 0 ? &poison_[word] : nullptr);
    }
  }

 private:
  void Set(uint32_t word, uint32_t lane, Value value) {
    bits_[word][lane] = value.bits;
    any_poison_ |= poison_[word][lane] = value.poison;
  }

  std::array<Lanes, kWords> bits_ = {};
  std::array<Lanes, kWords> poison_ = {};
  uint32_t any_poison_ = 0;
};

template <uint32_t kWords, typename Where>
void LoadWords(const Step& step, Wave& wave, const Where& where) {
  LoadedWords<kWords>(where, wave.exec(), 0).WriteTo(wave, step.instruction.dst.reg);
}

template <typename Where>
void LoadNarrow(const Step& step, Wave& wave, const Where& where) {
  const Type type = step.info->dst;
  const uint32_t size = isa::SizeInBytes(type);
  const uint32_t reg = step.instruction.dst.reg;
  for (const uint32_t lane : EachLane(wave.exec())) {
    Value value = HasLane(where.poisoned(), lane) ? Value{0, LowBits(8 * size)} : LoadPiece(where, lane, 0, size);
    if (type == Type::kI8 || type == Type::kI16) {
      value.bits = SignExtend(value.bits, 8 * size);
      value.poison = SignExtend(value.poison, 8 * size);
    }
    if (step.info->Has(isa::kD16))
      value = WithHalf(wave.vgprs.ReadLane(reg, lane), value, step.info->Has(isa::kHighHalf));
    wave.vgprs.WriteLane(reg, lane, value);
  }
}

template <typename Where>
void Load(const Step& step, Wave& wave, const Where& where) {
  static constexpr std::array kByWords = {LoadNarrow<Where>, LoadWords<1, Where>, LoadWords<2, Where>,
                                          LoadWords<3, Where>, LoadWords<4, Where>};
  kByWords[isa::SizeInBytes(step.info->dst) / 4](step, wave, where);
  if (step.instruction.tfe) ReportResident(step, wave);
}

template <typename Where>
void StoreWords(Wave& wave, const Where& where, uint32_t at, uint32_t data, uint32_t words) {
  const Lanes* bits = wave.vgprs.bits(data);
  const uint32_t stride = WordStride(where);
  LaneMask poisoned = where.poisoned();
  for (uint32_t word = 0; word < words; ++word) poisoned |= wave.vgprs.poisoned_lanes(data + word);
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Place to = where.Find(lane, at, 4 * words);
    if (!to || HasLane(poisoned, lane) || to.storage->MayBePoisoned(to.offset, stride * words)) {
      for (uint32_t word = 0; word < words; ++word) {
        StorePiece(where, lane, at + 4 * word, 4, wave.vgprs.ReadLane(data + word, lane));
      }
      continue;
    }
    const std::span<uint8_t> bytes = to.storage->bytes();
#pragma nounroll
    for (uint32_t word = 0; word < words; ++word) StoreBits(bytes, to.offset + stride * word, 4, bits[word][lane]);
  }
}

template <typename Where>
void Store(const Step& step, Wave& wave, const Where& where) {
  const uint32_t size = isa::SizeInBytes(step.info->src[1]);
  for (const uint32_t lane : EachLane(wave.machine.observer != nullptr ? wave.exec() : 0)) {
    if (const Place start = where.Find(lane, 0, size)) wave.machine.observer->Stores(wave.first_lane() + lane, start);
  }
  if (size >= 4) return StoreWords(wave, where, 0, step.instruction.src[1].reg, size / 4);
  const uint32_t shift = step.info->Has(isa::kHighHalf) ? 16 : 0;
  for (const uint32_t lane : EachLane(wave.exec())) {
    const Value value = wave.vgprs.ReadLane(step.instruction.src[1].reg, lane);
    StorePiece(where, lane, 0, size, {value.bits >> shift, value.poison >> shift});
  }
}

// The operands follow each other in src1, but in LDS the second is src2.
template <typename Where>
void Atomic(const Step& step, Wave& wave, const Where& where) {
  const isa::Instruction& instruction = step.instruction;
  const bool lds = step.info->encoding == Encoding::kDs;
  const uint32_t words = isa::SizeInRegisters(lds ? step.info->src[1] : step.info->dst);
  const uint32_t data = instruction.src[1].reg;
  std::optional<uint32_t> second;
  if (lds && instruction.src[2].present()) second = instruction.src[2].reg;
  if (isa::SizeInRegisters(step.info->src[1]) > words) second = data + words;
  for (const uint32_t lane : EachLane(wave.exec())) {
    uint32_t size = 4 * words;
    // Real memory ends with a whole word, which code for a 16-bit atomic must exchange. A case's memory need not.
    if constexpr (std::is_same_v<Where, GlobalLocator>) {
      if (instruction.opcode == isa::Opcode::kGlobalAtomicCmpswap && where.BytesFrom(lane) == 2) size = 2;
    }
    const Value old =
        ApplyAtomic(*step.semantics, where.Find(lane, 0, size), size, wave.vgprs.ReadLane(data, lane, words),
                    second ? wave.vgprs.ReadLane(*second, lane, words) : Value(), HasLane(where.poisoned(), lane));
    if (instruction.dst.present()) wave.vgprs.WriteLane(instruction.dst.reg, lane, old, words);
  }
}

// A DS instruction with two offsets is two accesses of `kWords` each.
template <uint32_t kWords>
void AccessTwo(const Step& step, Wave& wave, const LdsLocator& where) {
  const isa::Instruction& instruction = step.instruction;
  const uint32_t unit = (step.info->Has(isa::kStride64) ? 64 : 1) * 4 * kWords;
  const std::array<uint32_t, 2> at = {(instruction.immediate & 0xff) * unit, (instruction.immediate >> 8) * unit};
  if (step.info->Has(isa::kStore)) {
    for (uint32_t i = 0; i < 2; ++i) StoreWords(wave, where, at[i], instruction.src[1 + i].reg, kWords);
    return;
  }
  const LoadedWords<kWords> first(where, wave.exec(), at[0]);
  const LoadedWords<kWords> second(where, wave.exec(), at[1]);
  first.WriteTo(wave, instruction.dst.reg);
  second.WriteTo(wave, instruction.dst.reg + kWords);
}

template <typename Where, void (*kAccess)(const Step&, Wave&, const Where&)>
void ExecuteAccess(const Step& step, Wave& wave) {
  if (wave.exec() != 0) kAccess(step, wave, Where(step, wave));
}

template <typename Where>
Handler AccessHandler(const isa::OpcodeInfo& info) {
  if (info.Has(isa::kAtomic)) return ExecuteAccess<Where, Atomic>;
  return info.Has(isa::kLoad) ? ExecuteAccess<Where, Load> : ExecuteAccess<Where, Store>;
}

Handler LdsHandler(const isa::OpcodeInfo& info) {
  if (!info.Has(isa::kTwoOffsets)) return AccessHandler<LdsLocator>(info);
  const bool wide = info.Has(isa::kLoad) ? info.dst == Type::kB128 : info.src[1] == Type::kB64;
  return wide ? ExecuteAccess<LdsLocator, AccessTwo<2>> : ExecuteAccess<LdsLocator, AccessTwo<1>>;
}

Handler MemoryHandler(const isa::OpcodeInfo& info) {
  switch (info.encoding) {
    case Encoding::kSmem:
      return ExecuteScalarLoad;
    case Encoding::kDs:
      return LdsHandler(info);
    case Encoding::kFlat:
      return AccessHandler<FlatLocator>(info);
    case Encoding::kGlobal:
      return AccessHandler<GlobalLocator>(info);
    case Encoding::kScratch:
      return AccessHandler<ScratchLocator>(info);
    default:
      return info.Has(isa::kFormat) ? ExecuteFormattedAccess : AccessHandler<BufferLocator>(info);
  }
}

}  // namespace

void ReportResident(const Step& step, Wave& wave) {
  wave.vgprs.Write(step.instruction.dst.reg + isa::DstRegisters(step.instruction) - 1, wave.exec(), Lanes());
}

bool IsMemoryStepSupported(const Step& step) {
  const isa::Instruction& instruction = step.instruction;
  const isa::OpcodeInfo& info = *step.info;
  if (info.Has(isa::kAtomic) && step.semantics->function == nullptr) return false;
  if (info.Has(isa::kGather) && !info.Has(isa::kLodZero)) return false;
  return !info.Has(isa::kCoarse | isa::kUnconverted | isa::kFourSamples) && !instruction.lds && !instruction.gds &&
         !instruction.image.r128 && !instruction.image.lwe;
}

void DefineMemoryOps(SemanticsTable& table) {
  for (const isa::OpcodeInfo& info : isa::Opcodes()) {
    if (info.Has(isa::kLoad | isa::kStore | isa::kAtomic) && info.encoding != Encoding::kMimg) {
      table[info.opcode].execute = MemoryHandler(info);
    }
  }
  table[isa::Opcode::kDsNop].execute = [](const Step&, Wave&) {};
}

}  // namespace shrike::emulator
