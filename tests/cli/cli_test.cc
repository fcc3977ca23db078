// The command as users and their scripts see it: exit status, standard output and files.
#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string Script(std::string_view expected) {
  return fmt::format(R"(#!amber
SHADER compute add GLSL
{}END
BUFFER data DATA_TYPE uint32 DATA 1 2 3 4 END
PIPELINE compute pipeline
  ATTACH add
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
EXPECT data IDX 0 EQ {}
)",
                     kShader, expected);
}

TEST_F(CliTest, CheckGivesOneObjectForEachInputAndGoesOnPastBadOnes) {
  Put("in/a broken.frag", "#version 450\nvoid main() { oops; }\n");
  Put("in/b.COMP", "\xef\xbb\xbf#version 450\r\nlayout(binding = 0) buffer B { uint w; };\r\nvoid main() { w = 1u; }");
  Put("in/c.comp", "#version 450\nvoid main() {}\n");
  Put("in/d.comp",
      "#version 460\n#extension GL_AMD_shader_ballot : require\n#extension GL_ARB_gpu_shader_int64 : "
      "require\nlayout(binding = 0) buffer B { uint w; };\nvoid main() { w = mbcntAMD(uint64_t(w)); }\n");
  Put("in/notes.txt", "not a shader");
  const Call call = Shrike("check --json in missing.spv");
  EXPECT_EQ(call.status, 2);
  const std::vector<Json> lines = call.Lines();
  ASSERT_EQ(lines.size(), 5);
  EXPECT_EQ(lines[0]["file"], "in/a broken.frag");
  EXPECT_EQ(lines[0]["verdict"], "invalid");
  EXPECT_THAT(lines[0]["message"].get<std::string>(), ::testing::AllOf(HasSubstr("line 2"), HasSubstr("oops")));
  EXPECT_EQ(lines[1]["verdict"], "pass");
  EXPECT_GT(lines[1]["compared"], 0);
  EXPECT_EQ(lines[1]["unknown"], 0);
  EXPECT_EQ(lines[2]["verdict"], "inconclusive");
  EXPECT_EQ(lines[3]["verdict"], "unsupported");
  EXPECT_THAT(lines[3]["message"].get<std::string>(), HasSubstr("SPV_AMD_shader_ballot"));
  EXPECT_THAT(lines[4]["message"].get<std::string>(), HasSubstr("No such file"));
}

TEST_F(CliTest, ExitStatus) {
  Put("idle.comp", "#version 450\nvoid main() {}\n");
  for (const auto& [arguments, status] : std::initializer_list<std::pair<const char*, int>>{
           {"check add.comp", 0},
           {"check --fast --seed 3 -j 1 --passes opt_dce,opt_cse --backend gfx10 add.comp", 0},
           {"check idle.comp add.comp", 0},
           {"check idle.comp", 2},
           {"check --strict idle.comp missing.spv", 1},
           {"check --passes opt_magic add.comp", 2},
           {"check --backend z80 add.comp", 2},
           {"run --engine z80 add.comp", 2},
           {"fuzz --target z80", 2},
           {"check --backend vec4 add.comp", 0},
           {"fuzz --backend spirv", 2},
           {"fuzz --backend vec4 --target ir,front_end", 2},
           {"check", 2},
           {"frobnicate", 2},
           {"--help", 0},
       }) {
    EXPECT_EQ(Shrike(arguments).status, status) << arguments;
  }
}

TEST_F(CliTest, RunJudgesExpectationsOnEveryEngine) {
  Put("right.amber", Script("8 9 10 11"));
  Put("wrong.amber", Script("8 9 12 11"));
  for (const std::string engine : {"reference", "ir", "gfx10", "vec4"}) {
    const Call call = Shrike("run --json right.amber wrong.amber missing.amber --engine " + engine);
    EXPECT_EQ(call.status, 1);
    const std::vector<Json> lines = call.Lines();
    ASSERT_EQ(lines.size(), 3);
    EXPECT_EQ(lines[0]["verdict"], "pass");
    EXPECT_EQ(lines[1]["verdict"], "fail");
    EXPECT_THAT(lines[1]["message"].get<std::string>(), StartsWith("line 14"));
    EXPECT_EQ(lines[2]["verdict"], "invalid");
  }
  EXPECT_EQ(Shrike("check --json right.amber").Lines().at(0)["compared"], 4);
}

TEST_F(CliTest, RunWritesTheFramebuffer) {
  EXPECT_EQ(Shrike("run --image out.png " + fs::absolute("corpus/scripts/draw_rectangles.amber").native()).status, 0);
  EXPECT_THAT(Get("out.png"), StartsWith("\x89PNG"));
}

