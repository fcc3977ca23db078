// What surrounds the kernel of a vector ALU instruction: operands, modifiers, float modes, poison and exec.
#include <algorithm>
#include <cfenv>

#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/wave.h"

namespace shrike::emulator {
namespace {

using isa::Type;

// A source of one or two words.
using WideLanes = std::array<Lanes, 2>;

// Bits of a float's top word.
struct FloatLayout {
  uint32_t top_word;
  uint32_t sign;
  uint32_t exponent;
  uint32_t one;
};

constexpr FloatLayout kUpperHalf = {0, 0x80000000, 0x7c000000, 0x3c000000};

FloatLayout LayoutOf(Type type) {
  if (type == Type::kF16) return {0, 0x8000, 0x7c00, 0x3c00};
  if (type == Type::kF64) return {1, 0x80000000, 0x7ff00000, 0x3ff00000};
  return {0, 0x80000000, 0x7f800000, 0x3f800000};
}

uint32_t UsedBits(Type type) { return isa::SizeInBytes(type) == 2 ? 0xffff : ~0U; }

void FlushDenormals(Lanes* words, const FloatLayout& layout, uint32_t fraction) {
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    if ((words[layout.top_word][lane] & layout.exponent) != 0) continue;
    words[layout.top_word][lane] &= ~fraction;
    if (layout.top_word == 1) words[0][lane] = 0;
  }
}

void FlushDenormals(Lanes* words, Type type) {
  const FloatLayout layout = LayoutOf(type);
  FlushDenormals(words, layout, layout.sign - 1);
}

// Non-negative floats are ordered as their bits are, and a NaN from a kernel lies above infinity in its top word.
void ClampToUnit(Lanes* words, Type type) {
  const FloatLayout layout = LayoutOf(type);
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    uint32_t& top = words[layout.top_word][lane];
    if (top < layout.one) continue;
    top = top > layout.exponent ? 0 : layout.one;
    if (layout.top_word == 1) words[0][lane] = 0;
  }
}

void Broadcast(uint64_t bits, Type type, WideLanes& into) {
  if (type == Type::kMask) return ExpandMask(bits, into[0]);
  into[0].fill(bits);
  if (isa::SizeInRegisters(type) == 2) into[1].fill(bits >> 32);
}

void SpreadUpward(VectorResult& poison) {
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    uint32_t below = 0;
    for (Lanes& word : poison) below = word[lane] = below != 0 ? ~0U : word[lane] | -word[lane];
  }
}

class VectorOperation {
 public:
  VectorOperation(const Step& step, Wave& wave)
      : step_(step), instruction_(step.instruction), semantics_(*step.semantics), wave_(wave), exec_(wave.exec()) {}

  void Execute() {
    sources_.parameter = semantics_.parameter;
    bool poisoned = false;
    for (uint32_t i = 0; i < step_.source_count; ++i) poisoned |= Fetch(i);
    Compute(sources_, result_);
    if (poisoned) {
      VectorResult poison = {};
      FindPoison(poison);
      Commit(&poison);
    } else {
      Commit(nullptr);
    }
  }

 private:
  // `only` is the mode that flushes just this side.
  bool Flushes(Type type, Denormals only) const {
    if (!isa::IsFloat(type) || (semantics_.quirks & kNeverFlushes) != 0) return false;
    const Denormals mode = type == Type::kF32 ? wave_.mode.denormals32 : wave_.mode.denormals16_64;
    return mode == Denormals::kFlush || mode == only || (semantics_.quirks & kAlwaysFlushes) != 0;
  }

  // Returns whether the source may have poison in an active lane.
  bool Fetch(uint32_t index) {
    const isa::Operand& operand = instruction_.src[index];
    const Type type = step_.types[index];
    const uint32_t words = isa::SizeInRegisters(type);
    const bool flushes = Flushes(type, Denormals::kFlushSources);
    WideLanes& copy = copies_[index];
    sources_.source[index] = copy.data();
    bool poisoned = false;
    if (operand.is_vgpr()) {
      const VectorRegisters& vgprs = wave_.vgprs;
      poisoned = ((vgprs.poisoned_lanes(operand.reg) | vgprs.poisoned_lanes(operand.reg + words - 1)) & exec_) != 0;
      if (!flushes && !operand.abs && !operand.neg) {
        sources_.source[index] = vgprs.bits(operand.reg);
        return poisoned;
      }
      std::copy_n(vgprs.bits(operand.reg), words, copy.begin());
    } else {
      const Value value = wave_.sgprs.Read(operand, words);
      poisoned = (type == Type::kMask ? value.poison & exec_ : value.poison) != 0;
      Broadcast(value.bits, type, copy);
    }
    if (flushes) FlushDenormals(copy.data(), type);
    if (operand.abs || operand.neg) {
      const FloatLayout layout = LayoutOf(type);
      const uint32_t cleared = operand.abs ? layout.sign : 0;
      const uint32_t flipped = operand.neg ? layout.sign : 0;
      for (uint32_t& word : copy[layout.top_word]) word = (word & ~cleared) ^ flipped;
    }
    return poisoned;
  }

