// One walk forward offers each instruction the definitions of its sources, and one walk back erases what is unused.
//
// To fold a definition into its user is to read its sources later. Within a block that is always right. Across blocks,
// SSA form makes it right as long as the sources live along the same graph as the result: a scalar may have moved on
// to a later iteration by the time that a lane, which left the loop early, reads a vector that was made from it.
#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <utility>

#include "compiler/backend/hardware.h"
#include "compiler/backend/stages.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;
using isa::Opcode;

// outer(inner(a, b), c) is fused(a, b, c). Shifts are written as they are meant, with the count second.
struct Fusion {
  Opcode outer;
  Opcode inner;
  Opcode fused;
};

constexpr auto kFusions = std::to_array<Fusion>({
    {kVAddNcU32, kVLshlrevB32, kVLshlAddU32},
    {kVAddNcU32, kVXorB32, kVXadU32},
    {kVAddNcU32, kVAddNcU32, kVAdd3U32},
    {kVLshlrevB32, kVAddNcU32, kVAddLshlU32},
    {kVOrB32, kVLshlrevB32, kVLshlOrB32},
    {kVOrB32, kVAndB32, kVAndOrB32},
    {kVOrB32, kVOrB32, kVOr3B32},
    {kVXorB32, kVXorB32, kVXor3B32},
    {kVMinI32, kVMinI32, kVMin3I32},
    {kVMaxI32, kVMaxI32, kVMax3I32},
    {kVMinU32, kVMinU32, kVMin3U32},
    {kVMaxU32, kVMaxU32, kVMax3U32},
});

// The second does to its last source what the first does to that source's complement.
constexpr auto kComplements = std::to_array<OpcodePair>({
    {kSAndB32, kSAndn2B32},
    {kSAndn2B32, kSAndB32},
    {kSOrB32, kSOrn2B32},
    {kSXorB32, kSXnorB32},
    {kSAndSaveexecB32, kSAndn1SaveexecB32},
    {kSAndn1SaveexecB32, kSAndSaveexecB32},
});

constexpr auto kScalarComparisons = std::to_array<OpcodePair>({
    {kVCmpEqU32, kSCmpEqU32},
    {kVCmpNeU32, kSCmpLgU32},
    {kVCmpLtI32, kSCmpLtI32},
    {kVCmpGeI32, kSCmpGeI32},
    {kVCmpLtU32, kSCmpLtU32},
    {kVCmpGeU32, kSCmpGeU32},
});

constexpr std::array kScalarShiftAdds = {kSLshl1AddU32, kSLshl2AddU32, kSLshl3AddU32, kSLshl4AddU32};

std::array<Operand, 2> MeantSources(const Instr& instr) {
  const bool reversed = instr.is(kVLshlrevB32);
  return {instr.srcs[reversed], instr.srcs[!reversed]};
}

class Combiner {
 public:
  explicit Combiner(Program& program)
      : program_(program), uses_(CountUses(program)), definitions_(program.registers.size()) {}

  void Run() {
    for (block_ = 0; block_ < program_.blocks.size(); ++block_) {
      for (Instr& instr : program_.blocks[block_].instrs) {
        if (!instr.is_alu()) continue;
        Combine(instr);
        if (!instr.defs.empty() && IsPlain(instr.defs.front())) definitions_[instr.defs.front().id] = {&instr, block_};
      }
    }
    for (Block& block : program_.blocks | std::views::reverse) {
      EraseUnused(block);
      EraseRepeatedTests(block);
    }
  }

 private:
  struct Definition {
    const Instr* instr = nullptr;
    uint32_t block = 0;
  };

  bool IsPlain(const Operand& operand) const {
    return operand.is_virtual() && !program_.registers[operand.id].accumulator;
  }

  // The ALU instruction that made `source`, if its own sources can be read here.
  const Instr* Maker(const Operand& source) const {
    if (!source.is_virtual()) return nullptr;
    const auto [instr, block] = definitions_[source.id];
    const auto readable = [&, block = block](const Operand& operand) {
      return !operand.is_register() || (IsPlain(operand) && (block == block_ || operand.file == source.file));
    };
    return instr != nullptr && std::ranges::all_of(instr->srcs, readable) ? instr : nullptr;
  }

