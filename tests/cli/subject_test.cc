// A subject that is added in one file and one row serves every command.
#include <gmock/gmock.h>

#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

TEST_F(CliTest, ANewSubjectIsCheckedGatedFuzzedReducedAndReplayed) {
  const auto toy = [&](std::string_view arguments) {
    return Shell(fmt::format("'{}' --json {}", std::filesystem::absolute("tests/cli/programs/shrike_with_toy").native(),
                             arguments));
  };
  constexpr std::string_view kSignature = "wrong_result/toy/envelope";
  Put("xor.comp",
      "#version 450\nlayout(binding = 0) buffer B { uint w; };\nvoid main() { if (gl_GlobalInvocationID == uvec3(0)) w "
      "= (w | 1u) * 3u ^ 5u; }");

  EXPECT_EQ(toy("check --toy=right xor.comp").status, 0);
  const nlohmann::json checked = toy("check --toy=wrong xor.comp").Lines().at(0);
  EXPECT_EQ(checked["signature"], kSignature);
  EXPECT_EQ(checked["subject"], "toy");

  EXPECT_EQ(toy("gate --toy=right xor.comp --count 10").status, 0);
  EXPECT_EQ(toy("gate --toy=wrong xor.comp").Lines().at(0)["signature"], kSignature);

  EXPECT_EQ(toy("fuzz --target toy --no-seeds --time 2 -j 1 --work right").status, 0);
  EXPECT_EQ(toy("fuzz --toy=wrong --no-seeds --stop-at-finding --time 300 -j 1").Lines().at(1)["pass"], "toy");

  const nlohmann::json reduced =
      toy(fmt::format("reduce {} -o small.case", checked["reproducer"].get<std::string>())).Lines().at(0);
  EXPECT_LT(reduced["size"], reduced["size_before"]);
  EXPECT_THAT(Get("small.case"), ::testing::HasSubstr(R"("trigger":["OpBitwiseXor"])"));
  EXPECT_EQ(toy("repro small.case").Lines().at(0)["signature"], kSignature);
  EXPECT_THAT(Shrike("repro small.case").out, ::testing::HasSubstr("there is no subject \"toy\""));
}

}  // namespace
}  // namespace shrike
