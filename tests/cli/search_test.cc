// The search for inputs, the count of checked blocks, and the options that steer.
#include <regex>
#include <sstream>

#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

using ::testing::HasSubstr;

// Its sizes, strides and constants must agree before it writes anything that shows a fault.
constexpr std::string_view kKernel = R"(#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint TAPS = 1;
layout(binding = 0) readonly buffer Source { uint halves[]; };
layout(binding = 1) readonly buffer Slots { uint slots[]; };
layout(binding = 2) writeonly buffer Target { float target[]; };
layout(push_constant) uniform Args { uint bytes, pitch, mode; ivec2 origin; float gain; } args;
void main() {
  uint column = gl_GlobalInvocationID.x;
  if (column >= args.bytes / 64) return;
  float held[TAPS];
  for (uint tap = 0; tap < TAPS; tap++) held[tap] = unpackHalf2x16(halves[column * TAPS + tap]).y;
  float sum = 0.0;
  for (uint tap = 0; tap < TAPS; tap++) sum += held[tap];
  if (args.mode == 4711) sum *= args.gain;
  if (args.origin.x < -100) sum -= 3.0;
  target[gl_WorkGroupID.y * args.pitch + slots[column]] = sum;
}
)";

std::string Replaced(std::string_view text, std::string_view from, std::string_view to) {
  return std::string(text).replace(text.find(from), from.size(), to);
}

std::string Compute(std::string_view body) {
  return fmt::format(
      "#version 450\nlayout(local_size_x = 4) in;\nlayout(binding = 0) buffer Data {{ uint words[]; }};\n{}\n", body);
}

class SearchTest : public CliTest {
 protected:
  SearchTest() { Put("kernel.comp", kKernel); }

  nlohmann::json Json(std::string_view arguments) const {
    return Shrike(fmt::format("--json {}", arguments)).Lines().at(0);
  }
};

TEST_F(SearchTest, ChecksEveryBlockOfAKernelAndRepeatsItself) {
  const nlohmann::json first = Json("check kernel.comp");
  EXPECT_EQ(first["verdict"], "pass");
  EXPECT_EQ(first["blocks"], 17);
  EXPECT_EQ(first["blocks_checked"], 17);
  EXPECT_EQ(Json("check kernel.comp"), first);
}

TEST_F(SearchTest, FindsFaultsThatNeedAgreeingInputs) {
  for (const auto& [from, to] :
       {std::pair("sum += held", "sum = held"), std::pair("column * TAPS", "column"),
        std::pair("sum *= args", "sum += args"), std::pair("-100", "-101"),
        std::pair("gl_WorkGroupID.y * args.pitch", "gl_WorkGroupID.y * (args.pitch + 1)"), std::pair("/ 64", "/ 65")}) {
    Put("wrong.comp", Replaced(kKernel, from, to));
    const nlohmann::json found = Json("diff kernel.comp wrong.comp");
    ASSERT_EQ(found["verdict"], "finding") << to;
    EXPECT_EQ(Json("repro " + found["reproducer"].get<std::string>())["signature"], found["signature"]) << to;
  }
  Put("right.comp", Replaced(kKernel, "args.bytes / 64", "args.bytes >> 6"));
  EXPECT_EQ(Json("diff kernel.comp right.comp")["verdict"], "pass");
}

TEST_F(SearchTest, FollowsTheComparisonsOfTheSecondModule) {
  Put("wrong.comp", Replaced(kKernel, "  target[", "  if (args.mode == 987654) sum = 0.0;\n  target["));
  EXPECT_EQ(Json("diff kernel.comp wrong.comp")["verdict"], "finding");
}

TEST_F(SearchTest, APartialCheckFailsOnlyDiffAndStrict) {
  Put("dead.comp",
      Compute("void main() { uint i = gl_LocalInvocationIndex; if (i > 9) words[i] = 0; words[i] += 7u; }"));
  const nlohmann::json report = Json("check dead.comp");
  EXPECT_EQ(report["verdict"], "partial");
  EXPECT_EQ(report["blocks"], 3);
  EXPECT_EQ(report["blocks_checked"], 2);
  EXPECT_EQ(Shrike("check dead.comp").status, 0);
  EXPECT_EQ(Shrike("check --strict dead.comp").status, 1);
  EXPECT_EQ(Shrike("diff dead.comp dead.comp").status, 2);
  EXPECT_THAT(Shrike("check -v dead.comp").out, HasSubstr("not checked: dead.comp:4: "));

  ASSERT_EQ(Shrike("compile --passes none --emit ir -o dead.sir dead.comp").status, 0);
  EXPECT_EQ(Json("check dead.sir")["verdict"], "partial");
  Put("live.comp", Compute("void main() { words[gl_LocalInvocationIndex] += 7u; }"));
  const nlohmann::json second = Json("diff live.comp dead.comp");
  EXPECT_EQ(second["verdict"], "partial");
  EXPECT_EQ(second["blocks_checked"], second["blocks"]);
  EXPECT_EQ(second["second_blocks_checked"], 2);
}

