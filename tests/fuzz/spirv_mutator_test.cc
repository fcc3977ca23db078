#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "fuzz/mutate/job_mutator.h"
#include "fuzz/mutate/spirv_job.h"
#include "fuzz/spirv/mutator.h"
#include "fuzz/targets/target.h"
#include "runtime/base/file.h"
#include "runtime/source/spirv.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {
namespace {

// The front end and both interpreters, without passes or back end.
validate::Report CheckFrontEnd(validate::Job job) {
  job.subjects = {};
  return Check(job, {.own_case_fuel = kFuzzingFuel});
}

validate::Job SpirvStart(int seed, Random& random) {
  const std::vector<std::string> names = {"control_loops.comp", "control_exits.spvasm", "image_sample.frag",
                                          "pointers_variable.spvasm", "control_calls.vert"};
  if (seed % 2 == 0) return GenerateSpirvJob(random);
  const std::string path = "corpus/shaders/" + names[seed / 2 % names.size()];
  validate::Job job = validate::LoadJobs(path, ReadFile(path).value())->front();
  while (job.cases.empty() || CheckFrontEnd(job).verdict != validate::Verdict::kPass) RenewCase(job, random);
  return job;
}

TEST(SpirvMutatorTest, MutantsAreValidWithoutRetriesAndConclusive) {
  constexpr int kChains = 10;
  constexpr int kLength = 10;
  int valid = 0;
  int conclusive = 0;
  for (int seed = 0; seed < kChains; ++seed) {
    Random random(seed);
    validate::Job job = SpirvStart(seed, random);
    for (int step = 0; step < kLength; ++step) {
      validate::Job mutant = job;
      auto& program = std::get<SpirvProgram>(mutant.program);
      mutant.original = step % 2 == 0 ? std::nullopt : std::optional(program);
      MutateSpirv(program, mutant.cases, mutant.original ? Meaning::kKept : Meaning::kChanged, random);
      if (!ValidateSpirv(program.words)) continue;
      ++valid;
      const validate::Report report = CheckFrontEnd(job = mutant);
      ASSERT_FALSE(report.finding) << "seed " << seed << ": " << report.message;
      conclusive += report.verdict == validate::Verdict::kPass;
    }
  }
  EXPECT_GT(valid * 100, 95 * kChains * kLength);
  EXPECT_GT(conclusive * 100, 85 * kChains * kLength);
}

TEST(SpirvMutatorTest, AnInstructionOfAnotherSetIsNotTakenForOneOfGlsl) {
  const std::string path = "corpus/shaders/glsl_trinary.vert";
  const validate::Job parent = validate::LoadJobs(path, ReadFile(path).value())->front();
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    validate::Job job = parent;
    auto& program = std::get<SpirvProgram>(job.program);
    MutateSpirv(program, job.cases, Meaning::kChanged, random);
    ASSERT_TRUE(EditableModule::Parse(program.words)) << "mutant " << i;
  }
}

// Nothing validates them before their check does.
TEST(SpirvMutatorTest, NewProgramsAreValid) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Result<void> valid = ValidateSpirv(std::get<SpirvProgram>(GenerateSpirvJob(random).program).words);
    EXPECT_TRUE(valid) << "seed " << seed << ": " << valid.error().message;
  }
}

TEST(SpirvMutatorTest, MutantsGetImagesAtomicsAndDerivativesWhoseResultsAreKnown) {
  using enum spv::Op;
  std::set<spv::Op> known;
  Random random(1);
  for (const std::string path : {"corpus/shaders/discard.frag", "corpus/shaders/control_switch.comp"}) {
    validate::Job parent = validate::LoadJobs(path, ReadFile(path).value())->front();
    while (parent.cases.empty() || CheckFrontEnd(parent).verdict != validate::Verdict::kPass) RenewCase(parent, random);
    const uint64_t unknown = CheckFrontEnd(parent).unknown;
    for (int i = 0; i < 2000; ++i) {
      validate::Job job = parent;
      auto& program = std::get<SpirvProgram>(job.program);
      MutateSpirv(program, job.cases, Meaning::kChanged, random);
      const std::vector<EditableInstr> instrs = EditableModule::Parse(program.words).value().instrs;
      if (std::ranges::all_of(instrs, [&](const EditableInstr& instr) { return known.contains(instr.op); })) continue;
      ASSERT_TRUE(ValidateSpirv(program.words));
      const validate::Report report = CheckFrontEnd(job);
      ASSERT_FALSE(report.finding) << report.message;
      if (report.verdict != validate::Verdict::kPass || report.unknown > unknown) continue;
      for (const EditableInstr& instr : instrs) known.insert(instr.op);
    }
  }
  for (const spv::Op op :
       {OpImageSampleExplicitLod, OpImageSampleImplicitLod, OpImageFetch, OpImageGather, OpImageTexelPointer,
        OpAtomicIAdd, OpAtomicExchange, OpDPdxCoarse, OpFwidth, OpGroupNonUniformRotateKHR}) {
    EXPECT_TRUE(known.contains(op)) << spv::OpToString(op);
  }
}

