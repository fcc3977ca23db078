// The short way through a vector ALU instruction, which most take: operands of one word, no modifiers, the default
// float mode and no poison. vector_alu.cc does all the rest.
#include "compiler/emulator/core/semantics.h"
#include "compiler/emulator/core/wave.h"
#include "compiler/emulator/core/widest.h"

namespace shrike::emulator {
namespace {

template <uint32_t kSources, bool kCompares>
void ExecutePlain(const Step& step, Wave& wave) {
  const LaneMask exec = wave.exec();
  VectorSources sources = {.parameter = step.semantics->parameter};
  std::array<Lanes, kSources> broadcast;
  uint32_t poison = 0;
#pragma unroll
  for (uint32_t i = 0; i < kSources; ++i) {
    const isa::Operand& operand = step.instruction.src[i];
    if (operand.is_vgpr()) {
      sources.source[i] = wave.vgprs.bits(operand.reg);
      poison |= wave.vgprs.poisoned_lanes(operand.reg) & exec;
      continue;
    }
    const Value value = wave.sgprs.Read(operand);
    sources.source[i] = &broadcast[i];
    if (i == 2 && step.types[i] == isa::Type::kMask) {
      ExpandMask(value.bits, broadcast[i]);
      poison |= value.poison & exec;
    } else {
      broadcast[i].fill(value.bits);
      poison |= value.poison;
    }
  }
  if (poison != 0 || wave.mode != FloatMode()) return ExecuteVectorAlu(step, wave);

  VectorResult result;
  step.semantics->kernel(sources, result);
  const isa::Operand& dst = step.instruction.dst;
  if constexpr (kCompares) {
    wave.sgprs.Write(dst.present() ? dst.reg : isa::kExec, {NonZeroLanes(result[0]) & exec});
  } else {
    wave.vgprs.WriteClean(dst.reg, exec, result[0]);
  }
}

bool IsPlain(const Step& step) {
  for (uint32_t i = 0; i < step.source_count; ++i) {
    const isa::Operand& source = step.instruction.src[i];
    if (isa::SizeInBytes(step.types[i]) != 4 || source.neg || source.abs) return false;
  }
  return (step.info->dst == isa::Type::kNone || isa::SizeInBytes(step.info->dst) == 4) && !step.instruction.clamp &&
         !step.info->Has(isa::kCarryOut) && (step.semantics->quirks & kAlwaysFlushes) == 0;
}

}  // namespace

Handler ChooseVectorAluHandler(const Step& step) {
  static const std::array<Handler, 4> handlers = {Widest<ExecutePlain<2, true>>(), Widest<ExecutePlain<1, false>>(),
                                                  Widest<ExecutePlain<2, false>>(), Widest<ExecutePlain<3, false>>()};
  if (!IsPlain(step)) return ExecuteVectorAlu;
  return handlers[step.info->encoding == isa::Encoding::kVopc ? 0 : step.source_count];
}

}  // namespace shrike::emulator
