#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "runtime/image/format.h"
#include "tests/runtime/amber/fake_engine.h"

namespace shrike::amber {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kHead = "#!amber\nSHADER compute shader GLSL\n#version 450\nvoid main() {}\nEND\n";

// Adds the number of workgroups along x to the first word of the first descriptor.
void AddWorkgroups(const Case& launch, Contents& contents) {
  const Descriptor& descriptor = launch.descriptors[0];
  Bytes& bytes = contents[*descriptor.memory];
  StoreBits(bytes, descriptor.offset, 4, LoadBits(bytes, descriptor.offset, 4) + launch.workgroups[0]);
}

TEST(Expect, JudgesAsAmberDoes) {
  const std::string buffers = R"(#!amber
BUFFER i DATA_TYPE int8 DATA -1 5 END
BUFFER v DATA_TYPE vec3<float> DATA 1 2 3 0.1 nan 100 END
BUFFER a DATA_TYPE B8G8R8A8_UNORM WIDTH 2 HEIGHT 1 DATA 0 0 255 255  0 64 255 255 END
BUFFER b DATA_TYPE B8G8R8A8_UNORM WIDTH 2 HEIGHT 1 DATA 0 64 255 255  0 0 255 255 END
BUFFER c DATA_TYPE B8G8R8A8_UNORM WIDTH 2 HEIGHT 1 DATA 0 0 255 255  0 0 255 255 END
EXPECT )";
  const std::pair<std::string, std::string> cases[] = {
      {"i IDX 0 EQ -1 5", ""},
      {"i IDX 0 EQ 0 0", R"("i" at byte 0: expected 0, found -1 (2 of 2 values are wrong))"},
      {"i IDX 0 LT 0 6", ""},
      {"i IDX 1 GT 5", R"("i" at byte 1: expected greater than 5, found 5)"},
      {"i IDX 1 NE 5", R"("i" at byte 1: expected other than 5, found 5)"},
      {"i IDX 1 TOLERANCE 1 EQ 6", ""},
      {"v IDX 0 EQ 1 2 3 0.1 nan", ""},
      {"v IDX 16 EQ 0.1000001", R"("v" at byte 16: expected 0.1000001, found 0.1)"},
      {"v IDX 20 TOLERANCE 9 EQ 0", R"("v" at byte 20: expected 0 within 9, found nan)"},
      {"v IDX 0 TOLERANCE 0 0.5 EQ 1 2.5", ""},
      {"v IDX 24 TOLERANCE 1% EQ 101", ""},
      {"v IDX 24 TOLERANCE 1% EQ 99", R"("v" at byte 24: expected 99 within 1%, found 100)"},
      {"a IDX 0 0 SIZE 1 1 EQ_RGBA 255 0 0 255", ""},
      {"a IDX 0 0 SIZE 2 1 EQ_RGB 255 0 0", R"("a" at pixel 1, 0: expected 255 0 0, found 255 64 0)"},
      {"a IDX 0 0 SIZE 2 1 EQ_RGB 255 0 0 TOLERANCE 0 0.26 0", ""},
      {"a EQ_BUFFER c", R"("a" at byte 5: expected 0 as in "c", found 64)"},
      {"a RMSE_BUFFER b TOLERANCE 32", ""},
      {"a RMSE_BUFFER b TOLERANCE 31", R"("a" against "b": expected a root mean square error of at most 31, found 32)"},
      {"a EQ_HISTOGRAM_EMD_BUFFER b TOLERANCE 0", ""},
      {"a EQ_HISTOGRAM_EMD_BUFFER c TOLERANCE 0.1",
       R"("a" against "c": expected a histogram distance of at most 0.1, found 0.125)"},
  };
  for (const auto& [expectation, failure] : cases) {
    EXPECT_EQ(FakeEngine().Run(buffers + expectation), failure.empty() ? "" : "line 7: " + failure) << expectation;
  }
}

TEST(Compute, RepeatsCopiesAndDerives) {
  FakeEngine engine;
  engine.functions[Stage::kCompute] = AddWorkgroups;
  EXPECT_EQ(engine.Run(kHead + R"(
BUFFER a DATA_TYPE uint32 SIZE 2 FILL 10
BUFFER b DATA_TYPE uint32 SIZE 2 FILL 0
PIPELINE compute first
  ATTACH shader SPECIALIZE 3 AS float 1.0
  BIND BUFFER a AS storage DESCRIPTOR_SET 0 BINDING 0
END
DERIVE_PIPELINE second FROM first
  BIND BUFFER b AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 OFFSET 4
END
REPEAT 3
  RUN first 2 1 1
END
COPY a TO b
RUN second 5 1 1
EXPECT a IDX 0 EQ 16 10
EXPECT b IDX 0 EQ 16 15
)"),
            "");
  EXPECT_EQ(engine.outcome.expectations, 2);
  ASSERT_EQ(engine.loaded.size(), 1);
  EXPECT_EQ(engine.loaded[0].specialization, (Specialization{{3, 0x3f800000}}));
}

