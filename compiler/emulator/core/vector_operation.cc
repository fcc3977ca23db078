#include "compiler/emulator/core/vector_operation.h"

#include <algorithm>
#include <cfenv>
#include <utility>

#include "compiler/emulator/core/float_bits.h"

namespace shrike::emulator {
namespace {

using isa::Type;

uint32_t UsedBits(Type type) { return isa::SizeInBytes(type) == 2 ? 0xffff : ~0U; }

// The host rounds for us. The kernel is called through a pointer, so none of its arithmetic can leave the mode.
void RunRounding(Rounding rounding, VectorKernel kernel, const VectorSources& sources, VectorResult& result) {
  if (rounding == Rounding::kNearestEven) return kernel(sources, result);
  constexpr std::array kHostModes = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kHostModes[std::to_underlying(rounding)]);
  kernel(sources, result);
  std::fesetround(FE_TONEAREST);
}

// An integer result is rounded by the mode of its source.
Rounding RoundingOf(const VectorOperation& operation) {
  const Type type = isa::IsFloat(operation.dst) ? operation.dst : operation.types[0];
  return type == Type::kF32 ? operation.wave.mode.round32 : operation.wave.mode.round16_64;
}

// Rounding toward zero never overflows, so an infinity that it does not give is no true one.
void LimitOverflow(VectorKernel kernel, const VectorSources& sources, VectorResult& result) {
  constexpr FloatLayout kHalf = LayoutOf(Type::kF16);
  VectorResult limited;
  RunRounding(Rounding::kTowardZero, kernel, sources, limited);
  for (uint32_t lane = 0; lane < kLanes; ++lane) {
    if ((result[0][lane] & kHalf.magnitude) == kHalf.exponent) result[0][lane] = limited[0][lane];
  }
}

// It also makes -0 into +0.
void MultiplyOutput(const VectorOperation& operation, VectorResult& result) {
  using enum isa::Opcode;
  constexpr std::array kExponents = {0, 1, 2, -1};
  const Type type = operation.dst;
  const VectorResult before = result;
  Lanes exponent;
  exponent.fill(kExponents[std::to_underlying(operation.omod)]);
  const Semantics& scale = SemanticsOf(type == Type::kF16 ? kVLdexpF16 : type == Type::kF32 ? kVLdexpF32 : kVLdexpF64);
  RunRounding(RoundingOf(operation), scale.kernel, {.source = {before.data(), &exponent}}, result);
  FlushDenormals(result.data(), type);
  const FloatLayout layout = LayoutOf(type);
  for (uint32_t& word : result[layout.top_word]) word = word == layout.sign ? 0 : word;
}

void Compute(const VectorOperation& operation, const VectorSources& sources, VectorResult& result) {
  const Semantics& semantics = operation.semantics;
  const Wave& wave = operation.wave;
  const Type type = operation.dst;
  VectorKernel kernel = wave.ieee_mode && semantics.ieee != nullptr ? semantics.ieee : semantics.kernel;
  if (operation.clamp && !isa::IsFloat(type)) kernel = semantics.saturating;
  RunRounding((semantics.quirks & kRounds) != 0 ? RoundingOf(operation) : Rounding::kNearestEven, kernel, sources,
              result);
  if (isa::SizeInBytes(type) == 2) {
    for (uint32_t& word : result[0]) word &= 0xffff;
  }
  if (type == Type::kF16 && wave.fp16_overflow) LimitOverflow(kernel, sources, result);
  const Type floats = (semantics.quirks & kTwoHalves) != 0 ? Type::kF16x2 : type;
  if (Flushes<false>(wave.mode, semantics.quirks, floats)) {
    FlushDenormals(result.data(), floats);
    // The hardware ignores a multiplier where denormal results are kept.
    if (operation.omod != isa::OutputModifier::kNone && !wave.ieee_mode) MultiplyOutput(operation, result);
  }
  if (operation.clamp && isa::IsFloat(type)) ClampToUnit(result.data(), LayoutOf(type), !wave.dx10_clamp);
}

// Works out the poison of a result as its Spread says.
class PoisonFinder {
 public:
  PoisonFinder(const VectorOperation& operation, const VectorSources& sources, VectorOutcome& outcome)
      : operation_(operation),
        sources_(sources),
        outcome_(outcome),
        spread_(operation.clamp || operation.omod != isa::OutputModifier::kNone ? Spread()
                                                                                : operation.semantics.spread),
        words_(std::max(isa::SizeInRegisters(operation.dst), 1U)) {}