TEST_F(CliTest, CompiledIrCanBeCheckedInBothForms) {
  EXPECT_THAT(Shrike("compile add.comp").out, StartsWith("shrike-ir 1\n"));
  for (const std::string name : {"add.sir", "add.sirb"}) {
    EXPECT_EQ(Shrike("compile add.comp --emit ir -o " + name).status, 0);
    EXPECT_EQ(Shrike("check --json " + name).Lines().at(0)["verdict"], "pass");
  }
  EXPECT_THAT(Get("add.sirb"), StartsWith("SIRB"));
}

TEST_F(CliTest, CompileShowsMachineCodeStatisticsAndSteps) {
  EXPECT_THAT(Shrike("compile add.comp --emit asm").out, HasSubstr("s_endpgm"));
  EXPECT_THAT(Shrike("compile add.comp --emit asm --backend vec4").out, HasSubstr("store.buffer _.x"));
  EXPECT_THAT(Shrike("compile add.comp --emit info").out, StartsWith("stage: compute\n"));
  EXPECT_THAT(Shrike("compile add.comp --emit cfg").out, StartsWith("digraph"));
  EXPECT_THAT(Shrike("compile add.comp --emit dominators").out, StartsWith("digraph"));
  EXPECT_EQ(Shrike("compile add.comp --emit bin -o add.bin").status, 0);
  const Json stats = Shrike("compile --stats --json add.comp").Lines().at(0);
  EXPECT_GE(Get("add.bin").size(), 4 * stats["instructions"].get<size_t>());
  EXPECT_GT(stats["vgprs"], 0);
  EXPECT_GT(stats["sgprs"], 0);
  EXPECT_EQ(stats["spills"], 0);
  EXPECT_THAT(Shrike("compile --passes lower_explicit_io --print-after lower_explicit_io add.comp").err,
              HasSubstr("# after lower_explicit_io\nshrike-ir 1"));
}

TEST_F(CliTest, ReproTakesArtifactsWithoutExtensions) {
  Put("findings/crash-1", "\x03\x02\x23\x07 is the magic number");
  Put("findings/crash-2", Shrike("compile add.comp").out);
  const Call call = Shrike("repro findings");
  EXPECT_EQ(call.status, 0);
  EXPECT_THAT(call.out, ::testing::AllOf(HasSubstr("crash-1: fixed: refused"), HasSubstr("crash-2: fixed"),
                                         HasSubstr("2 files, 2 fixed")));
}

// A script stands in for a sanitized fuzzer, in which any sum is a memory error.
TEST_F(CliTest, ReduceShrinksWhatOnlyTheSanitizersSee) {
  Put("fuzzers/ir_fuzzer", R"(#!/bin/sh
for input; do :; done
grep -q " iadd " "$input" || exit 0
echo "SUMMARY: AddressSanitizer: use-after-poison" >&2
exit 1
)");
  fs::permissions(folder_ / "fuzzers/ir_fuzzer", fs::perms::owner_all);
  Put("crash-1", Shrike("compile add.comp").out);
  EXPECT_THAT(Shrike("reduce crash-1 -o small.case").out, HasSubstr("nothing to reduce"));
  EXPECT_FALSE(fs::exists(folder_ / "small.case"));

  setenv("SHRIKE_FUZZERS", "fuzzers", 1);
  const Call call = Shrike("reduce --json crash-1 -o small.case");
  EXPECT_EQ(call.status, 1);
  const Json line = call.Lines().at(0);
  EXPECT_EQ(line["stopped"], "minimal");
  EXPECT_LE(line["size"], 2);
  EXPECT_EQ(Shrike("repro --json small.case").Lines().at(0)["signature"], line["signature"]);
  EXPECT_THAT(Shrike("reduce crash-1 -o missing/small.case").err, HasSubstr("missing/small.case: cannot write"));
  unsetenv("SHRIKE_FUZZERS");
}

TEST_F(CliTest, ReproExportsAScriptThatRuns) {
  EXPECT_EQ(Shrike("repro add.comp --amber add.amber").status, 0);
  EXPECT_EQ(Shrike("run --json add.amber").Lines().at(0)["verdict"], "pass");
  Put("idle.vert", "#version 450\nvoid main() {}\n");
  const Call call = Shrike("repro idle.vert --amber idle.amber");
  EXPECT_EQ(call.status, 2);
  EXPECT_THAT(call.out, HasSubstr("unsupported: this is a vertex shader"));
}

TEST_F(CliTest, PassesListsTheRegistry) {
  const std::vector<Json> lines = Shrike("passes --json").Lines();
  EXPECT_EQ(std::ranges::count(lines, "opt_dce", [](const Json& line) { return line["name"].get<std::string>(); }), 1);
  for (const Json& line : lines) EXPECT_NE(line["summary"], "");
}

}  // namespace
}  // namespace shrike
