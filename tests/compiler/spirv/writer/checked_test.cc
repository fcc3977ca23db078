// The writer in the checked pipeline: the corpus passes, and planted faults do not.
#include <gtest/gtest.h>

#include <regex>

#include "compiler/spirv/writer/write.h"
#include "runtime/base/file.h"
#include "runtime/source/spirv.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::validate {
namespace {

// docs/supported.md lists these.
bool IsKnownGap(const std::string& message) {
  return message.ends_with("16-bit atomics") || message.ends_with("descriptor heaps") ||
         message.ends_with("by byte to the shader record");
}

// IR may say things that SPIR-V cannot, so only what came from SPIR-V must be written.
void CheckCorpus(const SubjectUses& subjects) {
  uint32_t passed = 0;
  for (const std::string& path : ListInputs("corpus")) {
    Result<std::vector<Job>> jobs = LoadJobs(path, ReadFile(path).value());
    ASSERT_TRUE(jobs) << path << ": " << jobs.error().message;
    for (Job& job : *jobs) {
      job.subjects = subjects;
      const Report report = Check(job, {.fast = true});
      const bool excused = report.verdict == Verdict::kUnsupported &&
                           (std::holds_alternative<ir::Shader>(job.program) || IsKnownGap(report.message));
      EXPECT_TRUE(report.verdict == Verdict::kPass || report.verdict == Verdict::kInconclusive || excused)
          << path << ": " << report.message;
      passed += report.verdict == Verdict::kPass;
    }
  }
  EXPECT_GT(passed, 80);
}

SubjectUses Writing(SubjectOptions steps) {
  return {PassesUse(std::move(steps)), {std::string(subject::kSpirvWriter)}};
}

TEST(WrittenCorpus, Unoptimised) { CheckCorpus(Writing({})); }
TEST(WrittenCorpus, Optimised) { CheckCorpus(Writing({"standard"})); }
TEST(WrittenCorpus, Lowered) { CheckCorpus(Writing({"inline_functions", "lower_vars_to_ssa", "lower_explicit_io"})); }

Job GlslJob(std::string_view statements) {
  const std::string text = fmt::format(R"(#version 450
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Data {{ uint words[64]; }};
      shared uint common_word;
      void main() {{ uint lane = gl_LocalInvocationIndex; {} }})",
                                       statements);
  Job job = LoadJobs("a.comp", AsBytes(text)).value().front();
  job.subjects = Writing({});
  return job;
}

// The signature of the finding, if the written assembly has `right` replaced by `wrong`.
std::string SignatureWith(std::string_view statements, const char* right, const char* wrong) {
  const Job job = GlslJob(statements);
  EXPECT_EQ(Check(job).verdict, Verdict::kPass);
  const auto faulty = [&](SpirvProgram& program) {
    const std::string text = DisassembleSpirv(program.words);
    program.words =
        AssembleSpirv(std::regex_replace(text, std::regex(right), wrong, std::regex_constants::format_first_only))
            .value();
  };
  const Report report = Check(job, {.after_writing = faulty});
  return report.finding ? fmt::format("{} {}", report.finding->step, report.finding->cause) : "none";
}

TEST(PlantedWriterFault, AWrongOpcode) {
  EXPECT_EQ(SignatureWith("words[lane] += 3;", "OpIAdd", "OpISub"), "spirv_writer envelope");
}

// No run shows this: the operations give the same numbers either way.
TEST(PlantedWriterFault, ALostDecoration) {
  EXPECT_EQ(SignatureWith("precise float x = float(lane) * 2.0 + 1.0; words[lane] = uint(x);",
                          R"((OpDecorate \S+ NoContraction\s+)+)", ""),
            "spirv_writer NoContraction lost");
}

TEST(PlantedWriterFault, AnInvalidModule) {
  EXPECT_EQ(SignatureWith("words[lane] += 3;", "OpIAdd", "OpFAdd"), "spirv_writer spirv-val");
}

// Zero shifted by any count is zero on every machine, but SPIR-V does not say so.
TEST(PlantedWriterFault, AnUndefinedResult) {
  EXPECT_EQ(SignatureWith("words[lane] = (lane / 64u) << (lane / 4u);", "OpBitwiseAnd", "OpIAdd"),
            "spirv_writer envelope");
}

TEST(PlantedWriterFault, ARace) {
  EXPECT_EQ(SignatureWith("if (lane == 0) common_word = 5; barrier(); words[lane] = common_word;",
                          "OpControlBarrier %uint_2", "OpMemoryBarrier"),
            "spirv_writer race");
}

TEST(WrittenJob, IsStoredInACaseFile) {
  const Job job = ReadCaseFile(AsBytes(WriteCaseFile(GlslJob("")))).value();
  EXPECT_EQ(job.subjects, Writing({}));
}

TEST(Written, OnlyAnotherWordThanZeroOrOneInABooleanIsNotCompared) {
  const auto check = [](uint32_t word, std::string_view offset) {
    constexpr std::string_view kText = R"(shrike-ir 1
        shader stage=miss
        type $0 = {{0: u32, 4: u32, 8: bool}}
        var @0: $0 mode=payload
        entry function @f0 "" () {{
          b0:
            %zero:32 = const 0
            %four:32 = const 4
            %eight:32 = const 8
            %computed_four:32 = iadd %zero, %four
            %computed_eight:32 = iadd %four, %four
            %word:32 = const {}
            store %zero, _, %four mode=payload
            store %{}, _, %word mode=payload
        }})";
    Job job = LoadJobs("payload.sir", AsBytes(fmt::format(kText, word, offset))).value().at(0);
    job.subjects = {{"spirv_writer"}};
    const Report report = Check(job, {});
    EXPECT_EQ(report.verdict, Verdict::kPass) << report.message;
    return report.unknown;
  };
  for (const std::string_view offset : {"four", "computed_four"}) EXPECT_EQ(check(2, offset), 0) << offset;
  for (const std::string_view offset : {"eight", "computed_eight"}) {
    EXPECT_EQ(check(1, offset), 0) << offset;
    EXPECT_GT(check(2, offset), 0) << offset;
  }
}

}  // namespace
}  // namespace shrike::validate
