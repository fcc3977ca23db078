// The device against values worked out from the specifications, and faults planted in the passes that it judges.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/ir/builder.h"
#include "compiler/passes/state/state.h"
#include "oracle/inputs/make_case.h"
#include "oracle/inputs/make_state.h"
#include "runtime/image/format.h"
#include "runtime/state/access.h"
#include "runtime/state/blend.h"
#include "runtime/state/device.h"
#include "runtime/store/case_json.h"
#include "tests/support/planted.h"
#include "validate/ir/validator.h"
#include "validate/judge/job_state.h"
#include "validate/judge/judge.h"
#include "validate/pipeline/check.h"

namespace shrike::validate {
namespace {

using state::FloatAsWord;
using state::WordAsFloat;

Format Named(std::string_view name) { return image::FindFormat(name)->format; }

std::vector<float> Fetched(VertexFormat attribute, uint64_t raw) {
  Case launch = {.stage = Stage::kVertex, .invocations = 1, .inputs = RecordTable{0, LocationOffset(1)}};
  launch.state = SharedState({.vertex_formats = {attribute}});
  StoreBits(launch.contents.emplace_back(LocationOffset(1)), LocationOffset(0), 8, raw);
  const Case seen = state::BeforeShader(launch);
  std::vector<float> values(4);
  std::memcpy(values.data(), &seen.contents[0][LocationOffset(0)], 16);
  return values;
}

TEST(DeviceStateTest, FetchesAttributes) {
  using ::testing::ElementsAre;
  EXPECT_THAT(Fetched({0, Named("B8G8R8A8_UNORM")}, 0x66ff0033), ElementsAre(1, 0, 0.2F, 0.4F));
  EXPECT_THAT(Fetched({0, Named("R8G8_SNORM")}, 0x7f80), ElementsAre(-1, 1, 0, 1));
  EXPECT_THAT(Fetched({0, Named("A2B10G10R10_SSCALED_PACK32")}, 2U << 30 | 0x3ff << 20 | 0x200 << 10 | 5),
              ElementsAre(5, -512, -1, -2));
  EXPECT_THAT(Fetched({0, Named("R32G32_SINT"), true}, 0xffff8000'00018000), ElementsAre(1.5, -0.5, 0, 1));
}

TEST(DeviceStateTest, BlendsAndCombines) {
  const Bytes destination = {51, 255, 0, 102};
  const state::BlendInputs inputs = {.source = {FloatAsWord(2), FloatAsWord(0.2), std::nullopt, FloatAsWord(0.25)},
                                     .destination = destination};
  Attachment attachment = {.format = Named("R8G8B8A8_UNORM"),
                           .color = {{BlendOp::kAdd, BlendFactor::kSrcAlpha, BlendFactor::kOneMinusDstAlpha}},
                           .alpha = {{BlendOp::kReverseSubtract, BlendFactor::kSrcAlphaSaturate, BlendFactor::kOne}}};
  const auto channel = [&](uint32_t c) { return state::BlendChannel(attachment, inputs, c).value(); };
  const auto number = [&](uint32_t c) { return WordAsFloat(channel(c).bits.value()); };
  EXPECT_NEAR(number(0), 1 * 0.25 + 0.2 * 0.6, 1e-6);
  EXPECT_NEAR(number(3), 0.4 - 0.25, 1e-6);
  EXPECT_EQ(channel(0).tolerance, 1 / 255.0);
  EXPECT_EQ(channel(2).bits, std::nullopt);
  attachment.logic = LogicOp::kAndInverted;
  EXPECT_NEAR(number(1), (~51 & 255) / 255.0, 1e-6);
  attachment.masked = 4;
  EXPECT_EQ(channel(2).bits, 0);
}

TEST(DeviceStateTest, TilesSamples) {
  const ImageState image = {.format = Named("R8_UINT"), .extent = {2, 1, 1}, .samples = 4};
  const Case launch = {.descriptors = {{.memory = 0, .size = 8, .image = image}},
                       .state = SharedState({.multisampled_images = {{{}, 2, 2}}}),
                       .contents = {{0, 1, 2, 3, 10, 11, 12, 13}}};
  const Case moved = state::MoveState(launch, StateKind::kMultisampledImages);
  EXPECT_THAT(state::BytesOf(moved, moved.descriptors[0]), ::testing::ElementsAre(0, 1, 10, 11, 2, 3, 12, 13));
  EXPECT_TRUE(moved.state.empty());
}

Job CopyingJob(std::string_view stage, std::string_view state_text, const passes::Pass& pass) {
  const std::string text = fmt::format(R"(shrike-ir 1
shader stage={}
var @in: f32x4 mode=input offset=256
var @out: f32x4 mode=output offset=256
entry function @main {{
  %zero:32 = const 0
  %color:32x4 = load %zero mode=input base=256
  store %zero, _, %color mode=output base=256
}})",
                                       stage);
  Job job = {.program = LoadIr(text).value(),
             .subjects = {PassesUse({"opt_cse", std::string(pass.name), "opt_cse"}), Gfx10Use()},
             .outside_pass = &pass};
  job.cases = {MakeCase(InterfaceOf(job.program).value(), 0, oracle::InputStyle::kSmall).value()};
  oracle::InstallState(*ReadState(state_text).value(), 0, job.cases[0]);
  return job;
}

constexpr std::string_view kBlending =
    R"({"attachments": [{"format": "R8G8B8A8_UNORM", "color": {"op": "add", "src": "dst_alpha", "dst": "zero"}}]})";
constexpr std::string_view kSnorm = R"({"vertex_formats": [{"format": "R16G16_SNORM"}]})";

std::string Outcome(std::string_view stage, std::string_view state_text, std::string_view name,
                    bool (*planted)(passes::PassContext&) = nullptr) {
  passes::Pass pass = *passes::ParseStep(name).value().pass;
  if (planted != nullptr) pass.run = planted;
  const auto outcome = [&](bool fast) {
    const Report report = Check(CopyingJob(stage, state_text, pass), {.fast = fast});
    return report.finding ? report.finding->signature() : std::string(VerdictName(report.verdict)) + report.message;
  };
  EXPECT_EQ(outcome(true), outcome(false));
  return outcome(false);
}

TEST(DeviceStateTest, CatchesAWrongBlendFactor) {
  EXPECT_EQ(Outcome("fragment", kBlending, "lower_blend"), "pass");
  const auto wrong_factor = [](passes::PassContext& context) {
    DeviceState state = *context.state;
    state.attachments[0].color.value().src = BlendFactor::kDstColor;
    passes::PassContext misled = context;
    misled.state = &state;
    return passes::LowerBlend(misled);
  };
  EXPECT_EQ(Outcome("fragment", kBlending, "lower_blend", wrong_factor), "wrong_result/lower_blend/device state");
}

TEST(DeviceStateTest, CatchesAWrongNormalization) {
  EXPECT_EQ(Outcome("vertex", kSnorm, "lower_vertex_formats"), "pass");
  const auto by_a_power_of_two = [](passes::PassContext& context) {
    passes::LowerVertexFormats(context);
    const ir::InstrId quotient = shrike::testing::FindInstr(context.shader, ir::Op::kFdiv);
    context.shader.SetSrc(quotient, 1, ir::Builder::Replacing(context.shader, quotient).Float(32768));
    return true;
  };
  EXPECT_EQ(Outcome("vertex", kSnorm, "lower_vertex_formats", by_a_power_of_two),
            "wrong_result/lower_vertex_formats/device state");
}

TEST(DeviceStateTest, CatchesAPassThatDoesNothing) {
  const auto idle = [](passes::PassContext&) { return false; };
  EXPECT_EQ(Outcome("fragment", R"({"clip_planes": 255})", "lower_clip", idle), "wrong_result/lower_clip/device state");
  EXPECT_EQ(Outcome("fragment", R"({"two_sided_colors": [{"front": 0, "back": 1}]})", "lower_two_sided_color", idle),
            "wrong_result/lower_two_sided_color/device state");
}

TEST(DeviceStateTest, IsMadeForAPassThatNeedsIt) {
  passes::Pass idle = *passes::ParseStep("lower_two_sided_color").value().pass;
  idle.run = [](passes::PassContext&) { return false; };
  Job job = CopyingJob("fragment", "{}", idle);
  job.cases.clear();
  EXPECT_EQ(StateToCompile(job).value()->two_sided_colors.size(), 1);
  const Report report = Check(job);
  EXPECT_EQ(report.verdict, Verdict::kFinding);
  // The reproducer holds the state, and the real pass gets through it.
  const Job replay = ReadCaseFile(AsBytes(report.reproducer)).value();
  EXPECT_EQ(replay.cases.at(0).state->two_sided_colors.size(), 1);
  EXPECT_EQ(Check(replay).verdict, Verdict::kPass);
}

TEST(DeviceStateTest, IsStoredAndValidated) {
  Job job = CopyingJob("fragment", kBlending, *passes::ParseStep("lower_blend").value().pass);
  const std::string text = WriteCase(job.cases[0]);
  EXPECT_TRUE(ReadCase(text).value() == job.cases[0]);
  const auto error = [&](std::string_view from, std::string_view to) {
    return ReadCase(std::string(text).replace(text.rfind(from), from.size(), to)).error().message;
  };
  using ::testing::HasSubstr;
  EXPECT_THAT(error("dst_alpha", "dst_beta"), HasSubstr("case.state.attachments[0].color.src: unknown name"));
  EXPECT_THAT(error("dst_alpha", "src1_alpha"), HasSubstr("state.attachments[0]: the second source lies outside"));
  EXPECT_THAT(error("R8G8B8A8_UNORM", "R8_UNORM"), HasSubstr("state.attachments[0]: its image"));
  job.cases.push_back(job.cases[0]);
  job.cases[1].state = {};
  EXPECT_THAT(Check(job).message, HasSubstr("differ in their device state"));
}

}  // namespace
}  // namespace shrike::validate
