// Help, the version, completion, standard input, and what a terminal gets.
#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST_F(CliTest, VersionNamesTheRelease) {
  const Call call = Shrike("--version");
  EXPECT_EQ(call.status, 0);
  EXPECT_THAT(call.out, ::testing::ContainsRegex("^shrike [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

TEST_F(CliTest, EachCommandHasExamplesInItsHelp) {
  const std::string commands = Shrike("complete -- ''").out;
  EXPECT_THAT(commands, HasSubstr("check\n"));
  for (const auto piece : std::views::split(commands, '\n')) {
    const std::string command(piece.begin(), piece.end());
    const std::string help = Shrike(command + " --help").out;
    ASSERT_THAT(help, HasSubstr("Examples:\n")) << command;
    EXPECT_THAT(help.substr(help.find("Examples:\n")), HasSubstr("shrike " + command));
  }
}

TEST_F(CliTest, CompletesCommandsOptionsAndValues) {
  for (const auto& [words, candidates] : std::initializer_list<std::pair<const char*, const char*>>{
           {"ch", "check\n"},
           {"--json check --stri", "--strict\n"},
           {"compile --emit d", "dominators\n"},
           {"check --passes opt_dce,opt_cs", "opt_dce,opt_cse\n"},
           {"gate opt_dce opt_cs", "opt_cse\n"},
           {"fuzz --target ir_", "ir_reader\n"},
           {"check --fast add", ""},
           {"gate --junit opt_", ""},
       }) {
    EXPECT_EQ(Shrike(fmt::format("complete -- {}", words)).out, candidates) << words;
  }
  EXPECT_EQ(Shrike("completion csh").status, 2);
}

TEST_F(CliTest, SuggestsAPassOrAnOptionThatIsNear) {
  EXPECT_THAT(Shrike("gate opt_algebriac").err, HasSubstr("did you mean opt_algebraic?"));
  EXPECT_THAT(Shrike("gate OPT-CSE").err, HasSubstr("did you mean opt_cse?"));
  EXPECT_THAT(Shrike("check --passes unroll add.comp").err, HasSubstr("did you mean opt_loop_unroll?"));
  EXPECT_THAT(Shrike("check --passes opt_loop_unroll:max_iteration=2 add.comp").err,
              HasSubstr("did you mean max_iterations?"));
  EXPECT_THAT(Shrike("gate quaternion").err, ::testing::AllOf(HasSubstr("no pass"), Not(HasSubstr("mean"))));
}

TEST_F(CliTest, ReadsEachKindOfInputFromStandardInput) {
  for (const char* made : {"--emit spirv -o a.spv", "--emit spirv -o a.spvasm", "-o a.sir", "-o a.sirb"})
    ASSERT_EQ(Shrike(fmt::format("compile add.comp {}", made)).status, 0);
  std::filesystem::copy("corpus/scripts/compute_prefix_sum.amber", folder_ / "a.amber");
  for (const std::string file : {"a.spv", "a.spvasm", "a.sir", "a.sirb", "a.amber", "add.comp"}) {
    nlohmann::json expected = Shrike("check --json " + file).Lines().at(0);
    EXPECT_EQ(expected["verdict"], "pass");
    expected["file"] = "-";
    const std::string name = file == "add.comp" ? "--stdin-name x.comp" : "";
    EXPECT_EQ(Shrike(fmt::format("check --json {} - <{}", name, file)).Lines().at(0), expected);
  }
  EXPECT_THAT(Shrike("check - <add.comp").out, HasSubstr("--stdin-name"));
  EXPECT_THAT(Shrike("run - <a.amber").out, HasSubstr("-: pass"));
  EXPECT_THAT(Shrike("repro - <a.amber").out, HasSubstr("-: fixed"));
  EXPECT_THAT(Shrike("reduce - -o small.case <a.spv").out, HasSubstr("-: nothing to reduce"));
  EXPECT_EQ(Shrike("compile - -o - --emit asm <a.spv").out, Shrike("compile a.spv --emit asm").out);
}

TEST_F(CliTest, OnlyATerminalGetsColourAndProgress) {
  const auto on_terminal = [&](std::string_view variables) {
    const std::string command =
        fmt::format("{} '{}' check add.comp add.comp", variables, std::filesystem::absolute("cli/shrike").native());
    return Shell(fmt::format(R"(script -qec "{}" /dev/null </dev/null)", command)).out;
  };
  EXPECT_THAT(on_terminal("TERM=xterm NO_COLOR="),
              ::testing::AllOf(HasSubstr("\033[32mpass"), HasSubstr("1 of 2 files")));
  EXPECT_THAT(on_terminal("TERM=xterm NO_COLOR=1"), ::testing::AllOf(HasSubstr(": pass:"), Not(HasSubstr("\033[3"))));
  EXPECT_THAT(on_terminal("TERM=dumb"), Not(HasSubstr("\033")));
  const Call piped = Shrike("check add.comp add.comp");
  EXPECT_THAT(piped.out, Not(HasSubstr("\033")));
  EXPECT_EQ(piped.err, "");
}

}  // namespace
}  // namespace shrike