TEST(SpirvMutatorTest, LongChainsStopGrowingAndStayConclusive) {
  constexpr int kChains = 8;
  int conclusive = 0;
  for (int seed = 0; seed < kChains; ++seed) {
    Random random(seed);
    validate::Job job = SpirvStart(seed, random);
    auto& program = std::get<SpirvProgram>(job.program);
    job.original.reset();
    for (int step = 0; step < 150; ++step) {
      const size_t before = program.words.size();
      MutateSpirv(program, job.cases, random.Pick({Meaning::kKept, Meaning::kChanged}), random);
      ASSERT_TRUE(before < kGrownSpirvWords || program.words.size() <= before);
    }
    ASSERT_TRUE(ValidateSpirv(program.words)) << "seed " << seed;
    EXPECT_LT(WriteCaseFile(job).size(), kMaxInputBytes);
    const validate::Report report = CheckFrontEnd(job);
    ASSERT_FALSE(report.finding) << "seed " << seed << ": " << report.message;
    conclusive += report.verdict == validate::Verdict::kPass;
  }
  EXPECT_GT(conclusive * 100, 85 * kChains);
}

TEST(SpirvMutatorTest, RayInstructionsStayThoughTheirResultsAreUnused) {
  const std::string source = R"(#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
void main() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(0), 0.0, vec3(0, 0, 1), 9.0);
  rayQueryProceedEXT(query);
  reportIntersectionEXT(1.0, 2u);
})";
  validate::Job job = validate::LoadJobs("unused.rint", AsBytes(source))->front();
  auto& program = std::get<SpirvProgram>(job.program);
  Random random(1);
  for (int i = 0; i < 150; ++i) MutateSpirv(program, job.cases, Meaning::kKept, random);
  const std::vector<EditableInstr> instrs = EditableModule::Parse(program.words).value().instrs;
  for (const spv::Op op : {spv::Op::OpRayQueryProceedKHR, spv::Op::OpReportIntersectionKHR})
    EXPECT_NE(std::ranges::count(instrs, op, &EditableInstr::op), 0) << spv::OpToString(op);
}

TEST(SpirvMutatorTest, AMutantThatLostItsMeaningIsCaughtFromItsFile) {
  Random random(1);
  validate::Job job = {.program = BlankSpirv(random)};
  ASSERT_TRUE(RenewCase(job, random));
  auto& program = std::get<SpirvProgram>(job.program);
  job.original = program;
  for (int i = 0; i < 6; ++i) MutateSpirv(program, job.cases, Meaning::kKept, random);
  const auto replay = [](const std::string& file) { return kSpirvTarget.test(AsBytes(file)); };
  EXPECT_EQ(replay(WriteCaseFile(job)).verdict, validate::Verdict::kPass);

  EditableModule module = EditableModule::Parse(program.words).value();
  std::ranges::replace_if(
      module.instrs, [](const EditableInstr& instr) { return instr.op == spv::Op::OpStore; },
      EditableInstr{spv::Op::OpNoLine});
  program.words = module.Words();
  const validate::Report report = replay(WriteCaseFile(job));
  ASSERT_TRUE(report.finding) << report.message;
  EXPECT_EQ(report.finding->signature(), "wrong_result/oracle/equivalence");
  EXPECT_TRUE(replay(report.reproducer).finding);
}

}  // namespace
}  // namespace shrike::fuzz
