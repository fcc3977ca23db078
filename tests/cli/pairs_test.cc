// Every pair in tests/pairs, through the command. The tests of each checker look at the causes.
#include <gtest/gtest.h>

#include <fstream>

#include "tests/cli/cli_test.h"

namespace shrike {
namespace {

class PairsTest : public CliTest, public ::testing::WithParamInterface<const char*> {};

TEST_P(PairsTest, HasAFindingOnlyOnTheWrongOnes) {
  const std::filesystem::path folder = std::filesystem::absolute("tests/pairs");
  std::ifstream table(folder / GetParam());
  std::map<std::string, bool> wrong;
  for (std::string before, after, verdict, reason;
       table >> before >> after >> verdict && std::getline(table, reason);) {
    const std::string name = fmt::format("{}-{}", wrong.size(), before);
    ASSERT_EQ(std::filesystem::path(before).extension(), std::filesystem::path(after).extension()) << name;
    Put("a/" + name, AsText(ReadFile(folder / before).value()));
    Put("b/" + name, AsText(ReadFile(folder / after).value()));
    wrong["a/" + name] = verdict == "wrong";
  }
  const std::vector<nlohmann::json> lines = Shrike("diff --json a b").Lines();
  ASSERT_GT(wrong.size(), 70);
  ASSERT_EQ(lines.size(), wrong.size());
  for (const nlohmann::json& line : lines) {
    EXPECT_EQ(line["verdict"] == "finding", wrong.at(line["file"])) << line;
    EXPECT_NE(line["verdict"], "invalid") << line;
  }
}

INSTANTIATE_TEST_SUITE_P(Tables, PairsTest, ::testing::Values("interfaces.tsv", "semantics.tsv"));

}  // namespace
}  // namespace shrike
