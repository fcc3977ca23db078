// The execution modes for rounding, denormals, infinities, NaNs and signed zeros. The loss of one matters where live
// code has an instruction that Vulkan's "Precision and Operation of SPIR-V Instructions" binds to it.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "validate/interface/rules.h"

namespace shrike::validate::interface {
namespace {

bool HasControl(const Module& module, spv::ExecutionMode control, uint32_t width) {
  using enum spv::FPFastMathModeMask;
  const std::optional<uint32_t> flags = module.DefaultFastMath(width);
  if (flags && control == spv::ExecutionMode::SignedZeroInfNanPreserve) {
    return (*flags & std::to_underlying(Fast | NSZ | NotInf | NotNaN)) == 0;
  }
  return std::ranges::any_of(module.modes(),
                             [&](const Mode& mode) { return mode.mode == control && mode.operands[0] == width; });
}

// Sets of the controls.
constexpr uint32_t kSpecials = 1;
constexpr uint32_t kPreserve = 2;
constexpr uint32_t kFlush = 4;
constexpr uint32_t kRounding = 8;

uint32_t ControlsOfExtended(uint32_t number) {
  switch (number) {
    case GLSLstd450Radians:
    case GLSLstd450Degrees:
    case GLSLstd450FMix:
    case GLSLstd450Fma:
      return kPreserve | kFlush | kRounding;
    case GLSLstd450FAbs:
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp:
    case GLSLstd450UnpackHalf2x16:
      return kPreserve | kFlush;
    case GLSLstd450FSign:
    case GLSLstd450PackHalf2x16:
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
      return kPreserve;
    case GLSLstd450Ldexp:
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct:
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset:
      return 0;
    default:
      return kFlush;
  }
}

uint32_t ControlsOf(const Instruction& instruction) {
  switch (instruction.op) {
    using enum spv::Op;
    case OpExtInst:
      return ControlsOfExtended(instruction.operands[1]);
    case OpFConvert:
    case OpFAdd:
    case OpFSub:
    case OpFMul:
    case OpVectorTimesScalar:
    case OpMatrixTimesScalar:
    case OpVectorTimesMatrix:
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix:
    case OpOuterProduct:
    case OpDot:
      return kSpecials | kPreserve | kFlush | kRounding;
    case OpFNegate:
    case OpGroupNonUniformFMin:
    case OpGroupNonUniformFMax:
      return kSpecials | kPreserve | kFlush;
    case OpFDiv:
      return kSpecials | kFlush;
    case OpFRem:
    case OpFMod:
      return kFlush | kRounding;
    case OpConvertSToF:
    case OpConvertUToF:
      return kRounding;
    case OpGroupNonUniformAllEqual:
      return kSpecials | kPreserve;
    case OpIsNan:
    case OpIsInf:
      return kSpecials;
    default:
      if (instruction.InFamily("OpDPd") || instruction.InFamily("OpFwidth")) return kSpecials | kPreserve | kFlush;
      if (instruction.InFamily("OpFOrd") || instruction.InFamily("OpFUnord")) return kSpecials | kPreserve;
      // Even a move may lose a NaN, an infinity or the sign of a zero.
      return IsMove(instruction) && instruction.op != OpBitcast ? kSpecials : 0;
  }
}

bool Governs(const Module& module, uint32_t control, uint32_t width, const Instruction& instruction) {
  if ((ControlsOf(instruction) & control) == 0) return false;
  if (control == kSpecials && module.Has(instruction.result, spv::Decoration::FPFastMathMode)) return false;
  const auto has_width = [&](Id id) { return module.FloatWidth(module[id].type) == width; };
  return has_width(instruction.result) || (control != kRounding && std::ranges::any_of(instruction.ids, has_width));
}

}  // namespace

// A control may be added, since it only picks one of the results that were allowed.
Change CompareFloatControls(Side& before, Side& after, const InterfaceOptions& options) {
  if (options.emulates_float_controls) return std::nullopt;
  using enum spv::ExecutionMode;
  for (const auto& [mode, control] : {std::pair(SignedZeroInfNanPreserve, kSpecials),
                                      {DenormPreserve, kPreserve},
                                      {DenormFlushToZero, kFlush},
                                      {RoundingModeRTE, kRounding},
                                      {RoundingModeRTZ, kRounding}}) {
    for (const uint32_t width : {16, 32, 64}) {
      if (!HasControl(before, mode, width) || HasControl(after, mode, width)) continue;
      for (const Step& step : after.flow().steps()) {
        if (!after.flow().IsLive(*step.instruction) || !Governs(after, control, width, *step.instruction)) continue;
        const char* name = spv::ExecutionModeToString(mode);
        return InterfaceChange{
            fmt::format("{} lost", name),
            fmt::format("{} is no longer under {} for {} bits", after.Describe(*step.instruction), name, width)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace shrike::validate::interface
