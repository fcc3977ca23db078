// tests/pairs/interfaces.tsv has pairs on both sides of each rule. The reason of a wrong pair starts with its cause.
#include "validate/interface/compare.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <spirv-tools/optimizer.hpp>

#include "runtime/base/file.h"
#include "runtime/source/shader_file.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::validate {
namespace {

using ::testing::HasSubstr;

struct Pair {
  std::string name;
  SpirvProgram before;
  SpirvProgram after;
  // Empty for a legal pair.
  std::string cause;
};

SpirvProgram Load(const std::string& name) {
  const auto programs = LoadShaderFile(name, ReadFile("tests/pairs/" + name).value());
  if (!programs) throw std::runtime_error(name + ": " + programs.error().message);
  return programs->at(0);
}

const std::vector<Pair>& Pairs() {
  static const std::vector<Pair> kPairs = [] {
    std::vector<Pair> pairs;
    std::ifstream table("tests/pairs/interfaces.tsv");
    for (std::string before, after, verdict, reason; table >> before >> after >> verdict >> std::ws;) {
      std::getline(table, reason);
      pairs.push_back(
          {before, Load(before), Load(after), verdict == "wrong" ? reason.substr(0, reason.find(':')) : ""});
    }
    return pairs;
  }();
  return kPairs;
}

const Pair& Named(std::string_view name) {
  const auto pair = std::ranges::find_if(Pairs(), [&](const Pair& one) { return one.name.starts_with(name); });
  if (pair == Pairs().end()) throw std::runtime_error(fmt::format("no pair is named {}", name));
  return *pair;
}

std::string CauseOf(const SpirvProgram& before, const SpirvProgram& after, const InterfaceOptions& options = {}) {
  return CompareInterfaces(before, after, options).value_or(InterfaceChange{}).cause;
}

SpirvProgram Optimized(SpirvProgram program, const std::string& flag) {
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  EXPECT_TRUE(optimizer.RegisterPassFromFlag(flag));
  EXPECT_TRUE(optimizer.Run(program.words.data(), program.words.size(), &program.words));
  return program;
}

TEST(Interfaces, JudgesEachPair) {
  EXPECT_GT(Pairs().size(), 70);
  for (const Pair& pair : Pairs()) EXPECT_EQ(CauseOf(pair.before, pair.after), pair.cause) << pair.name;
}

TEST(Interfaces, JudgesThemAlikeWhenTheSecondIsOptimized) {
  for (const Pair& pair : Pairs()) {
    EXPECT_EQ(CauseOf(pair.before, Optimized(pair.after, "-O")), pair.cause) << pair.name;
  }
}

TEST(Interfaces, AcceptsWhatAnOptimizerMakesOfThem) {
  for (const Pair& pair : Pairs()) {
    for (const char* flag : {"-O", "-Os", "--strip-debug", "--ssa-rewrite"}) {
      EXPECT_EQ(CauseOf(pair.before, Optimized(pair.before, flag)), "") << pair.name << " " << flag;
    }
  }
}

TEST(Interfaces, AcceptsWhatOurWriterMakesOfThem) {
  for (const Pair& pair : Pairs()) {
    const Job job = {.program = pair.before, .subjects = {PassesUse(), {std::string(subject::kSpirvWriter)}}};
    const Result<Compiled> compiled = CompileUnchecked(job);
    ASSERT_TRUE(compiled) << pair.name << ": " << compiled.error().message;
    EXPECT_EQ(CauseOf(pair.before, *compiled->emitted.spirv, kThroughOurIr), "") << pair.name;
  }
}

TEST(Interfaces, AnOptionExcusesOnlyItsOwnRules) {
  const auto cause = [](std::string_view name, const InterfaceOptions& options) {
    return CauseOf(Named(name).before, Named(name).after, options);
  };
  EXPECT_EQ(cause("one_use_frozen", {.freezes_constants = true}), "");
  EXPECT_EQ(cause("workgroup_width_no_longer", {.freezes_constants = true}), "");
  EXPECT_EQ(cause("rounding_mode_lost", {.emulates_float_controls = true}), "");
  EXPECT_EQ(cause("centroid_lost.", {.ignores_pipeline = true}), "");
  for (const char* name : {"workgroup_size_changed", "flat_lost.", "precise_lost.", "capture_moved", "aliased_lost"}) {
    EXPECT_EQ(cause(name, kThroughOurIr), Named(name).cause);
  }
}

TEST(Interfaces, APinnedConstantMayBeFrozenAtItsValue) {
  Pair pair = Named("workgroup_width_no_longer");
  pair.before.specialization = {{0, 1}};
  EXPECT_EQ(CauseOf(pair.before, pair.after), "");
  pair.before.specialization = {{0, 8}};
  EXPECT_EQ(CauseOf(pair.before, pair.after), "workgroup size changed");
}

TEST(Interfaces, AMessageNamesThePlace) {
  const auto message = [](std::string_view name) {
    return CompareInterfaces(Named(name).before, Named(name).after).value().message;
  };
  EXPECT_THAT(message("flat_lost_in_split_block"), HasSubstr("(\"tint\"), at location 2 component 0"));
  EXPECT_THAT(message("nonuniform_lost_in_callee"), HasSubstr("(\"src\") at set 0 binding 0"));
  EXPECT_THAT(message("one_use_frozen"), HasSubstr("(\"STEP\"), set to 0x5: set 0 binding 1"));
}

TEST(Interfaces, StagesMustAgree) {
  EXPECT_EQ(CauseOf(Named("flat_lost.").before, Named("precise_lost.").before), "stage changed");
}

}  // namespace
}  // namespace shrike::validate