  // The host rounds for us. The kernel is called through a pointer, so none of its arithmetic can leave the mode.
  void Compute(const VectorSources& sources, VectorResult& result) const {
    const Type type = step_.info->dst;
    const Rounding rounding = type == Type::kF32 ? wave_.mode.round32 : wave_.mode.round16_64;
    if (rounding != Rounding::kNearestEven && (semantics_.quirks & kRounds) != 0) {
      constexpr std::array kHostModes = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
      std::fesetround(kHostModes[static_cast<size_t>(rounding)]);
      semantics_.kernel(sources, result);
      std::fesetround(FE_TONEAREST);
    } else {
      (instruction_.clamp && !isa::IsFloat(type) ? semantics_.saturating : semantics_.kernel)(sources, result);
    }
    if (Flushes(type, Denormals::kFlushResults)) FlushDenormals(result.data(), type);
    if ((semantics_.quirks & kTwoHalves) != 0 && Flushes(Type::kF16, Denormals::kFlushResults)) {
      FlushDenormals(result.data(), Type::kF16);
      FlushDenormals(result.data(), kUpperHalf, 0x7fff0000);
    }
    if (instruction_.clamp && isa::IsFloat(type)) ClampToUnit(result.data(), type);
  }

  // The poison of the bits that the instruction reads, in active lanes.
  WideLanes SourcePoison(uint32_t index) const {
    const isa::Operand& operand = instruction_.src[index];
    const Type type = step_.types[index];
    WideLanes poison = {};
    if (operand.is_vgpr()) {
      std::copy_n(wave_.vgprs.poison(operand.reg), isa::SizeInRegisters(type), poison.begin());
    } else {
      Broadcast(wave_.sgprs.Read(operand, isa::SizeInRegisters(type)).poison, type, poison);
    }
    const uint32_t used = semantics_.spread.IsAmount(index) ? 63 : UsedBits(type);
    for (Lanes& word : poison) {
      for (uint32_t lane = 0; lane < kLanes; ++lane) word[lane] &= HasLane(exec_, lane) ? used : 0;
    }
    return poison;
  }

  void FindPoison(VectorResult& poison) const {
    const Spread spread = instruction_.clamp ? Spread() : semantics_.spread;
    std::array<WideLanes, 3> source_poison;
    LaneMask whole = 0;
    uint32_t probed = 0;
    for (uint32_t i = 0; i < step_.source_count; ++i) {
      source_poison[i] = SourcePoison(i);
      const LaneMask lanes = NonZeroLanes(source_poison[i][0]) | NonZeroLanes(source_poison[i][1]);
      if (spread.kind == Spread::Kind::kWhole || spread.IsAmount(i)) {
        whole |= lanes;
      } else if (lanes != 0) {
        probed |= 1 << i;
      }
    }
    for (uint32_t set = 0; set <= probed && probed != 0; ++set) {
      if ((set & ~probed) == 0) Probe(source_poison, probed, set, poison);
    }
    if (spread.kind == Spread::Kind::kUpward) SpreadUpward(poison);
    for (const uint32_t lane : EachLane(whole)) {
      for (Lanes& word : poison) word[lane] = ~0U;
    }
  }

  // Runs the kernel with the poisoned bits of the `probed` sources set (for those in `set`) or clear.
  void Probe(const std::array<WideLanes, 3>& source_poison, uint32_t probed, uint32_t set,
             VectorResult& changed) const {
    VectorSources sources = sources_;
    std::array<WideLanes, 3> filled;
    for (const uint32_t i : EachLane(probed)) {
      const uint32_t fill = (set >> i & 1) != 0 ? ~0U : 0;
      for (uint32_t word = 0; word < isa::SizeInRegisters(step_.types[i]); ++word) {
        for (uint32_t lane = 0; lane < kLanes; ++lane) {
          const uint32_t poison = source_poison[i][word][lane];
          filled[i][word][lane] = (sources_.source[i][word][lane] & ~poison) | (fill & poison);
        }
      }
      sources.source[i] = filled[i].data();
    }
    VectorResult other;
    Compute(sources, other);
    for (uint32_t word = 0; word < isa::SizeInRegisters(step_.info->dst); ++word) {
      for (uint32_t lane = 0; lane < kLanes; ++lane) changed[word][lane] |= other[word][lane] ^ result_[word][lane];
    }
  }

  void Commit(const VectorResult* poison) {
    const auto write_mask = [&](uint32_t reg, size_t word) {
      wave_.sgprs.Write(reg,
                        {NonZeroLanes(result_[word]) & exec_, poison != nullptr ? NonZeroLanes((*poison)[word]) : 0});
    };
    const isa::OpcodeInfo& info = *step_.info;
    if (info.Has(isa::kWritesExec)) return write_mask(isa::kExec, 0);
    if (info.dst == Type::kMask) return write_mask(instruction_.dst.reg, 0);
    for (uint32_t word = 0; word < isa::SizeInRegisters(info.dst); ++word) {
      wave_.vgprs.Write(instruction_.dst.reg + word, exec_, result_[word],
                        poison != nullptr ? &(*poison)[word] : nullptr, UsedBits(info.dst));
    }
    if (info.Has(isa::kCarryOut)) write_mask(instruction_.carry.reg, kCarryWord);
  }

  const Step& step_;
  const isa::Instruction& instruction_;
  const Semantics& semantics_;
  Wave& wave_;
  const LaneMask exec_;
  VectorSources sources_ = {};
  // Left uninitialised, since this object is made for every instruction run.
  std::array<WideLanes, 3> copies_;
  VectorResult result_;
};

}  // namespace

void ExecuteVectorAlu(const Step& step, Wave& wave) { VectorOperation(step, wave).Execute(); }

}  // namespace shrike::emulator
