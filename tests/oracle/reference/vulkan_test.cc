// What another compiler, or a device, is held to where that differs from our compiler. tests/pairs has the rest.
#include <gtest/gtest.h>

#include "oracle/inputs/make_case.h"
#include "oracle/inputs/reflect.h"
#include "tests/oracle/reference/harness.h"

namespace shrike::oracle {
namespace {

constexpr Precision kVulkan = Precision::kVulkan;

TEST(Vulkan, DivisionByZeroIsUndefinedBehaviourOnlyForOthers) {
  ExpectAll({
      {.body = "o[i] = 6 / i; p[i] = 1;", .expected = "? 6 3 2 | 1 1 1 1"},
      {.body = "o[i] = 6 / i; p[i] = 1;", .expected = "? ? | ? ?", .cause = "division by zero", .precision = kVulkan},
      {.body = "o[i] = int(0x80000000u + i) % (int(p[0]) - 1);",
       .expected = "?",
       .cause = "division overflow",
       .precision = kVulkan},
      {.body = "o[i] = 6 / (maybe ? 0u : 1u);", .expected = "?", .cause = "undecided division", .precision = kVulkan},
      {.body = "o[i] = 6 / (i + 1);", .expected = "6 3 2 1", .precision = kVulkan},
  });
}

TEST(Vulkan, OurWriterMustNotDivideByZeroEither) {
  const ComputeTest test = {.body = "p[i] = 1; uint unused = 6 / i;"};
  const Ran ran = RunCompute(test);
  EXPECT_EQ(ran.run.envelope.cause(), "");
  EXPECT_EQ(RunCase(ComputeProgram(test), ran.launch, {.traps_division = true}).run.envelope.cause(),
            "division by zero");
}

TEST(Vulkan, AVariablePointerToSeveralBuffersNeedsNonUniform) {
  const auto cause = [](std::string_view decoration, std::string_view chooser) {
    const SpirvProgram program = FromAssembly(fmt::format(R"(
        OpCapability Shader
        OpCapability ShaderNonUniform
        OpCapability VariablePointers
        OpExtension "SPV_EXT_descriptor_indexing"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index %a %b
        OpExecutionMode %main LocalSize 2 1 1
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpDecorate %a DescriptorSet 0
        OpDecorate %a Binding 0
        OpDecorate %b DescriptorSet 0
        OpDecorate %b Binding 1
        {}
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %block = OpTypeStruct %uint
        %to_block = OpTypePointer StorageBuffer %block
        %to_word = OpTypePointer StorageBuffer %uint
        %to_input = OpTypePointer Input %uint
        %a = OpVariable %to_block StorageBuffer
        %b = OpVariable %to_block StorageBuffer
        %index = OpVariable %to_input Input
        %fn = OpTypeFunction %void
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %lane = OpLoad %uint %index
        %first = OpIEqual %bool {} %zero
        %in_a = OpAccessChain %to_word %a %zero
        %in_b = OpAccessChain %to_word %b %zero
        %chosen = OpSelect %to_word %first %in_a %in_b
        %word = OpLoad %uint %chosen
        OpReturn
        OpFunctionEnd)",
                                                          decoration, chooser));
    Case launch;
    AddBuffer(launch, 4);
    AddBuffer(launch, 4);
    return std::string(RunCase(program, launch, {.precision = kVulkan}).run.envelope.cause());
  };
  EXPECT_EQ(cause("", "%lane"), "undecided descriptor");
  EXPECT_EQ(cause("OpDecorate %chosen NonUniform", "%lane"), "");
  EXPECT_EQ(cause("", "%zero"), "");
}

TEST(Vulkan, ACopyMayNotOverlapInPart) {
  // It copies two words with a gap between them, from the start of a buffer to `offset` in a second view of it.
  const auto cause = [](uint32_t offset, Precision precision) {
    const SpirvProgram program = FromAssembly(fmt::format(R"(
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %low %high
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Pair ArrayStride 8
        OpDecorate %Low Block
        OpDecorate %High Block
        OpMemberDecorate %Low 0 Offset 0
        OpMemberDecorate %High 0 Offset {}
        OpDecorate %view Aliased
        OpDecorate %view DescriptorSet 0
        OpDecorate %view Binding 0
        %view = OpDecorationGroup
        OpGroupDecorate %view %low %high
        %void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %two = OpConstant %uint 2
        %Pair = OpTypeArray %uint %two
        %Low = OpTypeStruct %Pair
        %High = OpTypeStruct %Pair
        %to_low = OpTypePointer StorageBuffer %Low
        %to_high = OpTypePointer StorageBuffer %High
        %to_pair = OpTypePointer StorageBuffer %Pair
        %low = OpVariable %to_low StorageBuffer
        %high = OpVariable %to_high StorageBuffer
        %fn = OpTypeFunction %void
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %source = OpAccessChain %to_pair %low %zero
        %target = OpAccessChain %to_pair %high %zero
        OpCopyMemory %target %source
        OpReturn
        OpFunctionEnd)",
                                                          offset));
    Case launch;
    AddBuffer(launch, 32);
    return std::string(RunCase(program, launch, {.precision = precision}).run.envelope.cause());
  };
  EXPECT_EQ(cause(8, kVulkan), "overlapping copy");
  EXPECT_EQ(cause(8, Precision::kOurs), "");
  for (const uint32_t offset : {0, 4, 12}) EXPECT_EQ(cause(offset, kVulkan), "") << offset;
}

