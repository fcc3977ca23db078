#include "runtime/base/file.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

namespace shrike {
namespace {

using ::testing::HasSubstr;
namespace fs = std::filesystem;

fs::path NewFolder() {
  fs::path folder = ::testing::TempDir() + ::testing::UnitTest::GetInstance()->current_test_info()->name();
  fs::remove_all(folder);
  fs::create_directory(folder);
  return folder;
}

std::string TextOf(const fs::path& path) { return std::string(AsText(ReadFile(path).value())); }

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

TEST(FileTest, AWriteThatFailsLeavesTheOldFile) {
  const fs::path folder = NewFolder();
  ASSERT_TRUE(WriteFile(folder / "file", AsBytes("old")));
  fs::create_symlink("file", folder / "link");
  rlimit before = {};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit full_disk = {1000, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  for (const char* name : {"file", "link", "new"}) {
    setrlimit(RLIMIT_FSIZE, &full_disk);
    const Result<void> written = WriteFile(folder / name, Bytes(100000));
    setrlimit(RLIMIT_FSIZE, &before);
    ASSERT_FALSE(written);
    EXPECT_THAT(written.error().message, HasSubstr("File too large"));
  }
  EXPECT_EQ(TextOf(folder / "file"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);
}

TEST(FileTest, KeepsLinksAndPermissions) {
  const fs::path folder = NewFolder();
  const fs::path file = folder / std::string(255, 'n');
  fs::create_symlink(file.filename(), folder / "link");
  ASSERT_TRUE(WriteFile(folder / "link", AsBytes("old")));
  fs::permissions(file, fs::perms::owner_all);
  ASSERT_TRUE(WriteFile(folder / "link", AsBytes("new")));
  EXPECT_EQ(TextOf(file), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);

  fs::create_symlink("circle", folder / "circle");
  EXPECT_THAT(WriteFile(folder / "circle", {}).error().message, HasSubstr("symbolic links"));
}

TEST(FileTest, WritesThroughPipesAndDescriptors) {
  const fs::path folder = NewFolder();
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const int pipe = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  ASSERT_TRUE(WriteFile(folder / "pipe", AsBytes("piped")));
  std::array<char, 8> piped = {};
  EXPECT_EQ(read(pipe, piped.data(), piped.size()), 5);
  close(pipe);

  ASSERT_TRUE(WriteFile(folder / "log", AsBytes("one ")));
  const int log = open((folder / "log").c_str(), O_WRONLY | O_APPEND);
  ASSERT_TRUE(WriteFile(fmt::format("/dev/fd/{}", log), AsBytes("two")));
  EXPECT_EQ(write(log, "!", 1), 1);
  close(log);
  EXPECT_EQ(TextOf(folder / "log"), "one two!");
}

TEST(FileTest, TextLosesItsByteOrderMarkAndCarriageReturns) {
  EXPECT_EQ(DecodeText(AsBytes("\xef\xbb\xbfone\r\ntwo\r\r\n")), "one\ntwo\n\n");
}

}  // namespace
}  // namespace shrike
