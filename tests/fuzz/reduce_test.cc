// Plants faults, and expects small inputs with the same signatures, true explanations and scripts that pass.
#include "fuzz/triage/reduce/reduce.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <utility>

#include "compiler/ir/text.h"
#include "compiler/ir/walk.h"
#include "fuzz/triage/amber_export.h"
#include "fuzz/triage/explain.h"
#include "oracle/reference/reference.h"
#include "runtime/amber/run.h"
#include "runtime/source/spirv.h"
#include "tests/support/planted.h"
#include "validate/ir/validator.h"
#include "validate/job/load.h"
#include "validate/judge/judge.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {
namespace {

using ir::Op;
using passes::Pass;
using passes::PassContext;
using shrike::testing::JobWith;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using validate::Finding;
using validate::Job;

constexpr std::string_view kLoopShader = R"(#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint words[16]; float reals[4]; };
layout(binding = 1) uniform Limits { uvec4 limits; };
uint Mix(uint a, uint b) { return a > b ? a ^ 5u : b * 3u + a; }
void main() {
  uint id = gl_LocalInvocationIndex, sum = words[id + 4u];
  for (uint i = 0u; i < (limits.x & 3u) + 2u; ++i) {
    switch (i & 3u) {
      case 0u: sum = Mix(sum, i);
      case 1u: sum += words[8u + i]; break;
      default: if (sum == 7u) continue;
    }
    if (i > 0u) sum = (sum - (limits.y | 1u)) * 9u;
  }
  words[id] = sum + id;
  reals[id] = 1.0 / float(id + 3u);
})";

Job LoopJob() { return validate::LoadJobs("a.comp", AsBytes(kLoopShader)).value().at(0); }

bool AddInsteadOfSubtract(PassContext& context) {
  bool changed = false;
  for (const ir::InstrId instr : AllInstrs(context.shader)) {
    if (context.shader[instr].op != Op::kIsub) continue;
    context.shader[instr].op = Op::kIadd;
    changed = true;
  }
  return changed;
}

bool HasOp(const ir::Shader& shader, Op op) {
  return std::ranges::any_of(AllInstrs(shader), [&](ir::InstrId instr) { return shader[instr].op == op; });
}

ReductionJudge Checking(const validate::CheckOptions& options = {}) {
  return [options](const Reducible& input) { return Check(std::get<Job>(input), options).finding; };
}

// The result must still show the finding.
Reduction Reduced(const Reducible& input, const ReductionJudge& judge, const ReduceOptions& options = {}) {
  const Finding finding = Examine(input, judge, options).value();
  Reduction result = Reduce(input, finding, judge, options);
  EXPECT_EQ(Examine(result.input, judge, options).value().signature(), finding.signature());
  return result;
}

const Pass kWrongRewrite = {.name = "planted", .run = AddInsteadOfSubtract};

TEST(ReduceTest, AWrongRewriteBecomesAFewInstructionsAndOnePass) {
  Job job = LoopJob();
  job.subjects = JobWith(&kWrongRewrite).subjects;
  job.outside_pass = &kWrongRewrite;
  Bytes saved;
  const Reduction result =
      Reduced(job, Checking(), {.improved = [&](const Reduction& next) { saved = StoredForm(next.input); }});
  const Job& small = std::get<Job>(result.input);
  EXPECT_EQ(result.stop, Reduction::Stop::kMinimal);
  EXPECT_EQ(saved, StoredForm(small));
  EXPECT_EQ(Describe(small.subjects), "passes planted");
  EXPECT_LE(SizeOf(small).count, 6) << Print(std::get<ir::Shader>(small.program));
  ASSERT_EQ(small.cases.size(), 1);
  EXPECT_EQ(small.cases[0].contents, Contents{Bytes(4)});
}

TEST(ReduceTest, AFaultInTheBackEndNeedsNoPasses) {
  const auto plant = [](std::string_view stage, backend::Program& program) {
    for (backend::Block& block : program.blocks) {
      for (backend::Instr& instr : block.instrs) {
        if (stage == backend::kSelectInstructions && instr.is(isa::Opcode::kVSubNcU32))
          instr.opcode = isa::Opcode::kVAddNcU32;
      }
    }
  };
  const Job small = std::get<Job>(Reduced(JobWith(), Checking({.after_backend_stage = plant})).input);
  EXPECT_EQ(Describe(small.subjects), "gfx10");
  EXPECT_LE(SizeOf(small).count, 10) << Print(std::get<ir::Shader>(small.program));
}

TEST(ReduceTest, ACrashIsReduced) {
  const Pass pass = {.name = "planted", .run = [](PassContext& context) {
                       return HasOp(context.shader, Op::kBitCount) && std::raise(SIGKILL) != 0;
                     }};
  const Reduction result = Reduced(JobWith(&pass), Checking());
  EXPECT_EQ(result.finding.signature(), "crash/planted/Killed");
  EXPECT_LE(SizeOf(result.input).count, 2);
}

TEST(ReduceTest, CandidatesThatCrashOrHangArePassedOver) {
  // The input needs its three letters, since without one the judge dies, and without another it never ends.
  const ReductionJudge judge = [](const Reducible& input) -> std::optional<Finding> {
    const std::string_view text = AsText(std::get<Bytes>(input));
    if (!text.contains('x')) return std::nullopt;
    if (!text.contains('c')) std::raise(SIGKILL);
    for (volatile bool stuck = !text.contains('h'); stuck;) continue;
    return Finding{.step = "reader", .cause = "x"};
  };
  const std::string_view text = "one line\nwith c, x and h\nlast line";
  EXPECT_EQ(AsText(StoredForm(Reduced(Bytes(text.begin(), text.end()), judge, {.step_seconds = 0.05}).input)), "hcx");
}

