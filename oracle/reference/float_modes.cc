// The lists are those of "Precision and Operation of SPIR-V Instructions" in Vulkan's SPIR-V environment appendix.
#include "oracle/reference/float_modes.h"

#include <spirv/unified1/GLSL.std.450.h>

namespace shrike::oracle::reference {
namespace {

BoundModes ModesThatBindExtended(GLSLstd450 number) {
  switch (number) {
    case GLSLstd450FAbs:
    case GLSLstd450Radians:
    case GLSLstd450Degrees:
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
    case GLSLstd450FMix:
    case GLSLstd450Fma:
    case GLSLstd450UnpackHalf2x16:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp:
      return {.preserve_denormals = true, .flush_denormals = true};
    case GLSLstd450FSign:
    case GLSLstd450PackHalf2x16:
      return {.preserve_denormals = true};
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct:
    case GLSLstd450Ldexp:
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
    case GLSLstd450InterpolateAtOffset:
      return {};
    default:
      return {.flush_denormals = true};
  }
}

}  // namespace

BoundModes ModesThatBind(const Instruction& instruction) {
  using enum spv::Op;
  switch (instruction.op) {
    case OpExtInst:
      return ModesThatBindExtended(static_cast<GLSLstd450>(instruction[1]));
    case OpFConvert:
    case OpFNegate:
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
    case OpGroupNonUniformFMin:
    case OpGroupNonUniformFMax:
    case OpDPdx:
    case OpDPdy:
    case OpFwidth:
    case OpDPdxFine:
    case OpDPdyFine:
    case OpFwidthFine:
    case OpDPdxCoarse:
    case OpDPdyCoarse:
    case OpFwidthCoarse:
      return {.preserve_specials = true, .preserve_denormals = true, .flush_denormals = true};
    case OpFOrdEqual:
    case OpFUnordEqual:
    case OpFOrdNotEqual:
    case OpFUnordNotEqual:
    case OpFOrdLessThan:
    case OpFUnordLessThan:
    case OpFOrdGreaterThan:
    case OpFUnordGreaterThan:
    case OpFOrdLessThanEqual:
    case OpFUnordLessThanEqual:
    case OpFOrdGreaterThanEqual:
    case OpFUnordGreaterThanEqual:
    case OpGroupNonUniformAllEqual:
      return {.preserve_specials = true, .preserve_denormals = true};
    case OpFDiv:
      return {.preserve_specials = true, .flush_denormals = true};
    case OpIsNan:
    case OpIsInf:
      return {.preserve_specials = true};
    case OpSubgroupAllEqualKHR:
      return {.preserve_denormals = true};
    case OpFRem:
    case OpFMod:
      return {.flush_denormals = true};
    default:
      return {};
  }
}

FloatContext ContextOfModes(const SpirvModule& module) {
  using enum spv::ExecutionMode;
  FloatContext context;
  for (const auto& [mode, operands] : module.modes()) {
    if (operands.empty() || (operands[0] != 16 && operands[0] != 32 && operands[0] != 64)) continue;
    FloatControls& controls = context.ControlsFor(operands[0]);
    controls.preserve_denormals |= mode == DenormPreserve;
    controls.flush_denormals |= mode == DenormFlushToZero;
    controls.preserve_specials |= mode == SignedZeroInfNanPreserve;
    if (mode == RoundingModeRTE) controls.rounding = Rounding::kNearestEven;
    if (mode == RoundingModeRTZ) controls.rounding = Rounding::kTowardZero;
  }
  return context;
}

}  // namespace shrike::oracle::reference
