// samples/ holds case files of each released version, and never changes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "runtime/base/file.h"
#include "validate/job/load.h"
#include "validate/pipeline/check.h"

namespace shrike::validate {
namespace {

using ::testing::HasSubstr;

std::string Sample(const std::string& name) {
  return DecodeText(ReadFile("tests/validate/job/samples/" + name).value());
}

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(CaseFileTest, Version1OpensWholeAsVersion2) {
  for (const std::string name : {"version1_ir.case", "version1_spirv.case", "version1_vec4.case"}) {
    const Job job = ReadCaseFile(AsBytes(Sample(name))).value();
    EXPECT_EQ(WriteCaseFile(job), Sample(Replaced(name, "1", "2")));
    EXPECT_EQ(WriteCaseFile(ReadCaseFile(AsBytes(WriteCaseFile(job))).value()), WriteCaseFile(job));
    EXPECT_EQ(job.seed, 5);
    EXPECT_EQ(job.subjects.back().name, name.contains("vec4") ? "vec4" : "gfx10");
    EXPECT_EQ(job.cases.size(), 1);
    EXPECT_EQ(Check(job).verdict, Verdict::kPass);
  }
}

TEST(CaseFileTest, ARouteOfVersion1BecomesItsSubjects) {
  const std::string text =
      Replaced(Sample("version1_spirv.case"), R"("seed":5)",
               R"("seed":5,"route":{"spirv_opt":["-O"],"spirv_cross":true,"tool":true,"vulkan":true})");
  EXPECT_EQ(Describe(ReadCaseFile(AsBytes(text))->subjects), "spirv-opt -O, spirv-cross, tool, vulkan");
}

TEST(CaseFileTest, KeepsItsFindingAndItsTimeLimit) {
  Job job = ReadCaseFile(AsBytes(Sample("version2_ir.case"))).value();
  job.timeout = 2.5;
  const std::string text =
      WithFinding(WriteCaseFile(job), {.kind = FindingKind::kHang, .step = "a", .cause = "b/c", .trigger = {"loop"}});
  const Job read = ReadCaseFile(AsBytes(text)).value();
  EXPECT_EQ(read.timeout, 2.5);
  EXPECT_EQ(read.finding->signature(), "hang/a/b/c");
  EXPECT_THAT(read.finding->trigger, ::testing::ElementsAre("loop"));
  EXPECT_EQ(WriteCaseFile(read), text);
}

TEST(CaseFileTest, IsRecognisedWithoutItsExtensionAndAsAnEditorSavesIt) {
  const std::string text = "\xef\xbb\xbf" + Replaced(Sample("version1_ir.case"), "\n", "\r\n");
  EXPECT_EQ(WriteCaseFile(LoadJobs("crash-1234", AsBytes(text))->front()), Sample("version2_ir.case"));
}

TEST(CaseFileTest, ErrorsGivePlaceAndCause) {
  const auto error = [](std::string_view from, std::string_view to) {
    return ReadCaseFile(AsBytes(Replaced(Sample("version1_ir.case"), from, to))).error();
  };
  EXPECT_EQ(error(R"("shrike_case":1)", R"("shrike_case":3)").kind, Error::Kind::kUnsupported);
  EXPECT_THAT(error(R"("seed":5)", R"("seed":"five")").message, HasSubstr("line 1"));
  EXPECT_THAT(error(R"("seed":5)", R"("seed":)" + std::string(100000, '[')).message, HasSubstr("nesting of the JSON"));
  EXPECT_THAT(error(R"("seed":5)", R"("seed":1e39)").message, HasSubstr("unsigned 64-bit integer, not 1e+39"));
  EXPECT_THAT(error(R"("seed":5)", R"("seed":-1)").message, HasSubstr("unsigned 64-bit integer, not -1"));
  EXPECT_THAT(error(R"("vgprs":)", R"("vgprs":4294967296,"x":)").message,
              HasSubstr("unsigned 32-bit integer, not 4294967296"));
  EXPECT_THAT(error(R"("compute")", R"("cooking")").message, HasSubstr("line 2"));
  EXPECT_THAT(error("shrike-ir 1", "shrike-ir one").message, HasSubstr("line 3"));
}

}  // namespace
}  // namespace shrike::validate
