// What GLSL cannot say, and modules that mean no good.
#include <gtest/gtest.h>

#include <algorithm>

#include "oracle/inputs/make_case.h"
#include "oracle/inputs/reflect.h"
#include "runtime/base/random.h"
#include "runtime/source/spirv.h"
#include "tests/oracle/reference/harness.h"

namespace shrike::oracle {
namespace {

// Four invocations, each of which stores %r, which the body defines, through %out.
constexpr std::string_view kModule = R"(
    OpCapability Shader
    OpCapability VariablePointers
    OpCapability DotProduct
    OpCapability DotProductInput4x8BitPacked
    OpCapability RoundingModeRTZ
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %index %buffer
    OpExecutionMode %main LocalSize 4 1 1
    {}
    OpDecorate %index BuiltIn LocalInvocationIndex
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %words ArrayStride 4
    OpDecorate %word_pointer ArrayStride 4
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %signature = OpTypeFunction %void
    %words = OpTypeRuntimeArray %uint
    %block = OpTypeStruct %words
    %block_pointer = OpTypePointer StorageBuffer %block
    %word_pointer = OpTypePointer StorageBuffer %uint
    %input_pointer = OpTypePointer Input %uint
    %buffer = OpVariable %block_pointer StorageBuffer
    %index = OpVariable %input_pointer Input
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %two = OpConstant %uint 2
    %bytes = OpConstant %uint 0x01ff0203
    %nearly_all = OpConstant %uint 0xfffffffd
    %null = OpConstantNull %word_pointer
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %i = OpLoad %uint %index
    %out = OpAccessChain %word_pointer %buffer %zero %i
    %low = OpULessThan %bool %i %two
    {}
    OpStore %out %r
    OpReturn
    OpFunctionEnd)";

struct Snippet {
  std::string_view body;
  std::string_view expected;
  std::string_view cause;
  std::string_view annotations;
};

constexpr Snippet kSnippets[] = {
    // Phis that swap, with the merge block before the loop's body.
    {.body = R"(OpBranch %head
        %head = OpLabel
        %r = OpPhi %uint %one %entry %other %next
        %other = OpPhi %uint %two %entry %r %next
        %k = OpPhi %uint %zero %entry %k1 %next
        %more = OpULessThan %bool %k %i
        OpLoopMerge %merge %next None
        OpBranchConditional %more %next %merge
        %merge = OpLabel
        OpBranch %last
        %next = OpLabel
        %k1 = OpIAdd %uint %k %one
        OpBranch %head
        %last = OpLabel)",
     .expected = "1 2 1 2"},
    {.body = R"(%far = OpPtrAccessChain %word_pointer %out %two
        %chosen = OpSelect %word_pointer %low %far %out
        %r = OpPtrDiff %uint %chosen %out)",
     .expected = "2 2 0 0"},
    {.body = R"(%chosen = OpSelect %word_pointer %low %null %out
        %same = OpPtrEqual %bool %chosen %out
        %r = OpSelect %uint %same %two %one)",
     .expected = "1 1 2 2"},
    {.body = R"(%chosen = OpSelect %word_pointer %low %null %out
        %r = OpLoad %uint %chosen)",
     .expected = "? ? 0 0",
     .cause = "out of bounds"},
    {.body = "%r = OpSDot %uint %bytes %bytes PackedVectorFormat4x8Bit", .expected = "15"},
    {.body = "%r = OpUDotAccSat %uint %i %one %nearly_all PackedVectorFormat4x8Bit",
     .expected = "4294967293 4294967294 4294967295 4294967295"},
    {.body = "%f = OpConvertUToF %float %nearly_all\n%r = OpBitcast %uint %f", .expected = "1333788672"},
    {.body = "%f = OpConvertUToF %float %nearly_all\n%r = OpBitcast %uint %f",
     .expected = "1333788671",
     .annotations = "OpExecutionMode %main RoundingModeRTZ 32"},
    {.body = "%r = OpIAdd %uint %i %nearly_all", .expected = "4294967293", .annotations = "OpDecorate %r NoSignedWrap"},
    {.body = "%r = OpIAdd %uint %i %nearly_all",
     .expected = "?",
     .cause = "forbidden overflow",
     .annotations = "OpDecorate %r NoUnsignedWrap"},
    {.body = R"(%r = OpCopyObject %uint %i
        OpSelectionMerge %merge None
        OpBranchConditional %low %merge %never
        %never = OpLabel
        OpUnreachable
        %merge = OpLabel)",
     .expected = "? ? ? ?",
     .cause = "unreachable code"},
};

SpirvProgram ProgramOf(const Snippet& snippet) {
  return FromAssembly(fmt::format(kModule, snippet.annotations, snippet.body));
}

TEST(Assembly, GivesTheRightWords) {
  for (const Snippet& snippet : kSnippets) {
    Case launch;
    AddBuffer(launch, 32);
    const Ran ran = RunCase(ProgramOf(snippet), launch);
    EXPECT_EQ(ran.Words(0, std::ranges::count(snippet.expected, ' ') + 1), snippet.expected) << snippet.body;
    EXPECT_EQ(ran.run.envelope.cause(), snippet.cause) << snippet.body;
  }
}

// Undefined values must not reach a word that the envelope holds, whatever the module does.
TEST(Mutants, StayInsideTheirOwnEnvelopeWithOtherGarbage) {
  Random random(1);
  int runs = 0;
  for (const Snippet& snippet : kSnippets) {
    const SpirvProgram original = ProgramOf(snippet);
    for (int attempt = 0; attempt < 300; ++attempt) {
      SpirvProgram mutant = original;
      mutant.words[mutant.words.size() - 1 - random.Below(120)] = random.Below(mutant.words[3]);
      if (!ValidateSpirv(mutant.words)) continue;
      const Result<ReferenceProgram> program = ReferenceProgram::Load(mutant);
      const Result<Interface> interface = Reflect(mutant);
      if (!program || !interface) continue;
      const Case launch = MakeCase(*interface, attempt, InputStyle::kMixed).value();
      const FirstRun first = program->Run(launch, {.fuel = 100});
      const FirstRun second = program->RunNominally(launch, {.fuel = 100, .garbage_seed = 5});
      EXPECT_FALSE(first.envelope.Check(launch, second.nominal)) << DisassembleSpirv(mutant.words);
      ++runs;
    }
  }
  EXPECT_GT(runs, 100);
}

}  // namespace
}  // namespace shrike::oracle
