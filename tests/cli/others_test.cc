// The commands that judge other compilers.
#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class OthersTest : public CliTest {
 protected:
  OthersTest() {
    // OpIAdd becomes OpISub.
    Put("swap an opcode.sh", R"(LC_ALL=C sed 's/\x80\x00\x05\x00/\x82\x00\x05\x00/g' "$1" >"$2")");
  }

  static constexpr std::string_view kSwap = R"(--tool 'sh "swap an opcode.sh" {in} {out}')";

  std::string GateSignature(std::string_view command) const {
    const Call call = Shrike(fmt::format("gate --json --timeout 1 --tool '{}' add.comp", command));
    EXPECT_EQ(call.status, 1) << call.err;
    return call.Lines().at(0).value("signature", "");
  }
};

TEST_F(OthersTest, TheGateAcceptsACopyAndRejectsASwappedOpcode) {
  Put("own shaders/it's $HOME.comp", kShader);
  const Call copy = Shrike("gate --json --tool 'cp {in} {out}' 'own shaders' --count 10");
  EXPECT_EQ(copy.status, 0) << copy.err;
  EXPECT_EQ(copy.Lines().at(0)["inputs"], 11);

  const Call swap = Shrike(fmt::format("gate --json {} 'own shaders'", kSwap));
  EXPECT_EQ(swap.status, 1);
  EXPECT_EQ(swap.Lines().at(0)["verdict"], "rejected");
  EXPECT_EQ(swap.Lines().at(0)["signature"], "wrong_result/tool/envelope");
  EXPECT_THAT(swap.Lines().at(0)["replay"].get<std::string>(), HasSubstr(kSwap));
}

TEST_F(OthersTest, AToolsCrashHangAndBrokenOutputAreFindings) {
  EXPECT_EQ(GateSignature("kill -SEGV $$ {in} {out}"), "crash/tool/Segmentation fault");
  EXPECT_EQ(GateSignature("trap \"\" ALRM TERM; sleep 600; cp {in} {out}"), "hang/tool/timeout");
  EXPECT_EQ(GateSignature("echo {in} >{out}"), "invalid_ir/tool/not SPIR-V");
  EXPECT_THAT(GateSignature("head -c -4 {in} >{out}"), StartsWith("invalid_ir/tool/"));
}

TEST_F(OthersTest, AToolThatCannotServeIsAWrongCall) {
  for (const auto& [command, cause] : {std::pair{"./missing {in} {out}", "cannot start"},
                                       {"true {in} {out}", "writes nothing"},
                                       {"false {in} {out}", "status 1"},
                                       {"cat {in}", "lacks {out}"}}) {
    for (const char* call : {"gate add.comp", "fuzz --time 1"}) {
      const Call refused = Shrike(fmt::format("{} --tool '{}'", call, command));
      EXPECT_EQ(refused.status, 2) << command;
      EXPECT_THAT(refused.err, HasSubstr(cause));
    }
  }
}

TEST_F(OthersTest, ACampaignReducesAFindingWhoseReportShowsItWithoutTheTool) {
  // The corpus runs first, so this gives the first finding.
  Put("one.comp", R"(#version 450
layout(binding = 0) buffer Data { uint words[]; };
void main() { if (gl_GlobalInvocationID == uvec3(0)) words[0] += 7u; }
)");
  std::vector<nlohmann::json> lines;
  for (int run = 0; run < 40 && (lines.size() < 2 || lines[1].value("trigger", "").empty()); ++run)
    lines = Shrike(fmt::format("fuzz --json --no-seeds --corpus one.comp --time 3 -j 1 --keep 1 {}", kSwap)).Lines();
  ASSERT_EQ(lines.size(), 2);
  const std::string reduced = lines.at(1)["file"];
  EXPECT_EQ(lines[1]["signature"], "wrong_result/tool/envelope");
  EXPECT_THAT(reduced, HasSubstr("/reduced/"));

  const Call bare = Shrike(fmt::format("repro '{}'", reduced));
  EXPECT_EQ(bare.status, 2);
  EXPECT_THAT(bare.out, HasSubstr("--tool"));
  EXPECT_EQ(Shrike(fmt::format("repro '{}' --tool 'cp {{in}} {{out}}'", reduced)).status, 0);
  EXPECT_EQ(Shrike(fmt::format("repro '{}' {} --report bug", reduced, kSwap)).status, 1);
  EXPECT_THAT(Get("bug/report.md"), HasSubstr(R"(sh "swap an opcode.sh" input.spv output.spv)"));
  EXPECT_EQ(Shrike("check bug/input.spvasm").status, 0);
  EXPECT_EQ(Shrike("run bug/input.amber").status, 0);
  EXPECT_EQ(Shrike("run bug/output.amber").status, 1);
}