TEST(Vulkan, OneVariableForTwoParametersIsADoubt) {
  const SpirvProgram program = FromAssembly(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
      %void = OpTypeVoid
      %uint = OpTypeInt 32 0
      %pointer = OpTypePointer Function %uint
      %fn = OpTypeFunction %void
      %copy_fn = OpTypeFunction %void %pointer %pointer
      %copy = OpFunction %void None %copy_fn
      %to = OpFunctionParameter %pointer
      %from = OpFunctionParameter %pointer
      %body = OpLabel
      OpCopyMemory %to %from
      OpReturn
      OpFunctionEnd
      %main = OpFunction %void None %fn
      %entry = OpLabel
      %both = OpVariable %pointer Function
      %call = OpFunctionCall %void %copy %both %both
      OpReturn
      OpFunctionEnd)");
  EXPECT_EQ(RunCase(program, {}, {.precision = kVulkan}).run.envelope.cause(), "undecided aliasing");
  EXPECT_EQ(RunCase(program, {}).run.envelope.cause(), "");
}

TEST(Devices, NeedNotPackSubgroups) {
  constexpr std::string_view kBody = "o[i] = i == 0 ? gl_SubgroupInvocationID : i; p[i] = subgroupAdd(1);";
  constexpr std::string_view kExchange = "s[i] = i; subgroupBarrier(); o[i] = s[i ^ 1];";
  constexpr DeviceTraits kLoose = {.packs_subgroups = false};
  ExpectAll({
      {.body = kBody, .expected = "0 1 | 4 4", .precision = kVulkan},
      {.body = kBody, .expected = "? 1 | ? ?", .precision = kVulkan, .device = kLoose},
      {.body = kBody, .expected = "0 1 | 4 4", .device = kLoose},
      {.body = kExchange, .expected = "1 0", .declarations = "shared uint s[4];", .precision = kVulkan},
      {.body = kExchange,
       .expected = "? ?",
       .cause = "race",
       .declarations = "shared uint s[4];",
       .precision = kVulkan,
       .device = kLoose},
  });
}

TEST(Devices, NeedReconvergeOnlyWhereVulkanSaysSo) {
  constexpr std::string_view kAfterBranch =
      "o[i] = subgroupAdd(1); if (i % 2 == 0) p[4 + i] = 1; p[i] = subgroupAdd(1);";
  constexpr std::string_view kAfterContinue =
      "for (uint k = 0; k < 2; ++k) { o[i] = subgroupAdd(1); if (i % 2 == 0) continue; p[4 + i] = 1; } "
      "p[i] = subgroupAdd(1);";
  constexpr std::string_view kAfterBarrier = "if (i % 2 == 0) p[i] = 1; barrier(); o[i] = subgroupAdd(1);";
  constexpr DeviceTraits kLoose = {.reconverges = false};
  ExpectAll({
      {.body = kAfterBranch, .expected = "4 | 4", .precision = kVulkan, .device = kLoose},
      {.body = kAfterBranch, .expected = "2 | 2", .subgroup_size = 2, .precision = kVulkan},
      {.body = kAfterBranch, .expected = "2 | ?", .subgroup_size = 2, .precision = kVulkan, .device = kLoose},
      {.body = kAfterContinue, .expected = "4 | 4", .precision = kVulkan},
      {.body = kAfterContinue, .expected = "? | 4", .precision = kVulkan, .device = kLoose},
      {.body = kAfterBarrier, .expected = "2", .subgroup_size = 2, .precision = kVulkan, .device = kLoose},
  });
}

