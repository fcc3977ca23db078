#include "fuzz/campaign/seeds.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "runtime/base/file.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

TEST(Seeds, AKernelWithLargeDataJoinsACorpusOnceItsMacroIsGiven) {
  constexpr std::string_view kKernel = R"(#version 450
#include "table.glsl"
void main() { atomicAdd(table[0], table[1]); }
)";
  constexpr std::string_view kHeader = "layout(binding = 0) buffer Data { uint table[SIZE]; };";
  const std::filesystem::path root = std::filesystem::path(::testing::TempDir()) / "large_data";
  const std::filesystem::path sources = root / "shaders";
  create_directories(sources);
  create_directories(root / "spirv");
  ASSERT_TRUE(WriteFile(sources / "kernel.comp", AsBytes(kKernel)));
  ASSERT_TRUE(WriteFile(sources / "table.glsl", AsBytes(kHeader)));
  const auto skipped = [&](const SourceOptions& options) {
    return WriteSeeds({&sources, 1}, std::array{&kSpirvTarget}, root, {}, options).skipped;
  };
  EXPECT_THAT(skipped({}), ::testing::Contains(::testing::HasSubstr("table.glsl:1: 'SIZE'")));
  EXPECT_THAT(skipped({.defines = {"SIZE=100000"}}), ::testing::ElementsAre(::testing::EndsWith(": 1 header")));

  const std::vector<std::string> seeds = validate::ListInputs(root / "spirv", [](std::string_view) { return true; });
  ASSERT_FALSE(seeds.empty());
  for (const std::string& path : seeds) {
    const Bytes seed = ReadFile(path).value();
    EXPECT_LE(seed.size(), kMaxInputBytes);
    EXPECT_EQ(kSpirvTarget.test(seed).verdict, validate::Verdict::kPass);
  }
}

}  // namespace
}  // namespace shrike::fuzz
