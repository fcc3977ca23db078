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

TEST(CaseFileTest, Version1OpensWhole) {
  for (const std::string name : {"version1_ir.case", "version1_spirv.case", "version1_vec4.case"}) {
    const Job job = ReadCaseFile(AsBytes(Sample(name))).value();
    EXPECT_EQ(WriteCaseFile(job), Sample(name));
    EXPECT_EQ(job.seed, 5);
    EXPECT_EQ(job.recipe.isa, name.contains("vec4") ? Isa::kVec4 : Isa::kGfx10);
    EXPECT_EQ(job.cases.size(), 1);
    EXPECT_EQ(Check(job).verdict, Verdict::kPass);
  }
}

TEST(CaseFileTest, IsRecognisedWithoutItsExtensionAndAsAnEditorSavesIt) {
  const std::string text = "\xef\xbb\xbf" + Replaced(Sample("version1_ir.case"), "\n", "\r\n");
  EXPECT_EQ(WriteCaseFile(LoadJobs("crash-1234", AsBytes(text))->front()), Sample("version1_ir.case"));
}

TEST(CaseFileTest, ErrorsGivePlaceAndCause) {
  const auto error = [](std::string_view from, std::string_view to) {
    return ReadCaseFile(AsBytes(Replaced(Sample("version1_ir.case"), from, to))).error();
  };
  EXPECT_EQ(error(R"("shrike_case":1)", R"("shrike_case":2)").kind, Error::Kind::kUnsupported);
  EXPECT_THAT(error("opt_dce", "opt_magic").message, HasSubstr("line 1: there is no pass named \"opt_magic\""));
  EXPECT_THAT(error(R"("seed":5)", R"("seed":"five")").message, HasSubstr("line 1"));
  EXPECT_THAT(error(R"("seed":5)", R"("seed":)" + std::string(100000, '[')).message, HasSubstr("nesting of the JSON"));
  EXPECT_THAT(error(R"("seed":5)", R"("seed":5,"vec4":{})").message, HasSubstr("two back ends"));
  EXPECT_THAT(error(R"("seed":5)", R"("seed":1e39)").message, HasSubstr("unsigned 64-bit integer, not 1e+39"));
  EXPECT_THAT(error(R"("seed":5)", R"("seed":-1)").message, HasSubstr("unsigned 64-bit integer, not -1"));
  EXPECT_THAT(error(R"("vgprs":)", R"("vgprs":4294967296,"x":)").message,
              HasSubstr("unsigned 32-bit integer, not 4294967296"));
  EXPECT_THAT(error(R"("compute")", R"("cooking")").message, HasSubstr("line 2"));
  EXPECT_THAT(error("shrike-ir 1", "shrike-ir one").message, HasSubstr("line 3"));
}

}  // namespace
}  // namespace shrike::validate