TEST(Devices, MayShadeAVertexTwice) {
  const auto words = [](std::string_view body, bool once) {
    Case launch = {.invocations = 2};
    AddBuffer(launch, 8);
    const std::string text = fmt::format("layout(binding = 0) buffer O {{ uint o[]; }}; void main() {{ {} }}", body);
    const RunOptions options = {.precision = kVulkan, .device = {.shades_vertices_once = once}};
    return RunCase(FromGlsl(Stage::kVertex, text), launch, options).Words(0, 2);
  };
  constexpr std::string_view kAtomics = "atomicAdd(o[0], 3); atomicMax(o[1], 3);";
  EXPECT_EQ(words(kAtomics, true), "6 3");
  EXPECT_EQ(words(kAtomics, false), "? 3");
  EXPECT_EQ(words("o[0] = 5; o[1] += 1;", false), "5 ?");
}

TEST(Devices, MayDrawAllQuadsAsOnePrimitive) {
  const SpirvProgram program = FromGlsl(Stage::kFragment, R"(
      layout(location = 0) out float slope;
      void main() { if (gl_FrontFacing) slope = dFdx(gl_FragCoord.x); })");
  const Case launch = MakeCase(Reflect(program).value(), 0, InputStyle::kMixed).value();
  const auto cause = [&](DeviceTraits device) {
    return RunCase(program, launch, {.precision = kVulkan, .device = device}).run.envelope.cause();
  };
  EXPECT_EQ(cause({}), "");
  EXPECT_EQ(cause({.separates_primitives = false}), "divergent derivative");
}

TEST(Devices, MayNeedOneImageInAQuadForAnImplicitLod) {
  const auto compares = [](std::string_view sample, bool mixes) {
    const SpirvProgram program = FromGlsl(Stage::kFragment, fmt::format(R"(
        #extension GL_EXT_nonuniform_qualifier : enable
        layout(binding = 0) uniform sampler2D images[2];
        layout(location = 0) out vec4 colour;
        void main() {{ ivec2 pixel = ivec2(gl_FragCoord); vec2 at = vec2(0.3); colour = {}; }})",
                                                                        sample));
    const Case launch = MakeCase(Reflect(program).value(), 0, InputStyle::kMixed).value();
    const RunOptions options = {.precision = kVulkan, .device = {.mixes_images_in_quads = mixes}};
    return RunCase(program, launch, options).run.envelope.compared() > 0;
  };
  EXPECT_TRUE(compares("texture(images[nonuniformEXT(pixel.x % 2)], at)", true));
  EXPECT_FALSE(compares("texture(images[nonuniformEXT(pixel.x % 2)], at)", false));
  EXPECT_TRUE(compares("texture(images[nonuniformEXT(pixel.x / 2 % 2)], at)", false));
  EXPECT_TRUE(compares("textureLod(images[nonuniformEXT(pixel.x % 2)], at, 0)", false));
}

TEST(Atomics, MustBeAlignedInTheirMemory) {
  const SpirvProgram program = FromGlsl(Stage::kCompute, R"(
      #extension GL_EXT_shader_explicit_arithmetic_types_int64 : enable
      #extension GL_EXT_shader_atomic_int64 : enable
      layout(binding = 0) buffer Counter { uint64_t count; };
      void main() { atomicAdd(count, 1ul); })");
  const auto cause = [&](uint32_t offset) {
    Case launch = {.workgroups = {1, 1, 1}};
    Descriptor& buffer = AddBuffer(launch, 16);
    buffer.offset = offset;
    buffer.size = 8;
    return std::string(RunCase(program, launch, {}).run.envelope.cause());
  };
  EXPECT_EQ(cause(8), "");
  EXPECT_EQ(cause(4), "misaligned atomic");
}

