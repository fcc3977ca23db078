// The lists are those of "Precision and Operation of SPIR-V Instructions" in Vulkan's SPIR-V environment appendix. A
// rounding mode binds what is correctly rounded there, and the plain formulas that inherit from that.
#include "oracle/spirv/bound_modes.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "runtime/device/opcodes.h"

namespace shrike::oracle {
namespace {

BoundModes ModesThatBindExtended(GLSLstd450 number) {
  switch (number) {
    case GLSLstd450Radians:
    case GLSLstd450Degrees:
    case GLSLstd450FMix:
    case GLSLstd450Fma:
      return {.preserve_denormals = true, .flush_denormals = true, .rounding = true};
    case GLSLstd450FAbs:
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
    case GLSLstd450UnpackHalf2x16:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp:
      return {.preserve_denormals = true, .flush_denormals = true};
    case GLSLstd450FSign:
    case GLSLstd450PackHalf2x16:
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
      return {.preserve_denormals = true};
    case GLSLstd450Round:
    case GLSLstd450RoundEven:
    case GLSLstd450Trunc:
    case GLSLstd450Floor:
    case GLSLstd450Ceil:
    case GLSLstd450Fract:
    case GLSLstd450Sin:
    case GLSLstd450Cos:
    case GLSLstd450Tan:
    case GLSLstd450Asin:
    case GLSLstd450Acos:
    case GLSLstd450Atan:
    case GLSLstd450Sinh:
    case GLSLstd450Cosh:
    case GLSLstd450Tanh:
    case GLSLstd450Asinh:
    case GLSLstd450Acosh:
    case GLSLstd450Atanh:
    case GLSLstd450Atan2:
    case GLSLstd450Pow:
    case GLSLstd450Exp:
    case GLSLstd450Log:
    case GLSLstd450Exp2:
    case GLSLstd450Log2:
    case GLSLstd450Sqrt:
    case GLSLstd450InverseSqrt:
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse:
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct:
    case GLSLstd450Step:
    case GLSLstd450SmoothStep:
    case GLSLstd450Length:
    case GLSLstd450Distance:
    case GLSLstd450Cross:
    case GLSLstd450Normalize:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Refract:
      return {.flush_denormals = true};
    default:
      return {};
  }
}

}  // namespace

BoundModes ModesThatBind(spv::Op op, std::span<const uint32_t> operands) {
  using enum spv::Op;
  if (ClassOf(op) == OpClass::kDerivative)
    return {.preserve_specials = true, .preserve_denormals = true, .flush_denormals = true};
  switch (op) {
    case OpExtInst:
      return operands.size() < 2 ? BoundModes() : ModesThatBindExtended(static_cast<GLSLstd450>(operands[1]));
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
      return {.preserve_specials = true, .preserve_denormals = true, .flush_denormals = true, .rounding = true};
    case OpFNegate:
    case OpGroupNonUniformFMin:
    case OpGroupNonUniformFMax:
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
      return {.flush_denormals = true, .rounding = true};
    case OpConvertSToF:
    case OpConvertUToF:
      return {.rounding = true};
    default:
      return {};
  }
}

}  // namespace shrike::oracle
