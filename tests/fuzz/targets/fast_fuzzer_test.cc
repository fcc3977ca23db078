// Campaigns on the fast fuzzer, with stand-ins for the sanitized one.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "fuzz/campaign/campaign.h"
#include "fuzz/targets/launch.h"
#include "runtime/base/file.h"
#include "validate/isolate/message.h"
#include "validate/subjects/shrike/shrike.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kReportsAMemoryError = R"sh(
echo "==1==ERROR: AddressSanitizer" >&2
echo "    #0 0x1 in shrike::Faulty() a.cc:1" >&2
echo "SUMMARY: AddressSanitizer: use-after-poison" >&2
exit 77
)sh";

class FastFuzzerTest : public ::testing::Test {
 protected:
  FastFuzzerTest() { fs::create_directories(root_); }

  static void LinkRealFuzzer(const fs::path& path, const Target& target = kIrTarget) {
    fs::create_symlink(fs::absolute(FastFuzzerPath("fuzz/targets", target)), path);
  }

  static void WriteScript(const fs::path& path, std::string_view first, std::string_view second = "") {
    ASSERT_TRUE(WriteFile(path, AsBytes(fmt::format("#!/bin/bash\n{}{}", first, second))));
    fs::permissions(path, fs::perms::owner_all);
  }

  // Until a finding, or until 400 programs have passed.
  Result<Progress> Fuzz(const Target& target = kIrTarget) const {
    return RunCampaign(
        {.targets = {&target}, .folder = root_ / "work"}, {validate::OwnSubjects(), root_},
        [](const Progress& now) { return now.seconds < 300 && now.buckets.empty() && Passed(now) < 400; });
  }

  static uint64_t Passed(const Progress& progress) {
    return progress.targets[0].tally[static_cast<size_t>(validate::Verdict::kPass)];
  }

  const fs::path root_ =
      fs::path(::testing::TempDir()) / ::testing::UnitTest::GetInstance()->current_test_info()->name();
  const fs::path fast_ = FastFuzzerPath(root_, kIrTarget);
  const fs::path sanitized_ = FuzzerPath(root_, kIrTarget);
};

TEST_F(FastFuzzerTest, CoversTheCompilerAndGrowsItsCorpus) {
  for (const Target* target : {&kIrTarget, &kSpirvTarget}) {
    LinkRealFuzzer(FastFuzzerPath(root_, *target), *target);
    LinkRealFuzzer(FuzzerPath(root_, *target), *target);
    const Progress progress = Fuzz(*target).value();
    EXPECT_THAT(progress.buckets, ::testing::IsEmpty());
    EXPECT_GE(Passed(progress), 400);
    EXPECT_GT(progress.targets[0].coverage.covered, 5000);
    EXPECT_FALSE(fs::is_empty(root_ / "work/corpus" / target->name));
  }
}

TEST_F(FastFuzzerTest, ReportsWhatOnlyTheSanitizersSee) {
  const std::string ready = validate::ToMessage(validate::Report());
  ASSERT_TRUE(WriteFile(root_ / "ready", AsBytes(validate::ToMessage(ready))));
  LinkRealFuzzer(fast_);
  WriteScript(sanitized_, R"sh(socket=${SHRIKE_WORKER%% *}
[[ $* == *-max_len* ]] && cat "$(dirname "$0")/ready" >&"$socket" && head -c 1 <&"$socket" >/dev/null)sh",
              kReportsAMemoryError);
  const Progress progress = Fuzz().value();
  ASSERT_EQ(progress.buckets.size(), 1);
  EXPECT_EQ(progress.buckets[0].finding().cause, "use-after-poison in Faulty");
}

TEST_F(FastFuzzerTest, TheSanitizersNameItsCrashes) {
  WriteScript(fast_, R"sh(read -r _ _ held <<<"$SHRIKE_WORKER"
printf '{"shrike_case":2}\nshrike-ir 1\n' >"/proc/self/fd/$held"
kill -SEGV $$)sh");
  WriteScript(sanitized_, kReportsAMemoryError);
  const Progress progress = Fuzz().value();
  ASSERT_EQ(progress.buckets.size(), 1);
  EXPECT_EQ(progress.buckets[0].finding().cause, "use-after-poison in Faulty");
}

TEST_F(FastFuzzerTest, DoesNotGoOnWithoutTheSanitizers) {
  LinkRealFuzzer(fast_);
  WriteScript(sanitized_, "echo no library >&2; exit 1");
  EXPECT_THAT(Fuzz().error().message, ::testing::HasSubstr("no library"));
}

}  // namespace
}  // namespace shrike::fuzz