TEST(Infinities, LetASoftmaxBeCompared) {
  ComputeTest softmax = {.body = R"(
      float peak = uintBitsToFloat(0xff800000u);
      float score = i < 2 ? float(i) : peak;
      peak = subgroupMax(max(peak, score * 0.5));
      float weight = exp(score * 0.5 - peak);
      weights[i] = weight / subgroupAdd(weight);)",
                         .declarations = "layout(binding = 1) buffer W { float weights[]; };"};
  EXPECT_EQ(RunCompute(softmax).run.envelope.compared(), 4);
  softmax.precision = kVulkan;
  EXPECT_EQ(RunCompute(softmax).run.envelope.compared(), 0);
  EXPECT_TRUE(RunCompute(softmax).run.needs_infinities);
  softmax.keeps_infinities = true;
  EXPECT_EQ(RunCompute(softmax).run.envelope.compared(), 4);
  EXPECT_FALSE(RunCompute({.body = "uint unset; o[i] = unset;", .precision = kVulkan}).run.needs_infinities);
}

struct Verdicts {
  bool undefined = false;
  bool mismatch = false;

  bool operator==(const Verdicts&) const = default;
};

// What CheckDefined says without any garbage, and what FindMismatch says.
Verdicts JudgeChange(std::string_view before, std::string_view after) {
  const Ran first = RunCompute({.body = before, .precision = kVulkan});
  EXPECT_GT(first.run.envelope.compared(), 0) << before;
  const ReferenceProgram later = ReferenceProgram::Load(ComputeProgram({.body = after})).value();
  const RunOptions options = {.garbage_seed = 1, .precision = kVulkan};
  return {first.run.envelope.CheckDefined(first.launch, later.Run(first.launch, {.precision = kVulkan}).envelope)
              .has_value(),
          later.FindMismatch(first.launch, first.run.envelope, later.Run(first.launch, options), options).has_value()};
}

TEST(LaterRuns, ShowWordsThatBecameUndefined) {
  EXPECT_EQ(JudgeChange("o[i] = i;", "uint u; o[i] = u + i;"), (Verdicts{true, true}));
  EXPECT_EQ(JudgeChange("o[i] = 0;", "uint u; o[i] = 0; p[i] = u;"), (Verdicts{true, true}));
  EXPECT_EQ(JudgeChange("o[i] = 0;", "o[i] = subgroupShuffle(0u, 9);"), (Verdicts{true, true}));
  EXPECT_EQ(JudgeChange("o[0] = 0;", "uint u; if (i == 0) o[0] = u >> 30 == 3 ? 1u : 0u;"), (Verdicts{false, true}));
}

TEST(LaterRuns, MayHoldUndefinedValuesThatDoNotMatter) {
  for (const std::string_view after : {
           "uint u; o[i] = i + u * 0 + (u & 0);",
           "uint u; o[i] = i + u - u;",
           "uint u; o[i] = i < 9 ? i : u;",
           "uint u; o[i] = (u << 16 | i) & 0xffff;",
           "uvec2 v; v.x = i; o[i] = (v + v).x / 2;",
           "o[i] = maybe ? i : i + p[0];",
           "o[i] = uint(sin(100.0 * float(i)) * 0.0) + i;",
       }) {
    EXPECT_EQ(JudgeChange("o[i] = i;", after), Verdicts()) << after;
  }
}

TEST(Mismatches, ShowA64BitValueWhole) {
  const Ran ran = RunCompute(
      {.body = "longs[0] = 0x500000007ul;", .declarations = "layout(binding = 1) buffer L { uint64_t longs[]; };"});
  Contents later = ran.run.nominal;
  later[1][4] = 6;
  EXPECT_EQ(ran.run.envelope.Check(ran.launch, later).value_or(Mismatch()).Describe(),
            "set 0 binding 1 offset 0: expected 0x500000007 (21474836487), got 0x600000007 (25769803783)");
}

}  // namespace
}  // namespace shrike::oracle
