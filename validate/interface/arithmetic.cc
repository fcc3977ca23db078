// What floating-point code is promised: NoContraction, and full precision.
//
// An operation is *loose* if it may be fused or regrouped. One loose operation among precise ones still rounds as they
// do, so the harm starts where one loose operation feeds another, or where one holds several, as a dot product does.
// Such a place in the second module is reported if it cannot have come from loose code in the first, by either of two
// arguments: the first module had only precise code on the way to those outputs, or it had this very expression, and
// only as precise code.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <set>
#include <utility>

#include "validate/interface/fingerprint.h"
#include "validate/interface/rules.h"

namespace shrike::validate::interface {
namespace {

enum class Arithmetic : uint8_t {
  kNone,      // It rounds nothing, or rounds once and cannot be fused.
  kSingle,    // An addition, subtraction, multiplication or division.
  kCompound,  // Several of those.
  kFormula,   // Anything else that gives a float. A compiler may expand it into several of those.
};

Arithmetic ClassifyExtended(uint32_t number) {
  switch (number) {
    case GLSLstd450Fma:
      return Arithmetic::kCompound;
    case GLSLstd450FAbs:
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp:
      return Arithmetic::kNone;
    default:
      return Arithmetic::kFormula;
  }
}

Arithmetic Classify(const Module& module, const Instruction& instruction) {
  if (instruction.op == spv::Op::OpExtInst && module[instruction.type].op != spv::Op::OpTypeVoid) {
    const auto is_float = [&](Id id) { return module.FloatWidth(module[id].type) != 0; };
    const bool has_floats = is_float(instruction.result) || std::ranges::any_of(instruction.ids, is_float);
    return has_floats ? ClassifyExtended(instruction.operands[1]) : Arithmetic::kNone;
  }
  if (instruction.InFamily("OpImageSample")) return Arithmetic::kFormula;
  if (module.FloatWidth(instruction.type) == 0 || IsMove(instruction)) return Arithmetic::kNone;
  switch (instruction.op) {
    using enum spv::Op;
    case OpFAdd:
    case OpFSub:
    case OpFMul:
    case OpFDiv:
    case OpVectorTimesScalar:
    case OpMatrixTimesScalar:
    case OpOuterProduct:
      return Arithmetic::kSingle;
    case OpDot:
    case OpVectorTimesMatrix:
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
      return Arithmetic::kCompound;
    case OpUndef:
    case OpFNegate:
    case OpFConvert:
    case OpConvertSToF:
    case OpConvertUToF:
      return Arithmetic::kNone;
    default:
      return Arithmetic::kFormula;
  }
}

bool IsPrecise(const Module& module, const Instruction& instruction) {
  using enum spv::FPFastMathModeMask;
  std::optional<uint32_t> flags = module.Find(instruction.result, spv::Decoration::FPFastMathMode);
  if (!flags) flags = module.DefaultFastMath(module.FloatWidth(instruction.type));
  if (flags) return (*flags & std::to_underlying(Fast | AllowContract | AllowReassoc)) == 0;
  return module.Has(instruction.result, spv::Decoration::NoContraction);
}

// The live, loose operations that could be fused or regrouped, within themselves or with one that feeds them.
std::vector<const Instruction*> ListFusable(Side& side) {
  std::vector<const Instruction*> loose;
  for (const Step& step : side.flow().steps()) {
    const Arithmetic kind = Classify(side, *step.instruction);
    if ((kind == Arithmetic::kSingle || kind == Arithmetic::kCompound) && !IsPrecise(side, *step.instruction) &&
        side.flow().IsLive(*step.instruction)) {
      loose.push_back(step.instruction);
    }
  }
  const std::vector<bool> carriers = side.flow().Carriers(loose);
  std::erase_if(loose, [&](const Instruction* instruction) {
    return Classify(side, *instruction) == Arithmetic::kSingle &&
           std::ranges::none_of(instruction->ids, [&](Id id) { return carriers[side.IndexOf(side[id])]; });
  });
  return loose;
}

// A module's arithmetic of one sort, precise or loose.
struct Census {
  Sinks sinks = 0;
  std::set<uint64_t> expressions;
};

Census TakeCensus(const Module& module, const Flow& flow, const Fingerprints& prints, bool precise) {
  Census census;
  for (const Step& step : flow.steps()) {
    const Instruction& instruction = *step.instruction;
    const Arithmetic kind = Classify(module, instruction);
    // Nothing says that a precise formula must expand into precise operations.
    if (kind == Arithmetic::kNone || (kind != Arithmetic::kFormula && IsPrecise(module, instruction)) != precise)
      continue;
    const Sinks sinks = flow.SinksOf(instruction);
    // Loose code that seems dead here may seem live in the other module.
    census.sinks |= sinks == 0 && !precise ? kAllSinks : sinks;
    census.expressions.insert(prints[instruction.result]);
  }
  return census;
}

// With the loose code behind branches on constants, since the other module may not show that they are constants.
Census TakeLooseCensus(Side& side, const Fingerprints& prints) {
  Census census = TakeCensus(side, side.flow(), prints, false);
  if (!side.flow().pruned()) return census;
  const Flow every_way(side, ConstantBranches::kBothWays);
  Census more = TakeCensus(side, every_way, Fingerprints(side, every_way), false);
  census.sinks |= more.sinks;
  census.expressions.merge(more.expressions);
  return census;
}

Change CompareContraction(Side& before, Side& after) {
  if (!before.Mentions(spv::Decoration::NoContraction) && !before.Declares(spv::Capability::FloatControls2)) {
    return std::nullopt;
  }
  const std::vector<const Instruction*> fusable = ListFusable(after);
  if (fusable.empty()) return std::nullopt;
  const Fingerprints old_prints(before, before.flow());
  const Fingerprints new_prints(after, after.flow());
  const Census was_precise = TakeCensus(before, before.flow(), old_prints, true);
  const Census was_loose = TakeLooseCensus(before, old_prints);
  const Census is_precise = TakeCensus(after, after.flow(), new_prints, true);
  for (const Instruction* instruction : fusable) {
    const Sinks sinks = after.flow().SinksOf(*instruction);
    const uint64_t print = new_prints[instruction->result];
    const bool same_expression = was_precise.expressions.contains(print) && !was_loose.expressions.contains(print) &&
                                 !is_precise.expressions.contains(print);
    if ((sinks & was_precise.sinks) != 0 && ((sinks & was_loose.sinks) == 0 || same_expression)) {
      return InterfaceChange{
          "NoContraction lost",
          fmt::format("{} may be fused or regrouped, but this code was precise", after.Describe(*instruction))};
    }
  }
  return std::nullopt;
}

// Compilers spread the decoration from variables to their users and back, so only a module without any is judged.
Change CompareRelaxation(Side& before, Side& after) {
  constexpr auto kRelaxed = spv::Decoration::RelaxedPrecision;
  if (before.Mentions(kRelaxed) || !after.Mentions(kRelaxed)) return std::nullopt;
  // GLSL's subgroup built-ins are mediump, and so is what is computed from those small numbers, often without loss.
  const auto is_relaxed_built_in = [&](const Instruction& variable) {
    return after.Has(variable.result, kRelaxed) && after.Has(variable.result, spv::Decoration::BuiltIn);
  };
  if (std::ranges::any_of(after.declarations(), is_relaxed_built_in)) return std::nullopt;
  for (const Instruction& instruction : after.instructions()) {
    if (after.Has(instruction.result, kRelaxed) && after.flow().IsLive(instruction) &&
        after.FloatWidth(instruction.type) == 32) {
      return InterfaceChange{
          "RelaxedPrecision added",
          fmt::format("{} may be narrowed, but all code had full precision", after.Describe(instruction))};
    }
  }
  return std::nullopt;
}

}  // namespace

Change CompareArithmetic(Side& before, Side& after, const InterfaceOptions& /*options*/) {
  if (Change change = CompareContraction(before, after)) return change;
  return CompareRelaxation(before, after);
}

}  // namespace shrike::validate::interface