TEST_F(OthersTest, ASoundShaderPassesThroughAllOfThem) {
  const Call call = Shrike("check --json --spirv-opt=-O --spirv-cross --tool 'cp {in} {out}' --engine vulkan add.comp");
  EXPECT_EQ(call.status, 0) << call.out;
  EXPECT_EQ(call.Lines().at(0)["verdict"], "pass");
  EXPECT_EQ(Shrike("check --spirv-opt=--no-such-pass add.comp").status, 2);
}

TEST_F(OthersTest, TheFirstGuiltyFlagIsNamed) {
  // This flag moves the buffer to a set that the case does not bind.
  const Call call = Shrike("check --json --spirv-opt='-O --switch-descriptorset=0:1 -Os' add.comp");
  EXPECT_EQ(call.status, 1);
  EXPECT_EQ(call.Lines().at(0)["pass"], "spirv-opt:switch-descriptorset");
}

TEST_F(OthersTest, EachListedBugStillShowsTheSignatureThatItsFileStates) {
  const std::vector<nlohmann::json> lines =
      Shrike(fmt::format("repro --json '{}'", std::filesystem::absolute("corpus/others").native())).Lines();
  EXPECT_GE(lines.size(), 70);
  for (const nlohmann::json& line : lines) {
    const std::string text = DecodeText(ReadFile(line["file"]).value());
    const nlohmann::json header = nlohmann::json::parse(text.substr(0, text.find('\n')));
    // The file of a bug that has been fixed states no finding.
    if (!header.contains("finding")) {
      EXPECT_FALSE(line.contains("signature")) << line;
      continue;
    }
    const nlohmann::json& stated = header["finding"];
    // Glslang's crash has been seen at two neighbouring instructions.
    const bool may_move = line["file"].get<std::string>().ends_with("/glslang_precise_crash.case");
    const auto steady = [&](const std::string& text) { return may_move ? text.substr(0, text.find("+0x")) : text; };
    EXPECT_EQ(
        steady(line.value("signature", "")),
        steady(fmt::format("{}/{}/{}", stated.value("kind", ""), stated.value("step", ""), stated.value("cause", ""))))
        << line;
  }
}

TEST_F(OthersTest, ATriggerHoldsTheModeOrTheTypeThatSetsItsBugApart) {
  for (const auto& [name, feature] : {std::pair("opt_fast_math_zero_product", "FPFastMathDefault"),
                                      {"cross_bfloat_as_half", "BFloat16KHR"},
                                      {"cross_workgroup_initializer", "WorkgroupInitializer"}}) {
    const std::string path = std::filesystem::absolute(fmt::format("corpus/others/{}.case", name));
    Shrike(fmt::format("reduce '{}' -o {}.case", path, name));
    EXPECT_THAT(Get(fmt::format("{}.case", name)), HasSubstr(fmt::format("\"{}\"", feature)));
  }
}

TEST_F(OthersTest, AReportNamesAScriptOnlyIfThatShowsTheFault) {
  const std::string corpus = std::filesystem::absolute("corpus/others");
  Shrike(fmt::format("repro '{}/lavapipe_find_smsb.case' --report shown", corpus));
  EXPECT_THAT(Get("shown/report.md"), HasSubstr("amber -v 1.3 input.amber"));
  Put("add.frag",
      "#version 450\nlayout(location = 0) flat in uint a;\nlayout(location = 0) out uint b;\nvoid main() { b = a + 7u; "
      "}");
  EXPECT_EQ(Shrike(fmt::format("reduce add.frag -o small.case {} --report hidden", kSwap)).status, 1);
  EXPECT_THAT(Get("hidden/report.md"), HasSubstr("No script shows the fault"));
}

TEST_F(OthersTest, AliasedIsNotLostByGoingThroughGlsl) {
  const std::string pair = std::filesystem::absolute("tests/pairs/aliased_lost_between_bindings");
  EXPECT_EQ(Shrike(fmt::format("diff '{0}.a.spvasm' '{0}.b.spvasm'", pair)).status, 1);
  const Call call = Shrike(fmt::format("check --spirv-cross '{}.a.spvasm'", pair));
  EXPECT_EQ(call.status, 0) << call.out;
}

// glslang imports this instruction set without declaring its extension.
TEST_F(OthersTest, ADriverIsNotBlamedForAnInstructionSetThatItLacks) {
  const Call call = Shrike(fmt::format("check --engine vulkan '{}'",
                                       std::filesystem::absolute("corpus/shaders/glsl_trinary.vert").native()));
  EXPECT_THAT(call.out, HasSubstr("unsupported: the device lacks the extension SPV_AMD_shader_trinary_minmax"));
}

TEST_F(OthersTest, AReportGivesTheVersionOnce) {
  Shrike(fmt::format("repro '{}' --report bug",
                     std::filesystem::absolute("corpus/others/opt_smax_follows_type.case").native()));
  EXPECT_THAT(Get("bug/report.md"), ::testing::ContainsRegex("SPIRV-Tools v?[0-9]+\\.[0-9]+\n"));
}

