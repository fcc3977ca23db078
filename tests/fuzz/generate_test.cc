// The generator and the IR mutators: how many of their programs are of use, and what those programs hold.
#include <gtest/gtest.h>

#include <set>

#include "compiler/ir/binary.h"
#include "compiler/ir/walk.h"
#include "fuzz/generate/generator.h"
#include "fuzz/mutate/ir_mutator.h"
#include "fuzz/mutate/job_mutator.h"
#include "fuzz/targets/target.h"
#include "oracle/ir/track.h"
#include "runtime/state/device.h"
#include "validate/ir/validator.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {
namespace {

ir::Shader& ShaderOf(validate::Job& job) { return std::get<ir::Shader>(job.program); }

oracle::FirstRun FirstRunOf(validate::Job& job) {
  const Case& launch = job.cases.at(0);
  return oracle::TrackIr(ShaderOf(job), launch.state.empty() ? launch : state::BeforeShader(launch),
                         {.fuel = kFuzzingFuel});
}

TEST(GeneratorTest, ProgramsAreValidAndWellDefinedAndTheirResultsKnown) {
  constexpr int kPrograms = 400;
  int whole = 0;
  uint64_t compared = 0;
  uint64_t unknown = 0;
  for (int seed = 0; seed < kPrograms; ++seed) {
    Random random(seed);
    validate::Job job = GenerateJob(random);
    const auto errors = validate::ValidateIr(ShaderOf(job));
    ASSERT_FALSE(errors) << errors->listing;
    const oracle::FirstRun run = FirstRunOf(job);
    whole += run.envelope.cause().empty() && run.envelope.compared() > 0;
    compared += run.envelope.compared();
    unknown += run.envelope.unknown();
  }
  EXPECT_GE(whole, kPrograms * 98 / 100);
  EXPECT_GE(compared, 20 * unknown);
}

TEST(GeneratorTest, ProgramsAreSmallAndUseEveryStageAndOp) {
  constexpr int kPrograms = 4000;
  // Passes make these.
  std::set<ir::Op> ops = {ir::Op::kInterpolate, ir::Op::kDeclReg, ir::Op::kLoadReg, ir::Op::kStoreReg};
  std::set<Stage> stages;
  size_t instructions = 0;
  Random random(1);
  for (int i = 0; i < kPrograms; ++i) {
    const ir::Shader shader = GenerateShader(random);
    stages.insert(shader.info.stage);
    for (const ir::InstrId instr : AllInstrsAndConditions(shader)) {
      ops.insert(shader[instr].op);
      ++instructions;
    }
  }
  EXPECT_EQ(stages.size(), 6);
  for (const ir::OpInfo& info : ir::AllOps()) EXPECT_TRUE(ops.contains(info.op)) << info.name;
  EXPECT_LT(instructions / kPrograms, 200);
}

TEST(GeneratorTest, ProgramsPassTheCheckedPipeline) {
  for (int seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const validate::Report report = Check(GenerateJob(random));
    EXPECT_FALSE(report.finding) << "seed " << seed << ": " << report.message;
  }
}

// As in a campaign, a chain goes on from its last mutant that was of use.
TEST(IrMutatorTest, LongChainsStayValidConclusiveAndSmall) {
  constexpr int kChains = 6;
  constexpr int kLength = 200;
  int valid = 0;
  int changed = 0;
  int conclusive = 0;
  for (int seed = 0; seed < kChains; ++seed) {
    Random random(seed);
    validate::Job job = GenerateJob(random);
    for (int i = 0; i < kLength; ++i) {
      validate::Job mutant = job;
      MutateIr(ShaderOf(mutant), random);
      if (validate::ValidateIr(ShaderOf(mutant))) continue;
      ++valid;
      changed += Serialize(ShaderOf(mutant)) != Serialize(ShaderOf(job));
      if (FirstRunOf(mutant).envelope.compared() == 0) continue;
      ++conclusive;
      job = std::move(mutant);
    }
    EXPECT_LT(AllInstrs(ShaderOf(job)).size(), 800);
  }
  EXPECT_GT(valid, kChains * kLength * 95 / 100);
  EXPECT_GT(changed, kChains * kLength * 90 / 100);
  EXPECT_GT(conclusive, kChains * kLength * 85 / 100);
}

TEST(IrMutatorTest, SplicesBringCodeAndStayConclusive) {
  constexpr int kSplices = 100;
  int grown = 0;
  int conclusive = 0;
  Random random(1);
  for (int i = 0; i < kSplices; ++i) {
    validate::Job job = GenerateJob(random);
    const size_t before = AllInstrs(ShaderOf(job)).size();
    SpliceJob(job, GenerateJob(random), random);
    ASSERT_FALSE(validate::ValidateIr(ShaderOf(job)));
    grown += AllInstrs(ShaderOf(job)).size() > before + 12;
    conclusive += FirstRunOf(job).envelope.compared() > 0;
  }
  EXPECT_GT(grown, kSplices / 2);
  EXPECT_GT(conclusive, kSplices * 85 / 100);
}

}  // namespace
}  // namespace shrike::fuzz
