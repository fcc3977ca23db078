// The generator and the IR mutators: how many of their programs are of use, and what those programs hold.
#include <gtest/gtest.h>

#include <map>
#include <set>
#include <tuple>

#include "compiler/ir/binary.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "fuzz/generate/generator.h"
#include "fuzz/mutate/ir_mutator.h"
#include "fuzz/mutate/job_mutator.h"
#include "fuzz/targets/target.h"
#include "oracle/ir/track.h"
#include "oracle/reference/reference.h"
#include "runtime/source/spirv.h"
#include "runtime/state/device.h"
#include "validate/ir/validator.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"
#include "validate/subjects/shrike/compile.h"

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
  EXPECT_EQ(stages.size(), AllStages().size());
  for (const ir::OpInfo& info : ir::AllOps()) EXPECT_TRUE(ops.contains(info.op)) << info.name;
  EXPECT_LT(instructions / kPrograms, 250);
}

TEST(GeneratorTest, ProgramsAreConclusiveUnderVulkansRulesAtBothSubgroupSizes) {
  int programs = 0;
  int whole = 0;
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    validate::Job job = GenerateJob(random);
    Case& launch = job.cases.at(0);
    if (launch.stage != Stage::kCompute || !launch.state.empty()) continue;
    ++programs;
    const Result<SpirvProgram> written = Guard([&] { return validate::AsSpirv(job.program); });
    if (!written || !ValidateSpirv(written->words)) continue;
    launch.subgroup_size = seed % 2 == 0 ? 32 : 64;
    const oracle::FirstRun run = oracle::ReferenceProgram::Load(*written)->Run(
        launch, {.fuel = kFuzzingFuel, .precision = oracle::Precision::kVulkan});
    whole += run.envelope.cause().empty() && run.envelope.compared() > run.envelope.unknown();
  }
  EXPECT_GE(whole, programs * 95 / 100);
}

// The oracle would name a race, or a barrier that some invocation misses, as a cause.
TEST(GeneratorTest, ExchangesReachEveryKindOfStorageWithoutARace) {
  std::set<ir::Mode> modes;
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    validate::Job job = {GenerateShader(random, Repertoire::kAll, {Theme::kExchange, Stage::kCompute})};
    ASSERT_TRUE(RenewCase(job, random));
    EXPECT_EQ(FirstRunOf(job).envelope.cause(), "") << "seed " << seed;
    // The kind of the first access after each barrier.
    const ir::Shader& shader = ShaderOf(job);
    bool after_barrier = false;
    for (const ir::InstrId id : AllInstrs(shader)) {
      const ir::Instr& instr = shader[id];
      after_barrier |= instr.op == ir::Op::kBarrier;
      if (!instr.info().is(ir::op_property::kReadsMemory) || instr.op == ir::Op::kBarrier ||
          !std::exchange(after_barrier, false))
        continue;
      if (instr.op == ir::Op::kImageLoad) modes.insert(ir::Mode::kImage);
      if (instr.op == ir::Op::kLoad) modes.insert(instr.attrs.mode);
      if (instr.op == ir::Op::kLoadDeref) modes.insert(PointeeOf(shader, shader.operand(id, 0)).mode);
    }
  }
  for (const ir::Mode mode : {ir::Mode::kShared, ir::Mode::kStorage, ir::Mode::kGlobal, ir::Mode::kImage})
    EXPECT_TRUE(modes.contains(mode)) << ModeName(mode);
}

// A pair is an exact ALU op, and one whose result it takes at some size.
TEST(GeneratorTest, MostPairsOfOpsMeetAtEverySize) {
  using Pair = std::tuple<ir::Op, ir::Op, uint32_t>;
  std::set<Pair> reached;
  Random random(1);
  for (int i = 0; i < 8000; ++i) {
    const ir::Shader shader = GenerateShader(random);
    for (const ir::InstrId instr : AllInstrs(shader)) {
      for (uint32_t s = 0; shader[instr].kind() == ir::OpKind::kAlu && s < shader[instr].num_srcs; ++s) {
        const ir::Instr& source = shader[shader.operand(instr, s)];
        reached.insert({shader[instr].op, source.op, source.shape.bits});
      }
    }
  }
  const auto counts = [](const ir::OpInfo& info) {
    return info.kind == ir::OpKind::kAlu && !info.is(ir::op_property::kApproximate) && !IsMove(info.op) &&
           info.op != ir::Op::kBcsel;
  };
  int possible = 0;
  int met = 0;
  for (const ir::OpInfo& user : ir::AllOps()) {
    for (const ir::OpInfo& source : ir::AllOps()) {
      if (!counts(user) || !counts(source) || user.srcs[0].kind != source.result.kind) continue;
      for (const uint32_t bits : {8, 16, 32, 64}) {
        if ((user.srcs[0].sizes & source.result.sizes & bits) == 0) continue;
        ++possible;
        met += reached.contains({user.op, source.op, bits});
      }
    }
  }
  RecordProperty("pairs", std::to_string(met) + " of " + std::to_string(possible));
  EXPECT_GE(met, possible * 80 / 100);
}

TEST(GeneratorTest, EveryPassChangesSomeJobsAndTheAllocatorSpills) {
  constexpr int kJobs = 3000;
  std::map<std::string_view, int> changed;
  int spilled = 0;
  for (int seed = 0; seed < kJobs; ++seed) {
    Random random(seed);
    const validate::Job job = GenerateJob(random);
    std::set<std::string_view> passes;
    const auto note = [&](const passes::Step& step, bool did, const ir::Shader&) {
      if (did) passes.insert(step.pass->name);
    };
    const Result<validate::Compiled> compiled = CompileUnchecked(job, {.after_pass = note}, job.cases.at(0).state);
    for (const std::string_view pass : passes) ++changed[pass];
    spilled += compiled && compiled->emitted.machine && compiled->emitted.machine->stats.spills > 0;
  }
  for (const passes::Pass& pass : passes::AllPasses()) EXPECT_GE(changed[pass.name], kJobs / 1000) << pass.name;
  EXPECT_GE(spilled, kJobs / 50);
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

// A declaration stays in the first block when that is split, so it cannot mark a place in what follows.
TEST(IrMutatorTest, TakesRegistersThatAreDeclaredAmongOtherInstructions) {
  const std::string_view text = R"(shrike-ir 1
shader
var @out: u32
entry function @main {
  %one:32 = const 1
  %two:32 = iadd %one, %one
  %register:32 = decl_reg type=u32
  store_reg %register, _, %two
  %same:32 = load_reg %register
  %out = deref_var var=@out
  store_deref %out, %same
})";
  int valid = 0;
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    ir::Shader shader = validate::LoadIr(AsBytes(text)).value();
    MutateIr(shader, random);
    valid += !validate::ValidateIr(shader);
  }
  EXPECT_GT(valid, 270);
}

}  // namespace
}  // namespace shrike::fuzz
