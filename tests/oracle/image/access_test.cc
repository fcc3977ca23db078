#include "oracle/image/access.h"

#include <gtest/gtest.h>

#include "tests/oracle/image/test_image.h"

namespace shrike::oracle {
namespace {

constexpr ImageState kRow = {.dim = ImageDim::k1D, .extent = {4, 1, 1}};

ImageAccess Write(TestImage& image, const Value& x, const std::vector<Value>& texel,
                  Precision precision = Precision::kOurs) {
  return WriteTexel(image.Tracked(precision), {.coordinate = {&x, 1}}, texel);
}

TexelResult Read(TestImage& image, const Value& x) { return ReadTexel(image.Tracked(), {.coordinate = {&x, 1}}); }

TEST(AccessTest, JudgesEachNormalisedChannelOnItsOwn) {
  TestImage image("B8G8R8A8_UNORM", kRow);
  Write(image, Integer(1), {FloatRange(0.1999, 0.2001), FloatRange(0.099, 0.101), Value::Unknown(0, 32), Float(7)});
  EXPECT_EQ(image.stored.at(6), Value::Exact(51, 8));
  for (uint64_t code = 24; code < 28; ++code) EXPECT_EQ(image.stored.at(5).Admits(code), code == 25 || code == 26);
  EXPECT_TRUE(image.stored.at(4).unknown());
  EXPECT_EQ(image.stored.at(7), Value::Exact(255, 8));

  const TrackedTexel texel = Read(image, Integer(1)).texel;
  EXPECT_EQ(texel[0], Float(0.2));
  EXPECT_TRUE(texel[1].Admits(Float(26 / 255.0).bits));
  EXPECT_FALSE(texel[1].Admits(Float(27 / 255.0).bits));
  EXPECT_TRUE(texel[2].unknown());
}

TEST(AccessTest, ADriverMayRoundEitherWay) {
  TestImage image("R8G8_UNORM", kRow);
  Write(image, Integer(0), {Float(0.25), Float(1)}, Precision::kVulkan);
  for (uint64_t code = 62; code < 66; ++code) EXPECT_EQ(image.stored.at(0).Admits(code), code == 63 || code == 64);
  EXPECT_EQ(image.stored.at(1), Value::Exact(255, 8));
}

TEST(AccessTest, BoundsHalfFloats) {
  TestImage image("R16G16_SFLOAT", kRow);
  Write(image, Integer(0), {FloatRange(0.99999, 1.00001), FloatRange(1, 1.001)});
  EXPECT_EQ(image.stored.at(0), Value::Exact(0x3c00, 16));
  EXPECT_TRUE(image.stored.at(2).Admits(0x3c01));
  EXPECT_FALSE(image.stored.at(2).Admits(0x3c02));
}

TEST(AccessTest, APackedTexelIsExactOrUnknown) {
  TestImage image("A2B10G10R10_UNORM_PACK32", kRow);
  Write(image, Integer(0), {FloatRange(0.99999, 1), Float(0), Float(0), Float(1)});
  Write(image, Integer(1), {FloatRange(0.9, 1), Float(0), Float(0), Float(1)});
  EXPECT_EQ(image.stored.at(0), Value::Exact(0xc00003ff, 32));
  EXPECT_TRUE(image.stored.at(4).unknown());
}

TEST(AccessTest, IntegersThatDoNotFitAndMissingChannelsAreUndefined) {
  TestImage image("R8G8B8A8_SINT", kRow);
  Write(image, Integer(0), {Integer(-128), Integer(128), Integer(5)});
  const TrackedTexel texel = Read(image, Integer(0)).texel;
  EXPECT_EQ(texel[0], Integer(-128));
  EXPECT_TRUE(texel[1].undefined);
  EXPECT_EQ(texel[2], Integer(5));
  EXPECT_TRUE(texel[3].undefined);
}

TEST(AccessTest, ReportsPlacesThatAreOutOfRangeOrUndecided) {
  TestImage image("R32_UINT", kRow);
  for (int64_t x = 0; x < 4; ++x) EXPECT_EQ(Write(image, Integer(x), {Integer(10 * x)}), ImageAccess::kDone);
  const TexelResult near = Read(image, Value::BoundedInteger(1, 32, 1, 2));
  EXPECT_EQ(near.access, ImageAccess::kDone);
  EXPECT_EQ(near.texel[0].IntegerBounds(), (Interval{10, 20}));
  EXPECT_EQ(Read(image, Value::BoundedInteger(3, 32, 3, 4)).access, ImageAccess::kUndecided);
  EXPECT_TRUE(Read(image, Value::Unknown(1, 32)).texel[0].unknown());
  EXPECT_EQ(Read(image, Integer(4)).access, ImageAccess::kOutOfBounds);
  EXPECT_EQ(Read(image, Value::Exact(uint64_t{1} << 32, 64)).access, ImageAccess::kOutOfBounds);
  EXPECT_EQ(Write(image, Integer(-1), {Integer(0)}), ImageAccess::kOutOfBounds);
  EXPECT_EQ(Write(image, Value::BoundedInteger(1, 32, 1, 2), {Integer(0)}), ImageAccess::kUndecided);
  const Value x = Integer(3);
  EXPECT_EQ(LocateTexel(image.Tracked(), {.coordinate = {&x, 1}}).offset, 12);
}

TEST(AccessTest, QueriesTheSizeOfALevel) {
  const ImageState cubes = {.dim = ImageDim::kCube, .extent = {5, 5, 1}, .layers = 12, .levels = 2};
  EXPECT_EQ(QueryImageSize(cubes, Integer(1), 32), (TrackedTexel{Integer(2), Integer(2), Integer(2), Integer(0)}));
  EXPECT_TRUE(QueryImageSize(cubes, Integer(2), 32)[0].undefined);
}

}  // namespace
}  // namespace shrike::oracle
