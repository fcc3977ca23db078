// The search for inputs, the count of checked blocks, and the options that steer.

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

  void ExpectFoundOnEachSeed(std::string_view shader, std::string_view from, std::string_view to) const {
    Put("right.comp", shader);
    Put("wrong.comp", Replaced(shader, from, to));
    for (int seed = 0; seed < 3; ++seed)
      EXPECT_EQ(Json(fmt::format("diff --seed {} right.comp wrong.comp", seed))["verdict"], "finding") << seed;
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

TEST_F(SearchTest, MakesMagicMultipliersAgreeWithTheirDivisors) {
  constexpr std::string_view kPermute = R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
layout(push_constant) uniform Args { uint count, width, height, depth, magic[3], shifts, from[4], to[4]; } args;
uint Divide(uint n, uint magic, uint field) {
  uint high, low;
  umulExtended(n, magic, high, low);
  return (high + n) >> ((args.shifts >> (8 * field)) & 31);
}
void main() {
  uint x = gl_GlobalInvocationID.x;
  if (x >= args.count) return;
  uint w = Divide(x, args.magic[0], 0);
  x -= w * args.depth * args.height * args.width;
  uint z = Divide(x, args.magic[1], 1);
  x -= z * args.height * args.width;
  uint y = Divide(x, args.magic[2], 2);
  x -= y * args.width;
  float value = source[x * args.from[0] + y * args.from[1] + z * args.from[2] + w * args.from[3]];
  bool is_chosen = x == 2 && args.width == 3 && y == 1 && y < args.height && z == 1 && w > 0;
  target[x * args.to[0] + y * args.to[1] + z * args.to[2] + w * args.to[3]] = is_chosen ? 2.0 * value : value;
}
)";
  ExpectFoundOnEachSeed(kPermute, "2.0 * value", "3.0 * value");
}

TEST_F(SearchTest, VariesTheMemoryAtDeviceAddresses) {
  constexpr std::string_view kGather = R"(#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 8) in;
layout(buffer_reference, std430) buffer Floats { float at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Word { uint value; };
layout(push_constant) uniform Args { Floats source, target; uint64_t keys; } args;
void main() {
  uint i = gl_GlobalInvocationID.x, key = Word(args.keys)[i].value;
  args.target.at[i] = key == 54321 ? args.source.at[key] : 1.0;
}
)";
  ExpectFoundOnEachSeed(kGather, "at[key]", "at[key + 1]");
}

TEST_F(SearchTest, CarriesADifferencePastAComparison) {
  constexpr std::string_view kRows = R"(#version 450
layout(binding = 0) buffer Data { uint words[]; };
layout(push_constant) uniform Args { uint rows; } args;
void main() {
  uint row = gl_WorkGroupID.z * 300000 + gl_WorkGroupID.x;
  if (row < args.rows) words[row] += 1;
}
)";
  ExpectFoundOnEachSeed(kRows, "300000", "3000");
}

TEST_F(SearchTest, GivesALoopAStep) {
  Put("teams.comp", R"(#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { uint words[]; };
layout(push_constant) uniform Args { uint count; } args;
void main() {
  uint sum = 0;
  for (uint i = 0; i < args.count; i += gl_WorkGroupSize.x / 96) sum += i;
  words[gl_GlobalInvocationID.x] = sum;
}
)");
  EXPECT_EQ(Json("diff teams.comp teams.comp")["verdict"], "pass");
}

TEST_F(SearchTest, NamesInfinitiesAsARemedyForAPartialCheck) {
  Put("max.comp", R"(#version 450
layout(binding = 0) buffer Data { float most; uint count; float values[4]; };
void main() {
  most = 2.0;
  if (count < 3) return;
  float best = -1.0 / 0.0;
  for (uint i = 0; i < 4; i++) if (values[i] > best) best = values[i];
  most = best;
}
)");
  EXPECT_THAT(Json("diff max.comp max.comp")["message"], HasSubstr("--infinities"));
  EXPECT_EQ(Json("diff --infinities max.comp max.comp")["verdict"], "pass");
}

TEST_F(SearchTest, FollowsTheComparisonsOfTheSecondModule) {
  Put("wrong.comp", Replaced(kKernel, "  target[", "  if (args.mode == 987654) sum = 0.0;\n  target["));
  EXPECT_EQ(Json("diff kernel.comp wrong.comp")["verdict"], "finding");
}

TEST_F(SearchTest, TheGateAndTheReducerSearchToo) {
  // Only the kernel's `sum *= args.gain` multiplies floats, and no seeded case reaches it.
  const std::string tool = fmt::format(" --tool '{} {{in}} {{out}} 133 129'",
                                       std::filesystem::absolute("tests/cli/programs/swap_opcodes").native());
  EXPECT_EQ(Json("gate kernel.comp" + tool)["kind"], "wrong_result");
  const nlohmann::json reduced = Json("reduce kernel.comp -o small.case" + tool);
  EXPECT_EQ(reduced["kind"], "wrong_result");
  EXPECT_LT(reduced["size"], reduced["size_before"]);
  EXPECT_EQ(Json("repro small.case" + tool)["signature"], reduced["signature"]);
}

TEST_F(SearchTest, SavesTheCasesOfAnyShaderAsCaseFiles) {
  Put("lit.frag", R"(#version 450
layout(constant_id = 0) const bool LIT = false;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 color;
void main() { color = texture(picture, place); if (LIT) color *= 2.0; }
)");
  const nlohmann::json whole = Json("check lit.frag --save-cases lit.case");
  const nlohmann::json first = Json("check lit.case");
  const nlohmann::json second = Json("check lit-2.case");
  EXPECT_EQ(first["blocks_checked"], 2);
  EXPECT_EQ(second["blocks_checked"], 3);
  EXPECT_EQ(first["compared"].get<int>() + second["compared"].get<int>(), whole["compared"]);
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

TEST_F(SearchTest, SpecializesAnArrayWhoseDefaultLengthIsAQuotientOfZero) {
  const std::string tiles = Compute(
      "layout(constant_id = 0) const uint WIDTH = 32;\nlayout(constant_id = 1) const uint SPLIT = 16;\n"
      "void main() { uint part[WIDTH / SPLIT / 4]; uint i = gl_LocalInvocationIndex;\n"
      "  part[0] = words[i] + WIDTH; words[i] = part[0] * 3; }");
  Put("tiles.comp", tiles);
  Put("wrong.comp", Replaced(tiles, "* 3", "* 5"));
  EXPECT_EQ(Json("check tiles.comp")["verdict"], "pass");
  EXPECT_EQ(Json("diff tiles.comp wrong.comp")["verdict"], "finding");
  EXPECT_EQ(Json("check --spec WIDTH=32 tiles.comp")["verdict"], "invalid");
  const Call gate = Shrike("gate --spirv-opt=-O tiles.comp");
  EXPECT_EQ(gate.status, 0) << gate.err;
  EXPECT_THAT(gate.out, HasSubstr("accepted"));
}

TEST_F(SearchTest, TheWalkthroughHolds) { EXPECT_EQ(FollowWalkthrough("docs/check-your-kernel.md", "rows.comp"), 6); }

}  // namespace
}  // namespace shrike