TEST_F(SearchTest, NamesTheLineOfARace) {
  Put("race.spvasm", R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 4 1 1
%file = OpString "race.comp"
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %Data BufferBlock
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%Data = OpTypeStruct %uint
%to_data = OpTypePointer Uniform %Data
%to_word = OpTypePointer Uniform %uint
%to_input = OpTypePointer Input %uint
%data = OpVariable %to_data Uniform
%index = OpVariable %to_input Input
%main = OpFunction %void None %signature
%entry = OpLabel
%value = OpLoad %uint %index
%word = OpAccessChain %to_word %data %zero
OpLine %file 12 0
OpStore %word %value
OpReturn
OpFunctionEnd
)");
  const nlohmann::json report = Json("check race.spvasm");
  EXPECT_EQ(report["verdict"], "inconclusive");
  EXPECT_THAT(report["message"],
              ::testing::ContainsRegex(R"(race at OpStore at word [0-9]+ \(race.comp:12\).*--dispatch)"));
}

TEST_F(SearchTest, PinnedInputsHold) {
  Put("wrong.comp", Replaced(kKernel, "sum += held", "sum = held"));
  EXPECT_EQ(Json("diff --spec TAPS=1 kernel.comp wrong.comp")["verdict"], "pass");
  EXPECT_EQ(Json("diff --spec 1=2 kernel.comp wrong.comp")["verdict"], "finding");
  EXPECT_EQ(Json("check --push mode=0 --push origin=5,-5 kernel.comp")["blocks_checked"], 15);
  Put("grid.comp", Compute("void main() { words[gl_GlobalInvocationID.x] += 7u; }"));
  EXPECT_EQ(Json("check --cases 5 --dispatch 3,1,1 grid.comp")["compared"], 5 * 3 * 4);

  Put("first.comp", Compute("void main() { if (words[0] == 0x64636261) words[1 + gl_LocalInvocationIndex] = 7; }"));
  Put("abcd.bin", "abcd0123456789abcdef");
  Put("other.bin", "wxyz0123456789abcdef");
  EXPECT_EQ(Json("check --buffer 0:0=abcd.bin first.comp")["verdict"], "pass");
  EXPECT_EQ(Json("check --buffer 0:0=other.bin first.comp")["verdict"], "inconclusive");
}

TEST_F(SearchTest, WrongPinsSayWhatIsWrong) {
  for (const auto& [option, message] :
       {std::pair("--push size=1", "the shader has bytes, pitch, mode, origin, gain"),
        std::pair("--push origin=1", "it takes 2 values, not 1"),
        std::pair("--push mode=-1", "is not an unsigned integer of 32 bits"), std::pair("--spec 7=1", "1 (TAPS)"),
        std::pair("--spec 7", "is not ID=VALUE"), std::pair("--dispatch 0,1", "is not X,Y,Z"),
        std::pair("--buffer 0:9=add.comp", "uses no buffer there"),
        std::pair("--buffer 0:0=missing.bin", "missing.bin")}) {
    const Call call = Shrike(fmt::format("check {} kernel.comp", option));
    EXPECT_EQ(call.status, 2) << option;
    EXPECT_THAT(call.out + call.err, HasSubstr(message));
  }
}

TEST_F(SearchTest, SpecializesAnArrayWhoseDefaultLengthIsZero) {
  Put("empty.comp",
      Compute("layout(constant_id = 0) const uint N = 4;\nshared uint line[N];\n"
              "void main() { uint i = gl_LocalInvocationIndex; if (i < N) { line[i] = i; words[i] = line[i] + N; } }"));
  ASSERT_EQ(Shrike("check --spec N=4 --save-cases full.amber empty.comp").status, 0);
  const std::string script = Get("full.amber");
  const size_t start = script.find("OpCapability");
  const std::string assembly = script.substr(start, script.find("\nEND", start) - start);
  Put("empty.spvasm", "; Version: 1.3\n" + Replaced(assembly, "OpSpecConstant %uint 4", "OpSpecConstant %uint 0"));
  EXPECT_EQ(Json("check empty.spvasm")["verdict"], "pass");
  EXPECT_EQ(Json("check --spirv-opt=-O empty.spvasm")["verdict"], "pass");
  EXPECT_EQ(Json("check --spec 0=0 empty.spvasm")["verdict"], "invalid");
}

// Runs each command of the page, and looks for each line that follows it in the output.
TEST_F(SearchTest, TheWalkthroughHolds) {
  const std::string page(AsText(ReadFile("docs/check-your-kernel.md").value()));
  const size_t shader = page.find("#version");
  Put("rows.comp", page.substr(shader, page.find("```", shader) - shader));
  std::istringstream lines(page);
  std::string output;
  int expectations = 0;
  bool in_console = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      in_console = line == "```console";
    } else if (in_console && line.starts_with("$ ")) {
      output = (line.starts_with("$ shrike ") ? Shrike(line.substr(9)) : Shell('(' + line.substr(2) + ')')).out;
    } else if (in_console) {
      EXPECT_THAT(output, ::testing::ContainsRegex(std::regex_replace(line, std::regex("…"), ".*")));
      ++expectations;
    }
  }
  EXPECT_EQ(expectations, 6);
}

}  // namespace
}  // namespace shrike