  const Instr* MakerOnlyFor(const Operand& source) const {
    return source.is_virtual() && uses_[source.id] == 1 ? Maker(source) : nullptr;
  }

  void CountSources(const Instr& instr, int32_t change) {
    for (const Operand& source : instr.srcs) {
      if (source.is_virtual()) uses_[source.id] += change;
    }
  }

  // Does nothing if the hardware could not read the sources.
  bool Replace(Instr& instr, Opcode opcode, std::vector<Operand> srcs) {
    Instr replacement = {.opcode = opcode, .srcs = std::move(srcs)};
    if (!CanReadSources(replacement)) return false;
    CountSources(instr, -1);
    CountSources(replacement, 1);
    instr.opcode = opcode;
    instr.srcs = std::move(replacement.srcs);
    return true;
  }

  void Combine(Instr& instr) {
    if (IsScalarAlu(Info(instr.opcode).encoding)) {
      FoldComplement(instr);
      if (instr.is(kSNotB32)) InvertComparison(instr);
      if (instr.is(kSAddI32)) FuseScalarShift(instr);
      if (instr.is_test()) CompareScalars(instr);
      return;
    }
    if (instr.is(kVCndmaskB32)) {
      const Instr* mask = Maker(instr.srcs[2]);
      if (mask != nullptr && mask->is(kSNotB32) && mask->srcs[0].is_scalar()) {
        Replace(instr, kVCndmaskB32, {instr.srcs[1], instr.srcs[0], mask->srcs[0]});
      }
    }
    for (size_t i = 0; i < instr.srcs.size(); ++i) {
      while (FoldModifier(instr, i)) {
      }
    }
    Fuse(instr);
    if (instr.clamp) FoldClamp(instr);
  }

  // Selection saturates by adding zero. The rounding mode is known to be the same only in the instruction before.
  void FoldClamp(Instr& sum) {
    const Instr* maker = MakerOnlyFor(sum.srcs[0]);
    if (maker == nullptr || maker + 1 != &sum || sum.srcs[0] != maker->defs[0] || sum.srcs[1] != Constant(0)) return;
    if (Info(maker->opcode).dst == Info(sum.opcode).dst) Replace(sum, maker->opcode, maker->srcs);
  }

  void Fuse(Instr& instr) {
    for (const Fusion& fusion : kFusions) {
      if (!instr.is(fusion.outer)) continue;
      const std::array<Operand, 2> sources = MeantSources(instr);
      for (size_t i = 0; i < (instr.has(isa::kCommutative) ? 2 : 1); ++i) {
        const Instr* inner = MakerOnlyFor(sources[i]);
        if (inner == nullptr || !inner->is(fusion.inner)) continue;
        const auto [a, b] = MeantSources(*inner);
        if (Replace(instr, fusion.fused, {a, b, sources[1 - i]})) return;
      }
    }
  }

  void FuseScalarShift(Instr& sum) {
    for (size_t i = 0; i < 2; ++i) {
      const Instr* shift = MakerOnlyFor(sum.srcs[i]);
      if (shift == nullptr || !shift->is(kSLshlB32) || !shift->srcs[1].is_constant()) continue;
      const uint64_t row = shift->srcs[1].bits - 1;
      if (row < kScalarShiftAdds.size() && Replace(sum, kScalarShiftAdds[row], {shift->srcs[0], sum.srcs[1 - i]})) {
        return;
      }
    }
  }

