// `shrike report`, and the folders that it reads.
#include <unistd.h>

#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class ReportTest : public CliTest {
 protected:
  // OpFAdd becomes OpFSub.
  ReportTest() { Put("swap.sh", R"(LC_ALL=C sed 's/\x81\x00\x05\x00/\x83\x00\x05\x00/g' "$1" >"$2"; touch ran)"); }

  void CopySample(const std::string& name) const {
    std::filesystem::copy("tests/cli/samples/" + name, folder_ / name, std::filesystem::copy_options::recursive);
  }

  // Leaves the folder `<i>work`, with markup in the names of the input, of its entry point and of the tool.
  void GateHostileShader() const {
    Put("in/<img src=x onerror=alert(1)>.spvasm", R"asm(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint Fragment %main "</pre><script>alert(2)</script>" %coord %color
      OpExecutionMode %main OriginUpperLeft
      OpName %color "\"><script>alert(3)</script>"
      OpDecorate %coord BuiltIn FragCoord
      OpDecorate %color Location 0
      %void = OpTypeVoid
      %function = OpTypeFunction %void
      %float = OpTypeFloat 32
      %vec4 = OpTypeVector %float 4
      %in = OpTypePointer Input %vec4
      %out = OpTypePointer Output %vec4
      %coord = OpVariable %in Input
      %color = OpVariable %out Output
      %main = OpFunction %void None %function
      %start = OpLabel
      %position = OpLoad %vec4 %coord
      %sum = OpFAdd %vec4 %position %position
      OpStore %color %sum
      OpReturn
      OpFunctionEnd)asm");
    ASSERT_EQ(Shrike(R"(gate --tool 'sh swap.sh {in} {out} "<u>"' in --work '<i>work')").status, 1);
    std::filesystem::remove(folder_ / "ran");
  }
};

