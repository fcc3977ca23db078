// What each opcode does. Each instruction family fills its rows of one table.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "compiler/emulator/core/lanes.h"
#include "compiler/isa/opcode.h"

namespace shrike::emulator {

struct Step;
struct Wave;

inline constexpr uint32_t kMaxSources = 4;

struct VectorSources {
  // A mask is 0 or 1 in each lane.
  std::array<const Lanes*, kMaxSources> source;
  uint32_t parameter;
  // The number in the wave of lane 0.
  uint32_t first_lane;
};

// The low word, the high word, and the carry as 0 or 1.
using VectorResult = std::array<Lanes, 3>;
inline constexpr size_t kCarryWord = 2;

using Handler = void (*)(const Step&, Wave&);
// Computes every lane, active or not, so it must be total.
using VectorKernel = void (*)(const VectorSources&, VectorResult&);
using ScalarFunction = uint64_t (*)(uint64_t a, uint64_t b, uint64_t c);

// How poison passes from an operation's sources to its result.
//
// For kBitwise, kUpward and kMonotone, the operation is run again with each source's poisoned bits all clear and all
// set, in every combination. The result's bits that change are poison. That is exact where each result bit depends on
// at most one bit of each source, and finds the lowest affected bit of a sum or product. If a result that only grows or
// only shrinks with each bit changes at all, the whole of it is poison. For kEquality, one clean bit that differs
// decides. For kByHalves, src0 gives the low half of the result and src1 the high one. For kLookUp, all of src0 picks
// the one bit of src1 that counts.
struct Spread {
  enum class Kind : uint8_t { kWhole, kBitwise, kUpward, kMonotone, kEquality, kByHalves, kLookUp };

  Kind kind = Kind::kWhole;
  // Bit I: source I is a shift count or a field's place, whose poison takes the whole result.
  uint8_t amounts = 0;
  // Bit I: source I is added last to a result of one word, so its poison goes only upward, whatever the kind.
  uint8_t addends = 0;

  bool IsAmount(uint32_t source) const { return (amounts >> source & 1) != 0; }
  bool IsAddend(uint32_t source) const { return (addends >> source & 1) != 0; }
};

inline constexpr Spread kMonotone = {Spread::Kind::kMonotone};
inline constexpr Spread kEquality = {Spread::Kind::kEquality};
inline constexpr Spread kByHalves = {Spread::Kind::kByHalves};
inline constexpr Spread kLookUp = {Spread::Kind::kLookUp};
constexpr Spread Bitwise(uint8_t amounts = 0) { return {Spread::Kind::kBitwise, amounts}; }
constexpr Spread Upward(uint8_t amounts = 0) { return {Spread::Kind::kUpward, amounts}; }
inline constexpr uint8_t kSrc0 = 1, kSrc1 = 2, kSrc2 = 4;
inline constexpr Spread kCountAndAdd = {.kind = Spread::Kind::kMonotone, .addends = kSrc1};

enum FloatQuirk : uint8_t {
  kRounds = 1,         // It obeys the rounding mode.
  kAlwaysFlushes = 2,  // It flushes 32-bit denormals in every mode.
  kNeverFlushes = 4,   // It does in none.
  kTwoHalves = 8,      // Its result is two 16-bit floats.
  kKeepsSources = 16,  // It never flushes its sources.
};

struct Semantics {
  Handler execute = nullptr;
  Spread spread;
  // A vector instruction that a wave of 64 runs once, and not for each half.
  bool whole_wave = false;

  // The vector ALU.
  VectorKernel kernel = nullptr;
  VectorKernel saturating = nullptr;  // For an integer operation with clamp.
  VectorKernel ieee = nullptr;        // In IEEE mode, if that makes a difference.
  uint32_t parameter = 0;
  uint8_t quirks = 0;

  // The scalar ALU, where c is scc. For an atomic: the new value, from the old one and the two operands.
  ScalarFunction function = nullptr;
  // For an atomic of 64 bits.
  ScalarFunction wide_function = nullptr;
  // Without it, scc is whether the result is not zero.
  ScalarFunction scc = nullptr;
};

class SemanticsTable {
 public:
  Semantics& operator[](isa::Opcode opcode) { return rows_[static_cast<size_t>(opcode)]; }
  const Semantics& operator[](isa::Opcode opcode) const { return rows_[static_cast<size_t>(opcode)]; }

 private:
  std::vector<Semantics> rows_ = std::vector<Semantics>(isa::Opcodes().size());
};

const Semantics& SemanticsOf(isa::Opcode opcode);

void DefineScalarOps(SemanticsTable& table);
void DefineControlOps(SemanticsTable& table);
void DefineIntegerOps(SemanticsTable& table);
void DefineFloatOps(SemanticsTable& table);
void DefineHardwareRegisters(SemanticsTable& table);
void DefineByteOps(SemanticsTable& table);
void DefineConversions(SemanticsTable& table);
void DefineDivision(SemanticsTable& table);
void DefinePackedOps(SemanticsTable& table);
void DefineRelativeMoves(SemanticsTable& table);
void DefineComparisons(SemanticsTable& table);
void DefineLaneOps(SemanticsTable& table);
void DefineMemoryOps(SemanticsTable& table);
void DefineImageOps(SemanticsTable& table);
void DefineAtomicFunctions(SemanticsTable& table);

// Whether the handler of a memory instruction knows all its modifiers. If not, it traps as unsupported when it is run.
bool IsMemoryStepSupported(const Step& step);

// The handler of every row that has a kernel.
void ExecuteVectorAlu(const Step& step, Wave& wave);
// That handler, or a quicker one that suits the step.
Handler ChooseVectorAluHandler(const Step& step);
// The handlers of packed and mixed math, whose rows have the kernel of one half, or of v_fma_f32.
void ExecutePacked(const Step& step, Wave& wave);
void ExecuteMixed(const Step& step, Wave& wave);

}  // namespace shrike::emulator