TEST(Compute, DescribesEveryKindOfBinding) {
  FakeEngine engine;
  ASSERT_EQ(engine.Run(kHead + R"(
BUFFER a DATA_TYPE uint32 SIZE 8 FILL 1
IMAGE i FORMAT R32_UINT MIP_LEVELS 3 DIM_2D WIDTH 4 HEIGHT 4
SAMPLER s MIN_FILTER linear
PIPELINE compute p
  ATTACH shader
  BIND SAMPLER s DESCRIPTOR_SET 2 BINDING 0
  BIND BUFFER_ARRAY a a AS storage DESCRIPTOR_SET 0 BINDING 1 DESCRIPTOR_OFFSET 4 8 DESCRIPTOR_RANGE 12 -1
  BIND BUFFER a AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 2
  BIND BUFFER i AS combined_image_sampler SAMPLER s DESCRIPTOR_SET 1 BINDING 0 BASE_MIP_LEVEL 1
  BIND BUFFER a AS push_constant
END
RUN p 1 1 1
)"),
            "");
  const Format format = image::FindFormat("R32_UINT")->format;
  const SamplerState sampler = {.min_filter = Filter::kLinear, .compare = CompareOp::kNever, .max_lod = 1};
  const ImageState texels = {.format = format, .dim = ImageDim::kBuffer, .extent = {8, 1, 1}};
  const ImageState levels = {.format = format, .extent = {2, 2, 1}, .levels = 2};
  const Case& launch = engine.launches[0];
  EXPECT_THAT(
      launch.descriptors,
      ElementsAre(Descriptor{.binding = 1, .memory = 0, .offset = 4, .size = 12},
                  Descriptor{.binding = 1, .element = 1, .memory = 0, .offset = 8, .size = 24},
                  Descriptor{.binding = 2, .memory = 0, .size = 32, .image = texels},
                  Descriptor{.set = 1, .memory = 1, .offset = 64, .size = 20, .image = levels, .sampler = sampler},
                  Descriptor{.set = 2, .sampler = sampler}));
  EXPECT_EQ(LoadBits(launch.contents[*launch.push_constants], 28, 8), 1);
}

TEST(Compute, GivesAShaderThatPrintsALog) {
  FakeEngine engine;
  ASSERT_EQ(engine.Run(R"([compute shader]
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3, local_size_y_id = 0, local_size_y = 2) in;
void main() { debugPrintfEXT("hello"); }
[test]
compute 5 1 1
)"),
            "");
  EXPECT_EQ(engine.launches[0].contents[engine.launches[0].print_log->memory].size(), 30 * kPrintLogBytes);
}

TEST(Compute, AFaultEndsTheRun) {
  const std::string commands = "PIPELINE compute p\nATTACH shader\nEND\nRUN p 1 1 1\nRUN p 1 1 1\n";
  FakeEngine engine;
  engine.fault = Fault{Fault::Kind::kOutOfBounds, "load", "byte 9"};
  EXPECT_EQ(engine.Run(kHead + commands), "line 9: load: byte 9");
  EXPECT_EQ(engine.launches.size(), 1);
  EXPECT_THAT(engine.Run(kHead + commands + "DEVICE_FEATURE robustBufferAccess"),
              HasSubstr("unsupported: line 9: robust access"));
}

TEST(Compute, RunsVkScript) {
  FakeEngine engine;
  engine.functions[Stage::kCompute] = AddWorkgroups;
  EXPECT_EQ(engine.Run(R"(# A comment
[require]
shaderInt64
[compute shader]
#version 450
void main() {}
[test]
ssbo 1 3
ssbo 1 subdata int 0 -7 8
uniform ubo 2:0 mat2 0 1 2 3 4
uniform uint 4 9
compute entrypoint main
compute 2 1 1
probe ssbo ivec2 0:1 0 == -5 8
tolerance 10%
probe ssbo float 2:0 16 ~= 3.2
probe ssbo int 1 8 > 0
)"),
            R"(line 17: "0:1" at byte 8: expected greater than 0, found 0)");
  const Case& launch = engine.launches[0];
  EXPECT_EQ(launch.descriptors[0].size, 12);
  EXPECT_EQ(LoadBits(launch.contents[*launch.push_constants], 4, 4), 9);
}

}  // namespace
}  // namespace shrike::amber
