// Divergent control flow, spilling and long programs.
#include <gtest/gtest.h>

#include <string>

#include "compiler/ir/clone.h"
#include "tests/compiler/backend/differential.h"
#include "tests/compiler/backend/random_program.h"
#include "tests/support/ir_text.h"

namespace shrike::backend {
namespace {

constexpr std::string_view kToSsa = "lower_vars_to_ssa";

TEST(ControlFlowTest, RandomProgramsRunLikeIr) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const auto [shader, launch] = MakeRandomProgram(seed, 2 + seed % 5);
    ASSERT_TRUE(RunsLikeIr(shader, launch, {.steps = kToSsa})) << "seed " << seed;
  }
}

TEST(ControlFlowTest, VariablesMayStayInScratch) {
  for (uint64_t seed = 0; seed < 10; ++seed) {
    const auto [shader, launch] = MakeRandomProgram(seed, 4);
    ASSERT_TRUE(RunsLikeIr(shader, launch)) << "seed " << seed;
  }
}

TEST(ControlFlowTest, SmallBudgetsSpill) {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    const auto [shader, launch] = MakeRandomProgram(seed, 20 + seed % 4 * 20);
    const Options options = {.max_vgprs = kMinVgprs + seed % 3, .max_sgprs = kMinSgprs + seed % 7};
    Stats stats;
    ASSERT_TRUE(RunsLikeIr(shader, launch, {.steps = kToSsa, .options = options, .stats = &stats})) << "seed " << seed;
    EXPECT_GT(stats.spills, 0U);
    EXPECT_LE(stats.vgprs, options.max_vgprs);
    EXPECT_LE(stats.sgprs, options.max_sgprs);
  }
}

TEST(ControlFlowTest, SpillsReachPastTheImmediateOffset) {
  const auto [shader, launch] = MakeRandomProgram(1, 1100);
  Stats stats;
  EXPECT_TRUE(RunsLikeIr(shader, launch, {.steps = kToSsa, .stats = &stats}));
  EXPECT_GT(stats.spills, 1000U);
}

TEST(ControlFlowTest, PhisRotateThroughRegistersAndSlots) {
  constexpr uint32_t kPhis = 30;
  std::string first_values;
  std::string phis;
  std::string stores;
  for (uint32_t i = 0; i < kPhis; ++i) {
    first_values += fmt::format("%first{0}:32 = const {0}\n", i);
    phis += fmt::format("%x{0}:32 = phi start: %first{0}, again: %x{1}\n", i, (i + 1) % kPhis);
    stores += fmt::format("store %row, %buffer, %x{} mode=storage base={}\n", i, 4 * i);
  }
  const std::string body = fmt::format(R"(
    start:
      {}
      %id:32 = system_value value=local_invocation_id
    loop {{
      {}
      %done:1 = ieq %x0, %id
      if %done {{
        break
      }}
    again:
    }}
    %row:32 = ishl %id, %first7
    %buffer:32 = descriptor %first0
    {}
  )",
                                       first_values, phis, stores);
  const ir::Shader shader = testing::ParseMain(body, "shader workgroup_size=(4, 1, 1)");
  for (const Options options : {Options{}, kSmallestBudget}) {
    EXPECT_TRUE(RunsLikeIr(shader, WithBuffer(Bytes(512)), {.options = options}));
  }
}

TEST(ControlFlowTest, OutputDoesNotDependOnHandles) {
  ir::Shader shader = Lowered(MakeRandomProgram(3, 30).shader, kToSsa);
  const abi::Kernel before = Compile(shader, kSmallestBudget)->kernel;
  ir::Sweep(shader);
  EXPECT_EQ(Compile(shader, kSmallestBudget)->kernel, before);
}

// It goes round `trips` times, which is %id or %two.
ir::Shader LongLoop(std::string_view trips) {
  constexpr uint32_t kSteps = 18000;
  std::string steps;
  for (uint32_t i = 0; i < kSteps; ++i) steps += fmt::format("%x{}:32 = imul %x{}, %odd\n", i + 1, i);
  return testing::ParseMain(fmt::format(R"(
    start:
      %zero:32 = const 0
      %one:32 = const 1
      %two:32 = const 2
      %odd:32 = const 1234567
      %id:32 = system_value value=local_invocation_id
    loop {{
      %x0:32 = phi start: %one, again: %x{1}
      %i:32 = phi start: %zero, again: %next
      %done:1 = uge %i, {2}
      if %done {{
        break
      }}
    again:
      {0}
      %next:32 = iadd %i, %one
    }}
    %offset:32 = ishl %id, %two
    %buffer:32 = descriptor %zero
    store %offset, %buffer, %x0 mode=storage
  )",
                                        steps, kSteps, trips),
                            "shader workgroup_size=(3, 1, 1)");
}

TEST(ControlFlowTest, BranchesReachAcrossLongLoops) {
  for (const ir::Shader& shader : {LongLoop("%id"), LongLoop("%two")}) {
    EXPECT_GT(Compile(Lowered(shader))->kernel.code.size(), 128U << 10);
    EXPECT_TRUE(RunsLikeIr(shader, WithBuffer(Bytes(12))));
  }
}

TEST(LimitsTest, RefusesWhatItCannotCompile) {
  const ir::Shader division = testing::ParseMain("%a:32 = const 1\n%b:32 = udiv %a, %a");
  EXPECT_EQ(Compile(division).error().message, "the back end cannot take this udiv: the shader is not lowered");
  EXPECT_EQ(Compile(testing::ParseMain(""), {.max_vgprs = kMinVgprs - 1}).error().kind, Error::Kind::kInvalid);
  EXPECT_EQ(Compile(testing::ParseMain("", "shader shared_bytes=65540")).error().kind, Error::Kind::kUnsupported);
}

}  // namespace
}  // namespace shrike::backend
