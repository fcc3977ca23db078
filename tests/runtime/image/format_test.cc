#include "runtime/image/format.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>

#include "runtime/image/convert.h"

namespace shrike::image {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

Texel Floats(const std::array<float, 4>& values) {
  Texel texel = {};
  for (size_t i = 0; i < 4; ++i) texel[i] = std::bit_cast<uint32_t>(values[i]);
  return texel;
}

uint64_t Encode(std::string_view name, const Texel& texel) {
  std::array<uint8_t, 8> bytes = {};
  EncodeTexel(*FindFormat(name), texel, bytes);
  return LoadBits(bytes, 0, 8);
}

Texel Decode(std::string_view name, uint64_t bits) {
  return DecodeTexel(*FindFormat(name), std::bit_cast<std::array<uint8_t, 8>>(bits));
}

TEST(FormatTest, NumbersAndSizesAreVulkans) {
  struct Row {
    std::string_view name;
    uint32_t number;
    uint32_t bytes;
  };
  for (const Row& row : std::to_array<Row>({
           {"R4G4_UNORM_PACK8", 1, 1},
           {"R8_UNORM", 9, 1},
           {"R8G8B8A8_UNORM", 37, 4},
           {"b8g8r8a8_srgb", 50, 4},
           {"A2B10G10R10_UINT_PACK32", 68, 4},
           {"R16G16B16A16_SFLOAT", 97, 8},
           {"R32G32B32_SFLOAT", 106, 12},
           {"R64G64B64A64_SFLOAT", 121, 32},
           {"E5B9G9R9_UFLOAT_PACK32", 123, 4},
           {"X8_D24_UNORM_PACK32", 125, 4},
           {"D32_SFLOAT_S8_UINT", 130, 5},
       })) {
    const FormatInfo* info = FindFormat(row.name);
    ASSERT_NE(info, nullptr) << row.name;
    EXPECT_EQ(info, FindFormat(static_cast<Format>(row.number))) << row.name;
    EXPECT_EQ(info->bytes, row.bytes) << row.name;
  }
  EXPECT_EQ(FindFormat("R8"), nullptr);
  EXPECT_EQ(FindFormat(Format::kUndefined), nullptr);
  EXPECT_EQ(FindFormat(static_cast<Format>(131)), nullptr);
}

TEST(FormatTest, FindsEverySpirvFormat) {
  for (uint32_t format = 1; format <= 41; ++format) EXPECT_NE(FindSpirvFormat(format), nullptr) << format;
  EXPECT_EQ(FindSpirvFormat(8)->name, "B10G11R11_UFLOAT_PACK32");
  EXPECT_EQ(FindSpirvFormat(24)->name, "R32_SINT");
  EXPECT_EQ(FindSpirvFormat(33)->name, "R32_UINT");
  EXPECT_EQ(FindSpirvFormat(41)->name, "R64_SINT");
  EXPECT_EQ(FindSpirvFormat(0), nullptr);
  EXPECT_EQ(FindSpirvFormat(42), nullptr);
}

struct Conversion {
  std::string_view format;
  Texel texel;
  uint64_t bits;
};

TEST(FormatTest, ConvertsRepresentableTexelsBothWays) {
  for (const Conversion& row : std::to_array<Conversion>({
           {"B8G8R8A8_UNORM", Floats({1, 0.2F, 0, 1}), 0xffff3300},
           {"R8G8_SNORM", Floats({-1, 1, 0, 1}), 0x7f81},
           {"R5G6B5_UNORM_PACK16", Floats({1, 0, 0, 1}), 0xf800},
           {"A2R10G10B10_SNORM_PACK32", Floats({1, 0, 0, -1}), 0xdff00000},
           {"R8G8_SSCALED", Floats({-128, 5, 0, 1}), 0x0580},
           {"R16G16_SFLOAT", Floats({-2, 0x1p-24F, 0, 1}), 0x0001c000},
           {"B10G11R11_UFLOAT_PACK32", Floats({1, 65024, 0.5F, 1}), 0x3c0U | 0x7bfU << 11 | 0x1c0U << 22},
           {"E5B9G9R9_UFLOAT_PACK32", Floats({1, 0.5F, 0, 1}), 256U | 128U << 9 | 16U << 27},
           {"R8G8_SINT", {0xffffff80, 3, 0, 1}, 0x0380},
           {"R32_SFLOAT", {0x7f800001, 0, 0, 0x3f800000}, 0x7f800001},
           {"R64_UINT", {~uint64_t{2}, 0, 0, 1}, ~uint64_t{2}},
           {"X8_D24_UNORM_PACK32", Floats({1, 0, 0, 1}), 0xffffff},
       })) {
    EXPECT_EQ(Encode(row.format, row.texel), row.bits) << row.format;
    EXPECT_EQ(Decode(row.format, row.bits), row.texel) << row.format;
  }
}

TEST(FormatTest, RoundsAndSaturates) {
  for (const Conversion& row : std::to_array<Conversion>({
           {"R8G8B8A8_UNORM", Floats({0.5F, -1, 2, std::nanf("")}), 0x00ff0080},
           {"R8G8_SNORM", Floats({-3, kInfinity}), 0x7f81},
           {"R8G8B8A8_SRGB", Floats({0.5F, 0.002F, 1, 0.5F}), 0x80ff07bc},
           {"R16G16B16A16_SFLOAT", Floats({65519, 65520, 1 + 0x1p-11F, 1 + 0x3p-11F}), 0x3c023c007c007bff},
           {"B10G11R11_UFLOAT_PACK32", Floats({1e9F, kInfinity, -1}), 0x7bfU | 0x7c0U << 11},
           {"E5B9G9R9_UFLOAT_PACK32", Floats({kInfinity, -1, std::nanf("")}), 511U | 31U << 27},
           {"R8G8_UINT", {256, 255}, 0xffff},
           {"R8G8_SINT", {0x80000000, 128}, 0x7f80},
       })) {
    EXPECT_EQ(Encode(row.format, row.texel), row.bits) << row.format;
  }
  EXPECT_EQ(Decode("R8_SNORM", 0x80), Floats({-1, 0, 0, 1}));
}

TEST(FormatTest, EverySmallChannelValueSurvivesARoundTrip) {
  for (const std::string_view name : {"R8_UNORM", "R8_SRGB", "R8_SSCALED", "R16_SFLOAT", "B10G11R11_UFLOAT_PACK32"}) {
    const Channel& channel = FindFormat(name)->channels[0];
    for (uint64_t bits = 0; bits < 1U << channel.bits; ++bits) {
      const double value = DecodeChannel(channel, bits);
      if (!std::isnan(value)) ASSERT_EQ(EncodeChannel(channel, value), bits) << name;
    }
  }
}

}  // namespace
}  // namespace shrike::image