TEST(ReduceTest, ACrashThatAnEarlierCandidateCausedIsNotKept) {
  bool damaged = false;
  const ReductionJudge judge = [&](const Reducible& input) -> std::optional<Finding> {
    if (std::exchange(damaged, true) || AsText(std::get<Bytes>(input)).contains('x')) std::raise(SIGKILL);
    return std::nullopt;
  };
  const std::string_view text = "one line\nwith x\nlast line";
  EXPECT_EQ(AsText(StoredForm(Reduced(Bytes(text.begin(), text.end()), judge).input)), "x");
}

// This judge would gladly take a race, an index out of bounds or a loop without end.
TEST(ReduceTest, NoUndefinedBehaviourComesIn) {
  const ReductionJudge judge = [](const Reducible& input) -> std::optional<Finding> {
    const ir::Shader& shader = std::get<ir::Shader>(std::get<Job>(input).program);
    if (shader.info.workgroup_size[0] < 8 || !HasOp(shader, Op::kStoreDeref)) return std::nullopt;
    return Finding{.step = "planted", .cause = "store"};
  };
  size_t improvements = 0;
  const auto improved = [&](const Reduction& next) {
    ++improvements;
    const Job& job = std::get<Job>(next.input);
    EXPECT_EQ(validate::LoadForFirstRuns(job.program)(job.cases.at(0), {}).envelope.cause(), "");
  };
  Job job = JobWith();
  job.cases = {SeededCases(job).at(0)};
  Reduced(job, judge, {.improved = improved});
  EXPECT_GT(improvements, 5);
}

TEST(ReduceTest, SpirvStaysSpirvForAnotherCompiler) {
  const ReductionJudge judge = [](const Reducible& input) -> std::optional<Finding> {
    const std::string text = DisassembleSpirv(std::get<SpirvProgram>(std::get<Job>(input).program).words);
    if (!text.contains("OpISub") || !text.contains("OpLoopMerge")) return std::nullopt;
    return Finding{.step = "tool", .cause = "subtraction"};
  };
  const Reduction result = Reduced(LoopJob(), judge, {.keep_spirv = true});
  const SpirvProgram& program = std::get<SpirvProgram>(std::get<Job>(result.input).program);
  EXPECT_TRUE(ValidateSpirv(program.words));
  EXPECT_LE(SizeOf(result.input).count, 25) << DisassembleSpirv(program.words);
}

TEST(ReduceTest, ItSaysWhyItStopped) {
  EXPECT_EQ(Reduced(JobWith(&kWrongRewrite), Checking(), {.seconds = 1e-9}).stop, Reduction::Stop::kOutOfTime);
  bool improved = false;
  const ReduceOptions options = {.improved = [&](const Reduction&) { improved = true; },
                                 .interrupted = [&] { return improved; }};
  EXPECT_EQ(Reduced(JobWith(&kWrongRewrite), Checking(), options).stop, Reduction::Stop::kInterrupted);
}

// Invocations 0 and 1 do not subtract.
TEST(ExplainTest, NamesTheWordsTheInvocationAndTheFirstValue) {
  Job job = JobWith(&kWrongRewrite);
  job.cases = {SeededCases(job).at(0)};
  job.cases[0].workgroups = {1, 1, 1};
  std::ranges::fill(job.cases[0].contents[*job.cases[0].descriptors[0].memory], 1);
  Finding finding = validate::Check(job).finding.value();
  Explain(job, finding);
  const std::string text = Describe(finding.evidence);
  EXPECT_THAT(text, AllOf(HasSubstr("binding 1 offset 8: "), HasSubstr("binding 1 offset 28: "),
                          Not(HasSubstr("offset 4: ")), HasSubstr("invocation 2 writes the first")));
  EXPECT_THAT(text, ::testing::ContainsRegex(
                        "before: [^\n]* = isub [^\n]*gives 0x0[^\n]*\n  after: [^\n]* = iadd [^\n]*gives 0x0?2020202"));
}

size_t FailuresOf(const std::string& script) {
  return amber::RunScript(amber::ParseScript(script).value(), *oracle::MakeReferenceEngine()).value().failures.size();
}

TEST(AmberExportTest, TheScriptPassesAndItsExpectationsBite) {
  EXPECT_EQ(FailuresOf(ExportAmber(JobWith()).value()), 0);
  const std::string script = ExportAmber(LoopJob()).value();
  EXPECT_THAT(script, AllOf(HasSubstr("AS uniform"), HasSubstr("AS storage"), HasSubstr("TOLERANCE")));
  EXPECT_EQ(FailuresOf(script), 0);
  for (const auto& [right, wrong] : {std::pair("OpISub", "OpIAdd"), std::pair("OpFDiv", "OpFMul")})
    EXPECT_GT(FailuresOf(std::string(script).replace(script.find(right), 6, wrong)), 0) << wrong;
}

TEST(AmberExportTest, SaysWhatItCannotExport) {
  for (const auto& [name, text, cause] : {
           std::tuple("a.frag", "layout(location = 0) out vec4 c; void main() { c = vec4(1); }", "fragment shader"),
           std::tuple("a.comp", "void main() {}", "nothing to expect"),
           std::tuple("a.comp", "layout(rgba8) uniform image2D i; void main() { imageStore(i, ivec2(0), vec4(1)); }",
                      "image"),
       }) {
    const Error error =
        ExportAmber(validate::LoadJobs(name, AsBytes(std::string("#version 450\n") + text)).value().at(0)).error();
    EXPECT_EQ(error.kind, Error::Kind::kUnsupported);
    EXPECT_THAT(error.message, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace shrike::fuzz
