#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <png.h>

#include <limits>

#include "runtime/base/random.h"
#include "runtime/raster/framebuffer.h"
#include "runtime/raster/interface.h"
#include "runtime/raster/triangle.h"
#include "runtime/source/glsl.h"

namespace shrike::raster {
namespace {

using testing::ElementsAre;

constexpr int32_t kSide = 8;

std::vector<Triangle> Prepare(const std::array<ClipPosition, 3>& positions) {
  return Triangle::SetUp(positions, {.width = kSide, .height = kSide}, kSide, kSide);
}

// Fans of four triangles around a point cover the screen, often with edges through pixel centres, and sometimes with
// corners past the guard band.
TEST(Triangle, SharedEdgesCoverEachPixelOnce) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const double reach = random.Pick({1.0, 3.0, 1e6});
    const std::array<ClipPosition, 4> ring = {
        {{-reach, -reach, 0, 1}, {reach, -reach, 0, 1}, {2 * reach, 2 * reach, 0, 2}, {-reach, reach, 0, 1}}};
    const ClipPosition center = {random.Between(-7, 7) / 8.0, random.Between(-7, 7) / 8.0, 0.5, 1};
    std::vector<int> counts(kSide * kSide);
    for (size_t i = 0; i < ring.size(); ++i) {
      std::array positions = {center, ring[i], ring[(i + 1) % 4]};
      if (random.OneIn(2)) std::swap(positions[0], positions[1]);
      for (const Triangle& triangle : Prepare(positions)) {
        for (int32_t pixel = 0; pixel < kSide * kSide; ++pixel)
          counts[pixel] += triangle.Covers(pixel % kSide, pixel / kSide);
      }
    }
    ASSERT_THAT(counts, testing::Each(1)) << round;
  }
}

TEST(Triangle, FacesAsVulkanSays) {
  EXPECT_TRUE(Prepare({{{-1, -1, 0, 1}, {-1, 1, 0, 1}, {1, 1, 0, 1}}})[0].front_facing());
  EXPECT_FALSE(Prepare({{{-1, -1, 0, 1}, {1, 1, 0, 1}, {-1, 1, 0, 1}}})[0].front_facing());
}

TEST(Triangle, DropsWhatCannotBeSeen) {
  const double infinity = std::numeric_limits<double>::infinity();
  EXPECT_TRUE(Prepare({{{0, 0, 0, 1}, {1, 1, 0, 1}, {-1, -1, 0, 1}}}).empty());
  EXPECT_TRUE(Prepare({{{0, 0, 0, -1}, {1, 0, 0, -1}, {0, 1, 0, -1}}}).empty());
  EXPECT_TRUE(Prepare({{{0, 0, 0, 0}, {1, 0, 0, 1}, {0, 1, 0, 1}}}).empty());
  EXPECT_TRUE(Prepare({{{infinity, 0, 0, 1}, {1, 0, 0, 1}, {0, 1, 0, 1}}}).empty());
}

TEST(Interface, AssignsLocations) {
  const std::string_view glsl = R"(#version 450
struct Pair { float first; int second; };
layout(location = 1, component = 3) noperspective in float lone;
layout(location = 2) flat in dvec3 wide;
layout(location = 4) flat in Pair pairs[2];
void main() { gl_SampleMask[0] = 1; }
)";
  const Interface interface =
      ScanInterface({CompileGlsl(glsl, Stage::kFragment).value(), "main", Stage::kFragment, {}}).value();
  std::vector<uint32_t> words;
  words.reserve(interface.inputs.varyings.size());
  for (const Varying& varying : interface.inputs.varyings) words.push_back((varying.offset - kBuiltInBytes) / 4);
  ASSERT_THAT(words, ElementsAre(7, 8, 10, 12, 16, 20, 24, 28));
  EXPECT_EQ(interface.inputs.varyings[0].interpolation, Interpolation::kNoPerspective);
  EXPECT_EQ(interface.inputs.varyings[3].channel, 2);
  EXPECT_EQ(interface.inputs.stride, LocationOffset(8));
  EXPECT_TRUE(interface.outputs.sample_mask);
}

TEST(Framebuffer, EncodesPng) {
  const Bytes file = EncodePng({image::FindFormat("B8G8R8A8_SRGB")->format, 1, 2, {1, 2, 3, 4, 50, 60, 70, 80}});
  png_image png = {.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(png_image_begin_read_from_memory(&png, file.data(), file.size()));
  ASSERT_EQ(png.height, 2);
  Bytes rgba(8);
  ASSERT_TRUE(png_image_finish_read(&png, nullptr, rgba.data(), 0, nullptr));
  EXPECT_THAT(rgba, ElementsAre(3, 2, 1, 4, 70, 60, 50, 80));
}

}  // namespace
}  // namespace shrike::raster
