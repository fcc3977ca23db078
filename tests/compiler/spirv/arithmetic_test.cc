// The instructions that the front end expands, run on known operands.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "compiler/ir/walk.h"
#include "tests/compiler/spirv/modules.h"

namespace shrike::testing {
namespace {

uint32_t Bits(float value) { return std::bit_cast<uint32_t>(value); }

TEST(Arithmetic, GlslExpressions) {
  // `zero` and `one` keep glslang from folding.
  const std::pair<std::string_view, uint32_t> rows[] = {
      {"B(mod(-7 * one, 4))", Bits(1)},
      {"B(sign(-3 * one)) + sign(int(zero) - 9)", Bits(-1) - 1},
      {"B(mix(2, 10, one / 4))", Bits(4)},
      {"B(step(one, 1) + 2 * step(2 * one, 1))", Bits(1)},
      {"B(smoothstep(1, 3, 2 * one))", Bits(0.5)},
      {"B(distance(vec2(4, 5), vec2(one)))", Bits(5)},
      {"B(dot(cross(vec3(one, 2, 3), vec3(4, 5, 7)), vec3(1, 10, 100)))", Bits(-251)},
      {"B(reflect(vec2(3, -2 * one), vec2(0, 1)).y)", Bits(2)},
      {"B(refract(vec2(1, 0), vec2(0, 1), 2 * one).x)", 0},
      {"B(faceforward(vec2(5, 0), vec2(one), vec2(1)).x)", Bits(-5)},
      {"B(determinant(mat4(one, 2, 3, 4, 0, 1, 5, 2, 7, 0, 1, 1, 2, 2, 0, 3)))", Bits(-54)},
      {"B(inverse(mat3(one, 2, 3, 0, 1, 4, 5, 6, 0))[0][1])", Bits(18)},
      {"B((mat2x3(one, 2, 3, 4, 5, 6) * transpose(mat2(1, 10, 100, 1000)))[1][2])", Bits(6030)},
      {"B((vec3(one, 10, 100) * outerProduct(vec3(1, 2, 3), vec2(one, 2))).y)", Bits(642)},
      {"B(ldexp(frexp(24 * one, exponent), exponent + 1))", Bits(48)},
      {"B(modf(-2.25 * one, whole) * 100 + whole)", Bits(-27)},
      {"packSnorm4x8(vec4(-2, one, 0.25, -0.25))", 0xe0207f81},
      {"packUnorm2x16(vec2(one / 4, 7))", 0xffff4000},
      {"B(unpackSnorm2x16(0x8000 + zero).x + unpackUnorm4x8(0xff00 + zero).y * 4)", Bits(3)},
      {"packHalf2x16(unpackHalf2x16(0x3c00c000 + zero).yx)", 0xc0003c00},
      {"unpackDouble2x32(packDouble2x32(uvec2(zero, 0x40000000)) * 2).y", 0x40100000},
      {"pack32(unpack8(0x01020304 + zero).wzyx)", 0x04030201},
      {"uint(pack64(unpack16(0x0001000200030004ul + zero).wzyx))", 0x00020001},
      {"uaddCarry(~zero, 3, high) + 16 * high", 18},
      {"usubBorrow(zero, 1, high) + 16 * high", 15},
      {"uint(uint8_t(zero + 3) << 7ul)", 128},
      {"uint(isnan(zero / (one - 1))) + 2 * uint(isinf(-1 / (one - 1)))", 3},
      {"uvec4(5, 6, 7, 8)[zero + 2]", 7},
  };
  std::string body = "uint zero = data[0], high; float one = zero + 1, whole; int exponent;\n";
  for (size_t i = 0; i < std::size(rows); ++i) body += fmt::format("data[{}] = {};\n", i, rows[i].first);
  const Words results = Execute(CompileMain(body, "#define B floatBitsToUint"), Words(std::size(rows)));
  for (size_t i = 0; i < std::size(rows); ++i) EXPECT_EQ(results[i], rows[i].second) << rows[i].first;
}

TEST(Arithmetic, TranscendentalsKeepTheirRelativeAccuracy) {
  struct Row {
    std::string_view expression;
    double (*exact)(double);
    double low;
    double high;
  };
  const Row rows[] = {
      {"asin(x)", std::asin, 1e-20, 1},
      {"acos(x)", std::acos, 1e-20, 1},
      {"atan(x)", std::atan, 1e-20, 1e30},
      {"sinh(x)", std::sinh, 1e-20, 8},
      {"cosh(x)", std::cosh, 1e-20, 8},
      {"tanh(x)", std::tanh, 1e-20, 1e30},
      {"asinh(x)", std::asinh, 1e-20, 1e18},
      {"atanh(x)", std::atanh, 1e-20, 0.999},
      {"tan(x)", std::tan, 1e-20, 1.5},
      {"exp(x)", std::exp, 1e-20, 8},
      {"acosh(abs(x))", [](double x) { return std::acosh(std::abs(x)); }, 1.01, 1e18},
      {"log(abs(x))", [](double x) { return std::log(std::abs(x)); }, 1e-20, 1e30},
      {"atan(x, -3.0)", [](double x) { return std::atan2(x, -3); }, 1e-20, 3e38},
      {"atan(-3.0, x)", [](double x) { return std::atan2(-3, x); }, 1e-20, 1e30},
  };
  constexpr uint32_t kSamples = 512;
  for (const Row& row : rows) {
    // Half of the operands cover the whole range, and half crowd the part where the formulas change.
    Words operands;
    for (uint32_t i = 0; i < kSamples; ++i) {
      const double low = i % 4 < 2 ? row.low : std::max(row.low, 0.05);
      const double high = i % 4 < 2 ? row.high : std::min(row.high, 4.0);
      operands.push_back(Bits((i % 2 == 0 ? low : -low) * std::pow(high / low, i / (kSamples - 1.0))));
    }
    const std::string body = fmt::format(
        "uint i = gl_LocalInvocationIndex; float x = uintBitsToFloat(data[i]); data[i] = floatBitsToUint({});",
        row.expression);
    const Words results = Execute(CompileMain(body, "", kSamples), operands);
    for (uint32_t i = 0; i < kSamples; ++i) {
      const float x = std::bit_cast<float>(operands[i]);
      ASSERT_NEAR(std::bit_cast<float>(results[i]) / row.exact(x), 1, 1e-6) << row.expression << " at " << x;
    }
  }
}

TEST(Arithmetic, SubgroupOperations) {
  const std::pair<std::string_view, Words> rows[] = {
      {"uint(subgroupElect())", {1, 0, 0, 0}},
      {"uint(subgroupAllEqual(vec2(1, i))) + 2 * uint(subgroupAllEqual(i / 4))", {2, 2, 2, 2}},
      {"gl_SubgroupEqMask.x + 16 * gl_SubgroupLtMask.x + 256 * gl_SubgroupLeMask.x", {0x101, 0x312, 0x734, 0xf78}},
      {"~gl_SubgroupGeMask.x + 16 * ~gl_SubgroupGtMask.x + gl_SubgroupGeMask.y", {0x10, 0x31, 0x73, 0xf7}},
      {"subgroupBallotBitCount(uvec4(~i))", {32, 31, 31, 30}},
      {"subgroupBallotInclusiveBitCount(uvec4(5)) + 8 * subgroupBallotExclusiveBitCount(uvec4(5))", {1, 9, 10, 18}},
      {"subgroupBallotFindLSB(uvec4(12 << i)) + 8 * subgroupBallotFindMSB(uvec4(12 << i))", {26, 35, 44, 53}},
      {"uint(subgroupInverseBallot(uvec4(6))) + 2 * uint(subgroupBallotBitExtract(uvec4(3), i))", {2, 3, 1, 0}},
      {"subgroupShuffleXor(i, 1) + 4 * subgroupQuadSwapDiagonal(i)", {13, 8, 7, 2}},
      {"subgroupClusteredRotate(i, 1, 4) + 4 * subgroupQuadBroadcast(i, 2)", {9, 10, 11, 8}},
      {"subgroupClusteredAdd(i, 2) + 8 * subgroupExclusiveMax(i)", {1, 1, 13, 21}},
  };
  for (const auto& [expression, expected] : rows) {
    const std::string body = fmt::format("uint i = gl_LocalInvocationIndex; data[i] = {};", expression);
    EXPECT_EQ(Execute(CompileMain(body, "", 4), Words(4)), expected) << expression;
  }
}

TEST(Arithmetic, AssemblyOnlyInstructions) {
  struct Row {
    std::string_view operation;
    uint32_t expected;
    std::string_view annotations = {};
  };
  constexpr std::string_view kConstants = R"(
      %bytes = OpConstant %uint 0x80ff0203
      %almost = OpConstant %uint 0x7ffffff0
      %top = OpConstant %uint 0x80000001
      %one = OpConstant %float 1
      %small = OpConstant %float 0x1.8p-24
      %least = OpConstant %float -0x1p-126
      %half = OpConstant %float 0.5
      %tenth = OpConstant %float 0.1
      %nan = OpConstant %float 0x1.8p+128)";
  const Row rows[] = {
      {"OpUDot %uint %bytes %bytes PackedVectorFormat4x8Bit", 128 * 128 + 255 * 255 + 13},
      {"OpSDot %uint %bytes %bytes PackedVectorFormat4x8Bit", 128 * 128 + 1 + 13},
      {"OpSUDot %uint %bytes %bytes PackedVectorFormat4x8Bit", 13u - 128 * 128 - 255},
      {"OpSDotAccSat %uint %bytes %bytes %almost PackedVectorFormat4x8Bit", 0x7fffffff},
      {"OpSUDotAccSat %uint %bytes %bytes %top PackedVectorFormat4x8Bit", 0x80000000},
      {"OpUDotAccSat %uint %bytes %1 %almost PackedVectorFormat4x8Bit", 0x7ffffff3},
      {"OpQuantizeToF16 %float %tenth", 0x3dccc000},
      {"OpQuantizeToF16 %float %small", 0},
      {"OpExtInst %float %glsl NClamp %nan %half %one", Bits(0.5)},
      {"OpFAdd %float %one %small", 0x3f800001},
      {"OpFAdd %float %one %small", 0x3f800000, "OpExecutionMode %main RoundingModeRTZ 32"},
      {"OpFSub %float %one %small", 0x3f7ffffe, "OpExecutionMode %main RoundingModeRTZ 32"},
      {"OpConvertUToF %float %almost", 0x4effffff, "OpDecorate %result FPRoundingMode RTZ"},
      {"OpFMul %float %least %half", 0x80400000, "OpExecutionMode %main DenormFlushToZero 16"},
      {"OpFMul %float %least %half", 0x80000000, "OpExecutionMode %main DenormFlushToZero 32"},
  };
  for (const Row& row : rows) {
    const std::string body =
        fmt::format("%result = {}\n %bits = OpBitcast %uint %result\n OpStore %slot %bits\n OpReturn", row.operation);
    const Module module{.body = body, .declarations = kConstants, .annotations = row.annotations, .lanes = 1};
    EXPECT_EQ(Execute(Assemble(module), {1}), Words{row.expected}) << row.operation << " " << row.annotations;
  }
}

TEST(Arithmetic, SpecializationReachesOperationsArraysAndTheWorkgroupSize) {
  SpirvProgram program = Compile(R"(#version 450
      layout(local_size_x_id = 0) in;
      layout(constant_id = 1) const int kCount = 2;
      layout(constant_id = 2) const bool kFlag = false;
      const ivec2 kPair = ivec2(kCount * 3, kFlag ? -kCount : 1).yx;
      layout(binding = 0) buffer Data { int data[]; };
      shared int scratch[kPair.y];
      void main() {
        scratch[7 + gl_LocalInvocationIndex] = 10 * kPair.x + int(gl_WorkGroupSize.x);
        data[gl_LocalInvocationIndex] = -scratch[7 + gl_LocalInvocationIndex];
      })",
                                 Stage::kCompute);
  program.specialization = {{0, 2}, {1, 3}, {2, 1}};
  EXPECT_EQ(Execute(program, Words(3)), (Words{28, 28, 0}));
}

TEST(Arithmetic, DecorationGroupsSetFlags) {
  const ir::Shader shader = TranslateValid(Assemble({.body = R"(
      %x = OpConvertUToF %float %lane
      %product = OpFMul %float %x %x
      %sum = OpFAdd %float %product %x
      OpReturn)",
                                                     .annotations = R"(
      OpDecorate %group NoContraction
      OpDecorate %group RelaxedPrecision
      %group = OpDecorationGroup
      OpGroupDecorate %group %product)"}));
  for (const ir::InstrId instr : AllInstrs(shader)) {
    EXPECT_EQ(shader[instr].attrs.exact, shader[instr].op == ir::Op::kFmul);
    EXPECT_EQ(shader[instr].attrs.relaxed, shader[instr].op == ir::Op::kFmul);
  }
}

}  // namespace
}  // namespace shrike::testing
