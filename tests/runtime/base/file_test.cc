#include "runtime/base/file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace shrike {
namespace {

using ::testing::HasSubstr;

TEST(FileTest, ReadsWhatWasWritten) {
  const std::string path = ::testing::TempDir() + "round trip";
  const Bytes contents(100000, 7);
  ASSERT_TRUE(WriteFile(path, contents));
  EXPECT_EQ(ReadFile(path).value(), contents);
}

TEST(FileTest, ErrorsGiveTheCause) {
  EXPECT_THAT(ReadFile(::testing::TempDir() + "missing").error().message, HasSubstr("No such file"));
  EXPECT_THAT(ReadFile(::testing::TempDir()).error().message, HasSubstr("Is a directory"));
  EXPECT_THAT(WriteFile(::testing::TempDir() + "missing/file", {}).error().message, HasSubstr("No such file"));
}

TEST(FileTest, TextLosesItsByteOrderMarkAndCarriageReturns) {
  EXPECT_EQ(DecodeText(AsBytes("\xef\xbb\xbfone\r\ntwo\r\n")), "one\ntwo\n");
}

}  // namespace
}  // namespace shrike
