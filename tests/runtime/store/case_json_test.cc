#include "runtime/store/case_json.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "runtime/base/file.h"
#include "runtime/image/format.h"

namespace shrike {
namespace {

using ::testing::HasSubstr;

std::string Version1Sample() { return DecodeText(ReadFile("tests/runtime/store/case_v1.json").value()); }

TEST(CaseJsonTest, ReadsVersion1) {
  const Bytes zeros(256);
  const ImageState image = {image::FindFormat("R8_SNORM")->format, ImageDim::k1D, {2, 1, 1}, 2, 2, 1};
  const SamplerState sampler = {
      .mag_filter = Filter::kLinear,
      .mip_filter = Filter::kLinear,
      .address = {AddressMode::kMirroredRepeat, AddressMode::kClampToBorder, AddressMode::kMirrorClampToEdge},
      .border = BorderColor::kOpaqueWhite,
      .compare = CompareOp::kGreaterOrEqual,
      .lod_bias = -0.1F,
      .min_lod = 0.5F,
      .max_lod = 3,
      .unnormalized = true};
  const Case expected = {
      .stage = Stage::kGeometry,
      .invocations = 1,
      .vertices_per_primitive = 1,
      .max_emitted_vertices = 1,
      .inputs = RecordTable{2, 256},
      .vertex_inputs = RecordTable{3, 256},
      .outputs = RecordTable{4, 256},
      .emitted = RecordTable{5, 256},
      .print_log = RecordTable{6, 256},
      .push_constants = 1,
      .descriptors = {{.binding = 3, .memory = 0, .offset = 4, .size = 4},
                      {.set = 1, .memory = 0, .size = 6, .image = image, .sampler = sampler}},
      .contents = {{0, 1, 127, 128, 254, 255, 10, 11}, {42, 0, 0, 0}, zeros, zeros, zeros, zeros, zeros}};
  EXPECT_TRUE(ReadCase(Version1Sample()).value() == expected);
  EXPECT_TRUE(ReadCase("\xef\xbb\xbf" + Version1Sample() + "\r\n").value() == expected);
  EXPECT_TRUE(ReadCase(WriteCase(expected)).value() == expected);
}

TEST(CaseJsonTest, NamesThePlaceAndCauseOfDamage) {
  struct Damage {
    std::string_view from;
    std::string_view to;
    std::string_view message;
  };
  for (const Damage& damage : std::to_array<Damage>({
           {R"("version": 1)", R"("version": 2)", "case.version: 2"},
           {R"("version": 1,)", "", "an object with a version"},
           {R"("geometry",)", R"("geometry")", "line 4"},
           {"geometry", "hull", R"(case.stage: unknown name "hull")"},
           {"geometry", "vertex", "vertex_inputs: a vertex case must not have"},
           {"geometry", "fragment", "whole quads"},
           {R"("emitted")", R"("emited")", R"(unknown member "emited")"},
           {R"("invocations": 1,)", "", R"("invocations" is missing)"},
           {R"("invocations": 1)", R"("invocations": -1)", "case.invocations: expected an unsigned"},
           {R"("invocations": 1)", R"("invocations": 2)", "inputs: its memory is too small"},
           {R"(s_per_primitive": 1)", R"(s_per_primitive": 0)", "whole primitives"},
           {R"("subgroup_size": 32)", R"("subgroup_size": 24)", "power of two"},
           {"[1, 1, 1]", "[1, 1]", "expected 3 elements"},
           {"[1, 1, 1]", "[65536, 65536, 0]", "the number of workgroups is"},
           {R"(2, "stride": 256)", R"(2, "stride": 0)", "not the size of a record"},
           {R"(6, "stride": 256)", R"(6, "stride": 4)", "print_log: it is not"},
           {R"("memory": 3)", R"("memory": 2)", "memory 2 has another use"},
           {R"("push_constants": 1)", R"("push_constants": 7)", "there is no memory 7"},
           {R"("set": 1)", R"("set": 0)", "not sorted"},
           {R"("element": 0)", R"("element": 1)", "expected element 0"},
           {R"("offset": 4)", R"("offset": 4294967295)", "pass the memory's end"},
           {R"("size": 6)", R"("size": 5)", "too small for its image"},
           {R"("1d")", R"("cube")", "descriptors[1]: the image has faces"},
           {"-0.1", "1e99", "not finite"},
           {"2a000000", "2a00000", "contents[1]: expected two hexadecimal"},
           {"2a000000", "2a0000-1", "expected hexadecimal digits"},
       })) {
    std::string text = Version1Sample();
    text.replace(text.find(damage.from), damage.from.size(), damage.to);
    const Result<Case> launch = ReadCase(text);
    ASSERT_FALSE(launch) << damage.message;
    EXPECT_THAT(launch.error().message, HasSubstr(damage.message));
  }
}

TEST(CaseJsonTest, RefusesDeviceWordsThatAreSet) {
  Case launch = ReadCase(Version1Sample()).value();
  launch.contents[launch.outputs->memory][slot::kEmittedCount] = 9;
  EXPECT_THAT(ReadCase(WriteCase(launch)).error().message, HasSubstr("the device's words in record 0"));
}

TEST(CaseJsonTest, RefusesDeepNesting) {
  EXPECT_THAT(ReadCase(std::string(1 << 20, '[')).error().message, HasSubstr("nesting of the JSON"));
  EXPECT_FALSE(ReadCase(std::string(100000, '[') + std::string(100000, ']')));
}

}  // namespace
}  // namespace shrike