TEST_F(OthersTest, ANegativeOperandsRemainderIsNotHeldAgainstOthers) {
  Put("rem.comp", "#version 450\nlayout(binding = 0) buffer B { int w; };\nvoid main() { w = (w | -16) % 5; }");
  EXPECT_EQ(Shrike("check --json rem.comp").Lines().at(0)["verdict"], "pass");
  EXPECT_EQ(Shrike("check --json --spirv-opt=-O rem.comp").Lines().at(0)["verdict"], "inconclusive");
}

TEST_F(OthersTest, APointerPastItsArrayIsUndefinedForOthersEvenIfUnused) {
  Put("stray.spvasm", R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %out
OpDecorate %out Location 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%pair = OpTypeArray %uint %two
%pair_pointer = OpTypePointer Function %pair
%word_pointer = OpTypePointer Function %uint
%out_pointer = OpTypePointer Output %uint
%out = OpVariable %out_pointer Output
%main = OpFunction %void None %signature
%entry = OpLabel
%words = OpVariable %pair_pointer Function
%index = OpCopyObject %uint %two
%stray = OpAccessChain %word_pointer %words %index
OpStore %out %two
OpReturn
OpFunctionEnd
)");
  EXPECT_EQ(Shrike("check --json stray.spvasm").Lines().at(0)["verdict"], "pass");
  const nlohmann::json line = Shrike("check --json --spirv-opt=-O stray.spvasm").Lines().at(0);
  EXPECT_EQ(line["verdict"], "inconclusive");
  EXPECT_THAT(line["message"].get<std::string>(), HasSubstr("out of bounds"));
}

TEST_F(OthersTest, AWriteToAReadOnlyMemberReachesNoOtherCompiler) {
  const auto check = [&](std::string_view member) {
    Put("write.spvasm", fmt::format(R"(OpCapability Shader
OpExtension "SPV_KHR_storage_buffer_storage_class"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpMemberDecorate %block 1 Offset 4
OpMemberDecorate %block {} NonWritable
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%one = OpConstant %uint 1
%block = OpTypeStruct %uint %uint
%block_pointer = OpTypePointer StorageBuffer %block
%word_pointer = OpTypePointer StorageBuffer %uint
%data = OpVariable %block_pointer StorageBuffer
%main = OpFunction %void None %signature
%entry = OpLabel
%second = OpAccessChain %word_pointer %data %one
%copy = OpCopyObject %word_pointer %second
OpStore %copy %one
OpReturn
OpFunctionEnd
)",
                                    member));
    return Shrike("check --json --spirv-opt=-O write.spvasm").Lines().at(0);
  };
  EXPECT_EQ(check("0")["verdict"], "pass");
  const nlohmann::json line = check("1");
  EXPECT_EQ(line["verdict"], "unsupported");
  EXPECT_THAT(line["message"].get<std::string>(), HasSubstr("NonWritable"));
}

TEST_F(OthersTest, GlslCannotLeaveThePatchSizeToTheOtherTessellationStage) {
  const auto check = [&](std::string_view mode) {
    Put("patch.spvasm", fmt::format(R"(OpCapability Tessellation
OpMemoryModel Logical GLSL450
OpEntryPoint TessellationControl %main "main" %out
OpExecutionMode %main {}
OpDecorate %out Location 0
OpDecorate %out Patch
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%out_pointer = OpTypePointer Output %uint
%out = OpVariable %out_pointer Output
%main = OpFunction %void None %signature
%entry = OpLabel
OpStore %out %two
OpReturn
OpFunctionEnd
)",
                                    mode));
    return Shrike("check --json --spirv-cross patch.spvasm").Lines().at(0);
  };
  EXPECT_EQ(check("OutputVertices 3")["verdict"], "pass");
  const nlohmann::json line = check("Triangles");
  EXPECT_EQ(line["verdict"], "unsupported");
  EXPECT_THAT(line["message"].get<std::string>(), HasSubstr("GLSL cannot say it"));
}

TEST_F(OthersTest, TheReadmeShowsARealMiscompile) {
  Put("docs/example/count.comp", AsText(ReadFile("docs/example/count.comp").value()));
  EXPECT_EQ(FollowCommands(std::string(AsText(ReadFile("README.md").value()))), 7);
}

TEST_F(OthersTest, UndefinedBehaviourReachesNoDriver) {
  Put("spin.comp", "#version 450\nlayout(binding = 0) buffer B { uint w; };\nvoid main() { for (;;) w += 2u; }");
  const Call call = Shrike("check --json --engine vulkan spin.comp");
  EXPECT_EQ(call.status, 2);
  EXPECT_EQ(call.Lines().at(0)["verdict"], "inconclusive");
}

}  // namespace
}  // namespace shrike