  void Find(const std::array<VectorSource, kMaxSources>& sources) {
    LaneMask whole = 0;
    uint32_t addends = 0;
    for (uint32_t i = 0; i < operation_.source_count; ++i) {
      const LaneMask lanes = TakePoison(i, sources[i].poison());
      if (spread_.IsAddend(i)) {
        if (lanes != 0) addends |= 1 << i;
      } else if (spread_.kind == Spread::Kind::kWhole || spread_.kind == Spread::Kind::kEquality ||
                 spread_.kind == Spread::Kind::kByHalves || spread_.IsAmount(i) ||
                 (spread_.kind == Spread::Kind::kLookUp && i == 0)) {
        whole |= lanes;
      } else if (lanes != 0) {
        probed_ |= 1 << i;
      }
    }
    outcome_.poisoned = (whole | probed_ | addends) != 0;
    if (!outcome_.poisoned) return;
    if (spread_.kind == Spread::Kind::kByHalves) return SpreadByHalves();
    twins_ = operation_.twins && poison_[0] == poison_[1] && *sources_.source[0] == *sources_.source[1];
    if (spread_.kind == Spread::Kind::kEquality) whole &= twins_ ? 0 : ~CleanlyDifferentLanes();
    outcome_.poison = {};
    for (uint32_t set = 0; set <= probed_ && probed_ != 0; ++set) {
      if ((set & ~probed_) == 0 && !(twins_ && (probed_ & 3) == 3 && ((set ^ set >> 1) & 1) != 0)) Probe(set);
    }
    if (spread_.kind == Spread::Kind::kUpward) SpreadUpward();
    if (spread_.kind == Spread::Kind::kMonotone || spread_.kind == Spread::Kind::kLookUp)
      whole |= NonZeroLanes(outcome_.poison[0]) | NonZeroLanes(outcome_.poison[1]);
    for (const uint32_t i : EachLane(addends)) {
      for (uint32_t lane = 0; lane < kLanes; ++lane)
        outcome_.poison[0][lane] |= poison_[i][0][lane] | -poison_[i][0][lane];
    }
    for (const uint32_t lane : EachLane(whole)) {
      for (Lanes& word : outcome_.poison) word[lane] = ~0U;
    }
    for (uint32_t& word : outcome_.poison[0]) word &= UsedBits(operation_.dst);
  }

 private:
  // Keeps the poison of the bits that the operation reads, and returns the lanes that have any.
  LaneMask TakePoison(uint32_t index, const Lanes* poison) {
    poison_[index] = {};
    if (poison == nullptr) return 0;
    const Type type = operation_.types[index];
    const uint32_t used = spread_.IsAmount(index) ? 8 * isa::SizeInBytes(operation_.dst) - 1 : UsedBits(type);
    for (uint32_t word = 0; word < isa::SizeInRegisters(type); ++word)
      Blend(poison_[index][word], poison[word], operation_.lanes, used);
    return NonZeroLanes(poison_[index][0]) | NonZeroLanes(poison_[index][1]);
  }

  LaneMask CleanlyDifferentLanes() const {
    Lanes different = {};
    for (uint32_t word = 0; word < isa::SizeInRegisters(operation_.types[0]); ++word) {
      for (uint32_t lane = 0; lane < kLanes; ++lane) {
        different[lane] |= (sources_.source[0][word][lane] ^ sources_.source[1][word][lane]) & ~poison_[0][word][lane] &
                           ~poison_[1][word][lane] & UsedBits(operation_.types[0]);
      }
    }
    return NonZeroLanes(different);
  }

  // Runs the kernel with the poisoned bits of the probed sources set (for those in `set`) or clear.
  void Probe(uint32_t set) {
    VectorSources sources = sources_;
    std::array<WideLanes, kMaxSources> filled;
    for (const uint32_t i : EachLane(probed_)) {
      const uint32_t fill = (set >> i & 1) != 0 ? ~0U : 0;
      for (uint32_t word = 0; word < isa::SizeInRegisters(operation_.types[i]); ++word) {
        for (uint32_t lane = 0; lane < kLanes; ++lane) {
          const uint32_t poison = poison_[i][word][lane];
          filled[i][word][lane] = (sources_.source[i][word][lane] & ~poison) | (fill & poison);
        }
      }
      sources.source[i] = filled[i].data();
    }
    VectorResult other;
    Compute(operation_, sources, other);
    for (uint32_t word = 0; word < words_; ++word) {
      for (uint32_t lane = 0; lane < kLanes; ++lane)
        outcome_.poison[word][lane] |= other[word][lane] ^ outcome_.bits[word][lane];
    }
  }

  void SpreadByHalves() {
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      outcome_.poison[0][lane] = (poison_[0][0][lane] != 0 ? 0xffff : 0) | (poison_[1][0][lane] != 0 ? 0xffff0000 : 0);
    }
  }

  // The carry counts as the highest word.
  void SpreadUpward() {
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      uint32_t below = 0;
      for (Lanes& word : outcome_.poison) below = word[lane] = below != 0 ? ~0U : word[lane] | -word[lane];
    }
  }

  const VectorOperation& operation_;
  const VectorSources& sources_;
  VectorOutcome& outcome_;
  const Spread spread_;
  const uint32_t words_;
  // A bit for each source.
  uint32_t probed_ = 0;
  bool twins_ = false;
  std::array<WideLanes, kMaxSources> poison_;
};

}  // namespace

void VectorOperation::Evaluate(const std::array<VectorSource, kMaxSources>& sources, VectorOutcome& outcome) const {
  VectorSources words = {.parameter = semantics.parameter, .first_lane = wave.first_lane()};
  outcome.poisoned = false;
  for (uint32_t i = 0; i < source_count; ++i) {
    words.source[i] = sources[i].bits();
    outcome.poisoned |= sources[i].poison() != nullptr;
  }
  Compute(*this, words, outcome.bits);
  if (outcome.poisoned) PoisonFinder(*this, words, outcome).Find(sources);
}

}  // namespace shrike::emulator
