#include "fuzz/triage/report/page.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fuzz/targets/rule_coverage.h"
#include "fuzz/triage/explain.h"
#include "fuzz/triage/report/html.h"
#include "runtime/raster/framebuffer.h"
#include "tests/support/planted.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(PageTest, TextStaysText) {
  EXPECT_EQ(Html("<p title=\"{}\">{}{}", "\"'&", Html("<b>{}</b>", "</b>"), 7).markup(),
            "<p title=\"&quot;&#39;&amp;\"><b>&lt;/b&gt;</b>7");
  // A byte that is not UTF-8, an escape, and the mark that reverses text.
  EXPECT_EQ(EscapeHtml("\xc3\xa9 \xff \x1b \u202e\t\\\n"), "\xc3\xa9 \\xff \\x1b \\u202e\t\\\n");
}

TEST(PageTest, ShowsTheRecord) {
  const TableRule rule = TableRules().front();
  Record record = {.seconds = 100};
  record.targets["ir"] = {.edges = 8000,
                          .verdicts = {{"pass", 1500}, {"inconclusive", 400}, {"invalid", 100}},
                          .causes = {{"inconclusive", {{"a <race>", 300}}}},
                          .samples = {{0, 0, 0}, {50, 2000, 1000}, {100, 2000, 2000}}};
  record.passes[std::string(rule.pass)] = {1234, {{std::string(rule.text), 56789}}};
  const std::string page = WritePage({.record = record});
  EXPECT_THAT(page, AllOf(HasSubstr("no findings"), HasSubstr("2,000 of 8,000 edges, 25.0%"),
                          HasSubstr("40.0 inputs a second"), HasSubstr(R"(<polyline points="230.0,68.0 418.0,8.0 ")")));
  EXPECT_THAT(page, AllOf(HasSubstr("5.0% invalid"), ContainsRegex("15.0%<td>300[^\n]*a &lt;race&gt;"),
                          ContainsRegex("5.0%<td>100[^\n]*rarer causes")));
  EXPECT_THAT(page, AllOf(ContainsRegex("opt_algebraic[^\n]*1 of [0-9]+ rules[^\n]*1,234[^\n]*56,789"),
                          HasSubstr(EscapeHtml(rule.text)), ContainsRegex("Never fired[^\n]*opt_cse")));
}

TEST(PageTest, ShowsThePartsOfAWrongResult) {
  const passes::Pass swap = {.name = "swap", .run = [](passes::PassContext& context) {
                               const ir::InstrId instr = testing::FindInstr(context.shader, ir::Op::kIsub);
                               if (context.MayRewrite("first")) context.shader[instr].op = ir::Op::kIadd;
                               if (context.MayRewrite("second")) context.shader[instr].op = ir::Op::kImul;
                               return true;
                             }};
  validate::Job job = testing::JobWith(&swap);
  job.cases = SeededCases(job);
  validate::Finding finding = validate::Check(job).finding.value();
  Explain(job, finding);
  const std::string page = WritePage({.findings = {{{"/it's here.case", "/it's here.case", finding}}}});
  EXPECT_THAT(page, AllOf(HasSubstr("IR diff of swap"), ContainsRegex("<del>- [^\n]* isub "),
                          ContainsRegex("<ins>\\+ [^\n]* iadd "), ContainsRegex("after: [^\n]* iadd ")));
  EXPECT_THAT(page, AllOf(ContainsRegex("Words that differ[^\n]*\nset 0 binding 1"),
                          HasSubstr(EscapeHtml(R"(shrike repro '/it'\''s here.case')"))));
}

Bytes PngOf(uint32_t width, uint32_t height, const Bytes& rgba) {
  return raster::EncodePng({image::FindFormat("R8G8B8A8_UNORM")->format, width, height, rgba});
}

TEST(PicturesTest, ShowTheLayerThatHoldsTheMismatch) {
  const ImageState state = {image::FindFormat("R8_UNORM")->format, ImageDim::k2D, {4, 1, 1}, 2, 2};
  const Case launch = {.descriptors = {{.memory = 0, .offset = 4, .size = 12, .image = state}}};
  Contents wrong = {Bytes(16)};
  wrong[0][15] = 255;
  const Pictures pictures = DrawMismatch(launch, {0, 0, 15, Bytes(16), wrong[0]}).value();
  EXPECT_EQ(pictures.expected, PngOf(2, 1, {0, 0, 0, 255, 0, 0, 0, 255}));
  EXPECT_EQ(pictures.actual, PngOf(2, 1, {0, 0, 0, 255, 255, 0, 0, 255}));
  EXPECT_EQ(pictures.difference, PngOf(2, 1, {0, 0, 0, 255, 255, 0, 0, 255}));
  EXPECT_FALSE(DrawMismatch(launch, {0, 0, 3, Bytes(16), wrong[0]}));
}

TEST(PicturesTest, PutEachFragmentAtItsPixel) {
  constexpr uint32_t kStride = LocationOffset(1);
  Case launch = {.stage = Stage::kFragment, .invocations = 2};
  launch.inputs = {launch.AddMemory(Bytes(2 * kStride)), kStride};
  launch.outputs = {launch.AddMemory(Bytes(2 * kStride)), kStride};
  StoreBits(launch.contents[0], slot::kPosition, 4, std::bit_cast<uint32_t>(7.5F));
  StoreBits(launch.contents[0], kStride + slot::kPosition, 4, std::bit_cast<uint32_t>(5.5F));
  Contents wrong = launch.contents;
  StoreBits(wrong[1], LocationOffset(0, 1), 4, std::bit_cast<uint32_t>(1.0F));
  const Pictures pictures = DrawMismatch(launch, {0, 1, LocationOffset(0, 1), launch.contents[1], wrong[1]}).value();
  EXPECT_EQ(pictures.actual, PngOf(3, 1, {0, 0, 0, 255, 0, 0, 0, 0, 0, 255, 0, 255}));
  EXPECT_EQ(pictures.difference, PngOf(3, 1, {0, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 255}));
}

}  // namespace
}  // namespace shrike::fuzz
