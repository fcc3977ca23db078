// `shrike diff`, as a command. tests/pairs has the rules that it judges by.
#include <gmock/gmock.h>

#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class DiffTest : public CliTest {
 protected:
  DiffTest() {
    Put("a.comp", Summing("sum += words[i] * 3u;"));
    Put("same.comp", Summing("sum += words[i] + (words[i] << 1);"));
    Put("wrong.comp", Summing("sum += words[i] / 3u;"));
  }

  static std::string Summing(std::string_view statement) {
    return fmt::format(R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In {{ uint words[4]; }};
layout(binding = 1) buffer Out {{ uint sums[]; }};
void main() {{
  uint sum = 1u;
  for (int i = 0; i < 4; ++i) {{ {} }}
  if (gl_WorkGroupID == uvec3(0)) sums[gl_LocalInvocationIndex] = sum ^ 5u;
}})",
                       statement);
  }
};

TEST_F(DiffTest, ExitsWith0OnlyOnAPass) {
  Put("idle.comp", "#version 450\nvoid main() {}");
  Put("broken.comp", "junk");
  for (const auto& [arguments, status] :
       std::initializer_list<std::pair<const char*, int>>{{"a.comp same.comp", 0},
                                                          {"a.comp wrong.comp", 1},
                                                          {"idle.comp idle.comp", 2},
                                                          {"--strict idle.comp idle.comp", 1},
                                                          {"a.comp broken.comp", 2},
                                                          {"a.comp", 2},
                                                          {"a.comp .", 2}})
    EXPECT_EQ(Shrike(fmt::format("diff {}", arguments)).status, status) << arguments;
  EXPECT_THAT(Shrike("diff a.comp broken.comp").out, HasSubstr("invalid: broken.comp: "));
}

TEST_F(DiffTest, AFindingShowsWhereTheRunsPartAndReplaysWithoutItsFiles) {
  const auto explains =
      AllOf(HasSubstr("# words that differ\n  set 0 binding 1"), ContainsRegex("before: [^\n]*OpIMul[^\n]*gives"),
            ContainsRegex("after:  [^\n]*OpUDiv[^\n]*gives"));
  EXPECT_THAT(Shrike("diff a.comp wrong.comp").out, explains);
  const std::string reproducer = Shrike("diff --json a.comp wrong.comp").Lines().at(0)["reproducer"];
  EXPECT_EQ(std::ranges::count(Get(reproducer), '\n'), 2);
  for (const char* file : {"a.comp", "wrong.comp"}) std::filesystem::remove(folder_ / file);
  const Call replay = Shrike("repro " + reproducer);
  EXPECT_EQ(replay.status, 1);
  EXPECT_THAT(replay.out, explains);
}

TEST_F(DiffTest, NamesSourceLines) {
  for (const auto& [name, op] : {std::pair("a", "OpIAdd"), std::pair("b", "OpISub")}) {
    Put(fmt::format("{}.spvasm", name), fmt::format(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %in %out
%file = OpString "{0}.hlsl"
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%input = OpTypePointer Input %uint
%output = OpTypePointer Output %uint
%in = OpVariable %input Input
%out = OpVariable %output Output
%main = OpFunction %void None %signature
%entry = OpLabel
%x = OpLoad %uint %in
OpLine %file 7 0
%y = {1} %uint %x %two
OpLine %file 8 0
%z = OpNot %uint %y
OpStore %out %z
OpReturn
OpFunctionEnd)",
                                                    name, op));
  }
  EXPECT_THAT(Shrike("diff a.spvasm b.spvasm").out,
              AllOf(ContainsRegex("before: a.hlsl:7: [^\n]*OpIAdd"), ContainsRegex("after:  b.hlsl:7: [^\n]*OpISub")));
}

TEST_F(DiffTest, AFindingThatNeedsParticularGarbageIsExplainedWithIt) {
  for (const auto& [name, start] : {std::pair("set.comp", " = 1u"), std::pair("unset.comp", "")}) {
    Put(name, fmt::format(R"(#version 450
layout(binding = 0) buffer Data {{ uint word; }};
void main() {{
  uint enabled{};
  word = enabled != 0u ? 5u : 6u;
}})",
                          start));
  }
  EXPECT_THAT(Shrike("diff set.comp unset.comp").out,
              AllOf(HasSubstr("expected 0x5 (5), got 0x6 (6)"), ContainsRegex("after:  [^\n]*gives 0x0")));
}

TEST_F(DiffTest, FoldersAreMatchedByNameAndKindsMayDiffer) {
  for (const char* name : {"old/kept.comp", "old/deep/broken.comp", "old/gone.comp"}) Put(name, Get("a.comp"));
  Put("new/kept.comp", Get("same.comp"));
  Put("new/deep/broken.comp", Get("wrong.comp"));
  EXPECT_THAT(Shrike("diff old new/").out,
              AllOf(HasSubstr("old/deep/broken.comp: finding"), HasSubstr("old/gone.comp: invalid: new/gone.comp"),
                    HasSubstr("old/kept.comp: pass")));
  ASSERT_EQ(Shrike("compile same.comp -o same.sir").status, 0);
  ASSERT_EQ(Shrike("compile wrong.comp -o wrong.sir").status, 0);
  EXPECT_EQ(Shrike("diff a.comp same.sir").status, 0);
  EXPECT_EQ(Shrike("diff same.sir wrong.sir").status, 1);
}

TEST_F(DiffTest, SaysWhenInfinitiesWouldLetItCompare) {
  for (const auto& [name, function] : {std::pair("max.comp", "max"), std::pair("min.comp", "min")}) {
    Put(name, fmt::format(R"(#version 450
layout(binding = 0) readonly buffer In {{ float values[4]; }};
layout(binding = 1) buffer Out {{ float largest; }};
void main() {{
  float m = uintBitsToFloat(0xff800000u);
  for (int i = 0; i < 4; ++i) m = {}(m, values[i]);
  if (gl_GlobalInvocationID == uvec3(0)) largest = m;
}})",
                          function));
  }
  EXPECT_THAT(Shrike("diff max.comp min.comp").out, AllOf(HasSubstr("inconclusive"), HasSubstr("--infinities")));
  EXPECT_EQ(Shrike("diff --infinities max.comp max.comp").status, 0);
  EXPECT_EQ(
      Shrike("repro " + Shrike("diff --json --infinities max.comp min.comp").Lines().at(0).value("reproducer", ""))
          .status,
      1);
}

}  // namespace
}  // namespace shrike