  // Selection negates a float, or takes its magnitude, with logic on the sign bit.
  bool FoldModifier(Instr& instr, size_t position) {
    const isa::Type type = Info(instr.opcode).src[position];
    if (type != isa::Type::kF16 && type != isa::Type::kF32) return false;
    const Instr* logic = Maker(instr.srcs[position]);
    if (logic == nullptr || logic->srcs.size() != 2 || !logic->srcs[0].is_register()) return false;
    const uint32_t sign = type == isa::Type::kF16 ? 1U << 15 : 1U << 31;
    const bool negates = (logic->is(kVXorB32) || logic->is(kSXorB32)) && logic->srcs[1] == Constant(sign);
    const bool clears = (logic->is(kVAndB32) || logic->is(kSAndB32)) && logic->srcs[1] == Constant(sign - 1);
    if (!negates && !clears) return false;

    std::vector<Operand> srcs = instr.srcs;
    const Operand outer = std::exchange(srcs[position], logic->srcs[0]);
    srcs[position].abs = outer.abs || clears;
    srcs[position].neg = outer.neg != (negates && !outer.abs);
    return Replace(instr, instr.opcode, std::move(srcs));
  }

  void FoldComplement(Instr& instr) {
    const std::optional<Opcode> twin = FindOther(kComplements, instr.opcode);
    if (!twin) return;
    for (size_t i = 0; i < (instr.has(isa::kCommutative) ? 2 : 1); ++i) {
      const size_t position = instr.has(isa::kCommutative) || instr.has(isa::kWritesExec) ? i : 1;
      const Instr* complement = Maker(instr.srcs[position]);
      if (complement == nullptr || !complement->is(kSNotB32)) continue;
      std::vector<Operand> srcs = {complement->srcs[0]};
      if (!instr.has(isa::kWritesExec)) srcs.insert(srcs.begin(), instr.srcs[1 - position]);
      if (Replace(instr, *twin, std::move(srcs))) return;
    }
  }

  // The two differ in the bits of sleeping lanes, which mean nothing.
  void InvertComparison(Instr& complement) {
    const Instr* comparison = MakerOnlyFor(complement.srcs[0]);
    if (comparison == nullptr) return;
    if (const std::optional<Opcode> opposite = OppositeComparison(comparison->opcode)) {
      Replace(complement, *opposite, comparison->srcs);
    }
  }

  // Some lane is awake, so a comparison of scalars holds in any of them if it holds at all.
  void CompareScalars(Instr& test) {
    if ((!test.is(kSAndB32) && !test.is(kSAndn2B32)) || test.srcs[0] != kExec) return;
    const Instr* comparison = Maker(test.srcs[1]);
    if (comparison == nullptr || std::ranges::any_of(comparison->srcs, &Operand::is_vector)) return;
    const std::optional<Opcode> wanted =
        test.is(kSAndB32) ? comparison->opcode : OppositeComparison(comparison->opcode);
    const std::optional<Opcode> scalar = wanted ? FindOther(kScalarComparisons, *wanted) : std::nullopt;
    if (scalar && Replace(test, *scalar, comparison->srcs)) test.defs.clear();
  }

  bool IsUnused(const Instr& instr) const {
    const bool pure = instr.pseudo == Pseudo::kCopy || (instr.is_alu() && !instr.writes_exec() && !instr.is_test());
    const auto unused = [&](const Operand& def) { return def == kNull || (def.is_virtual() && uses_[def.id] == 0); };
    return pure && !instr.defs.empty() && std::ranges::all_of(instr.defs, unused);
  }

  void EraseUnused(Block& block) {
    for (const Instr& instr : block.instrs | std::views::reverse) {
      if (IsUnused(instr)) CountSources(instr, -1);
    }
    std::erase_if(block.instrs, [&](const Instr& instr) { return IsUnused(instr); });
  }

  // Each select makes its own test.
  void EraseRepeatedTests(Block& block) const {
    std::optional<Instr> in_scc;
    std::erase_if(block.instrs, [&](const Instr& instr) {
      if (!instr.has(isa::kWritesScc) && !instr.writes_exec()) return false;
      if (in_scc && instr.is_test() && instr.opcode == in_scc->opcode && instr.srcs == in_scc->srcs) return true;
      in_scc = instr.is_test() ? std::optional(instr) : std::nullopt;
      return false;
    });
  }

  Program& program_;
  std::vector<uint32_t> uses_;
  std::vector<Definition> definitions_;
  uint32_t block_ = 0;
};

}  // namespace

void CombineInstructions(Program& program) { Combiner(program).Run(); }

}  // namespace shrike::backend
