#include "docs/reference/reference.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "runtime/base/file.h"

namespace shrike::docs {
namespace {

TEST(References, AreUpToDate) {
  for (const Page& page : StalePages("docs/reference")) ADD_FAILURE() << page.path << " is stale: run ./dev references";
}

TEST(References, AreStaleOnceARuleIsMissing) {
  const std::string folder = ::testing::TempDir();
  std::string rules = DecodeText(ReadFile("docs/reference/rules.md").value());
  const std::string row = "| `(iadd a 0) => a` | every size |\n";
  ASSERT_TRUE(WriteFile(folder + "/rules.md", AsBytes(rules.erase(rules.find(row), row.size()))));
  const std::vector<Page> stale = StalePages(folder);
  ASSERT_EQ(stale.size(), 3);
  EXPECT_TRUE(stale[2].text.contains(row));
}

}  // namespace
}  // namespace shrike::docs