TEST_F(ReportTest, ARejectedToolGivesAPageInWhichChromiumFindsOnlyText) {
  GateHostileShader();
  const Call call = Shrike("report '<i>work'");
  EXPECT_EQ(call.status, 1);
  EXPECT_EQ(call.out, "<i>work/report.html\n");
  EXPECT_FALSE(exists(folder_ / "ran"));

  // The bare case file is not reduced, and so keeps its names.
  ASSERT_EQ(Shrike("report shrike-findings -o names.html").status, 1);
  const auto dom_of = [&](std::string_view page) {
    const Call chromium =
        Shell(fmt::format("timeout 300 chromium --headless {} --disable-gpu --disable-quic --no-first-run "
                          "--disable-background-networking --disable-component-update --disable-sync "
                          "--user-data-dir=profile --enable-logging=stderr --dump-dom \"file://$PWD/\"'{}'",
                          geteuid() == 0 ? "--no-sandbox" : "", page));
    EXPECT_EQ(chromium.status, 0) << chromium.err;
    // The console would tell of anything that the policy blocked.
    EXPECT_THAT(chromium.err, Not(HasSubstr(":CONSOLE")));
    EXPECT_THAT(chromium.out, AllOf(HasSubstr("default-src 'none'"), Not(ContainsRegex("<(script|u>|i>|img src)"))));
    return chromium.out;
  };
  EXPECT_THAT(dom_of("<i>work/report.html"),
              AllOf(HasSubstr("tool rejected"), HasSubstr("&lt;img src=x onerror=alert(1)&gt;.spvasm"),
                    HasSubstr(R"(.case' --tool 'sh swap.sh {in} {out} "&lt;u&gt;"')"), HasSubstr("Reduced program"),
                    HasSubstr("Words that differ"),
                    ContainsRegex("<table class=\"overview\">[^\n]*#finding-1[^\n]*wrong_result/tool[^\n]*OpFAdd"),
                    ContainsRegex("<ins>\\+ [^\n]*OpFSub"),
                    HasSubstr(R"(<img alt="Actual" src="data:image/png,%89%50)"), HasSubstr("</polyline>")));
  EXPECT_THAT(dom_of("names.html"), AllOf(HasSubstr("&lt;/pre&gt;&lt;script&gt;alert(2)"),
                                          HasSubstr("&gt;&lt;script&gt;alert(3)"), HasSubstr("--tool 'COMMAND")));
}

TEST_F(ReportTest, AGateRunTakesThePlaceOfTheLastOne) {
  GateHostileShader();
  ASSERT_EQ(Shrike("gate opt_algebraic --corpus add.comp --count 60 --work '<i>work'").status, 0);
  const Call call = Shrike("report '<i>work' -o -");
  EXPECT_EQ(call.status, 0);
  EXPECT_THAT(call.out, AllOf(HasSubstr("opt_algebraic accepted"), HasSubstr("passes and rules fired"),
                              ContainsRegex("opt_algebraic[^\n]* of [0-9]+ rules"), Not(HasSubstr("wrong_result"))));
}

TEST_F(ReportTest, TheGateShowsProgressOnATerminalAlone) {
  constexpr std::string_view kGate = "gate --tool \"cp {in} {out}\" add.comp";
  EXPECT_EQ(Shrike(kGate).err, "");
  const Call call = Shell(fmt::format("TERM=xterm script -qec '\"{}\" {}' terminal.log </dev/null",
                                      std::filesystem::absolute("cli/shrike").native(), kGate));
  EXPECT_EQ(call.status, 0);
  EXPECT_THAT(Get("terminal.log"), HasSubstr("1 of 1 inputs tried; 0 findings\r\033[Ktool: accepted"));
}

TEST_F(ReportTest, ACampaignWithoutARecordGivesAPageAndResumes) {
  CopySample("campaign_without_record");
  const nlohmann::json line = Shrike("report --json campaign_without_record -o old.html").Lines().at(0);
  EXPECT_EQ(line,
            nlohmann::json::parse(R"({"file":"old.html","kind":"campaign","findings":2,"fixed":2,"rejected":0})"));
  EXPECT_THAT(Get("old.html"), AllOf(HasSubstr("no record"), HasSubstr("IR diff of opt_algebraic"),
                                     HasSubstr("before its reduction"), HasSubstr("crash/ir_reader/")));

  EXPECT_EQ(Shrike("fuzz --work campaign_without_record --tool 'cp {in} {out}' --no-seeds --time 0.5 -j 1").status, 0);
  EXPECT_THAT(Shrike("report campaign_without_record -o -").out,
              AllOf(HasSubstr("<h3>tool "), HasSubstr("IR diff of opt_algebraic"), Not(HasSubstr("no record"))));
}

TEST_F(ReportTest, RecordsOfVersion1Open) {
  CopySample("campaign_version1");
  EXPECT_THAT(Shrike("report campaign_version1 -o -").out, AllOf(HasSubstr("edges"), HasSubstr("seen ")));
  CopySample("gate_version1");
  const Call gate = Shrike("report gate_version1 -o -");
  EXPECT_EQ(gate.status, 1);
  EXPECT_THAT(gate.out, AllOf(HasSubstr("opt_algebraic rejected"), HasSubstr("shrike gate opt_algebraic --seed")));
}

TEST_F(ReportTest, ACampaignOfVersion2Opens) {
  CopySample("campaign_version2");
  EXPECT_THAT(Shrike("report campaign_version2 -o -").out,
              AllOf(ContainsRegex("wrong_result/tool[^\n]*OpIAdd"), HasSubstr("OpISub"), HasSubstr("seen ")));
}

// A script stands in for a sanitized fuzzer, and ends the process that replays with it.
TEST_F(ReportTest, OutlivesAReplayThatCrashes) {
  CopySample("campaign_without_record");
  Put("fuzzers/ir_reader_fuzzer", "#!/bin/sh\nkill -SEGV $PPID\n");
  permissions(folder_ / "fuzzers/ir_reader_fuzzer", std::filesystem::perms::owner_all);
  setenv("SHRIKE_FUZZERS", "fuzzers", 1);
  const Call call = Shrike("report campaign_without_record -o -");
  unsetenv("SHRIKE_FUZZERS");
  EXPECT_EQ(call.status, 1);
  EXPECT_THAT(call.out, AllOf(HasSubstr("2 findings, 1 fixed"), HasSubstr("crash/load/Segmentation fault")));
}

TEST_F(ReportTest, RefusesWhatItCannotUse) {
  CopySample("campaign_version1");
  CopySample("gate_version1");
  Put("later/campaign", "shrike-campaign 3\n");
  Put("other/notes.txt", "");
  for (const auto& [arguments, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"report nowhere", "nowhere: there is no such folder"},
           {"report other", "holds no case file"},
           {"report later", "a later release"},
           {"report gate_version1 -o nowhere/page.html", "nowhere/page.html: cannot write"},
           {"report gate_version1 -o - --json", "standard output"},
           {"gate opt_cse --corpus add.comp --work campaign_version1", "a campaign's folder"},
           {"fuzz --tool 'cp {in} {out}' --time 1 --work gate_version1", "no campaign's folder"}}) {
    const Call call = Shrike(arguments);
    EXPECT_EQ(call.status, 2) << arguments;
    EXPECT_THAT(call.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace shrike
