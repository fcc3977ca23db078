// The format table. Vulkan's names spell out the layouts, so each row is read from its name.
#include "runtime/image/format.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>
#include <vector>

#include "runtime/base/error.h"

namespace shrike::image {
namespace {

using enum Numeric;

constexpr auto kNumericNames = std::to_array<std::string_view>(
    {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "UFLOAT", "SFLOAT", "SRGB"});

constexpr std::array kOnlyUnorm = {kUnorm};
constexpr std::array kOnlyUint = {kUint};
constexpr std::array kOnlyUfloat = {kUfloat};
constexpr std::array kOnlySfloat = {kSfloat};
constexpr std::array kFor8Bits = {kUnorm, kSnorm, kUscaled, kSscaled, kUint, kSint, kSrgb};
constexpr std::array kFor10Bits = {kUnorm, kSnorm, kUscaled, kSscaled, kUint, kSint};
constexpr std::array kFor16Bits = {kUnorm, kSnorm, kUscaled, kSscaled, kUint, kSint, kSfloat};
constexpr std::array kForWords = {kUint, kSint, kSfloat};

// The formats CHANNELS_NUMERIC + suffix, for each numeric type.
struct Family {
  std::string_view channels;
  std::span<const Numeric> numerics;
  std::string_view suffix = {};
};

constexpr std::string_view kStencilSuffix = "_S8_UINT";

// In the order of VkFormat, from 1.
constexpr auto kFamilies = std::to_array<Family>({
    {"R4G4", kOnlyUnorm, "_PACK8"},
    {"R4G4B4A4", kOnlyUnorm, "_PACK16"},
    {"B4G4R4A4", kOnlyUnorm, "_PACK16"},
    {"R5G6B5", kOnlyUnorm, "_PACK16"},
    {"B5G6R5", kOnlyUnorm, "_PACK16"},
    {"R5G5B5A1", kOnlyUnorm, "_PACK16"},
    {"B5G5R5A1", kOnlyUnorm, "_PACK16"},
    {"A1R5G5B5", kOnlyUnorm, "_PACK16"},
    {"R8", kFor8Bits},
    {"R8G8", kFor8Bits},
    {"R8G8B8", kFor8Bits},
    {"B8G8R8", kFor8Bits},
    {"R8G8B8A8", kFor8Bits},
    {"B8G8R8A8", kFor8Bits},
    {"A8B8G8R8", kFor8Bits, "_PACK32"},
    {"A2R10G10B10", kFor10Bits, "_PACK32"},
    {"A2B10G10R10", kFor10Bits, "_PACK32"},
    {"R16", kFor16Bits},
    {"R16G16", kFor16Bits},
    {"R16G16B16", kFor16Bits},
    {"R16G16B16A16", kFor16Bits},
    {"R32", kForWords},
    {"R32G32", kForWords},
    {"R32G32B32", kForWords},
    {"R32G32B32A32", kForWords},
    {"R64", kForWords},
    {"R64G64", kForWords},
    {"R64G64B64", kForWords},
    {"R64G64B64A64", kForWords},
    {"B10G11R11", kOnlyUfloat, "_PACK32"},
    {"E5B9G9R9", kOnlyUfloat, "_PACK32"},
    {"D16", kOnlyUnorm},
    {"X8_D24", kOnlyUnorm, "_PACK32"},
    {"D32", kOnlySfloat},
    {"S8", kOnlyUint},
    {"D16", kOnlyUnorm, kStencilSuffix},
    {"D24", kOnlyUnorm, kStencilSuffix},
    {"D32", kOnlySfloat, kStencilSuffix},
});

// In the order of SPIR-V's Image Format, from 1.
constexpr auto kSpirvFormats = std::to_array<std::string_view>({"R32G32B32A32_SFLOAT",
                                                                "R16G16B16A16_SFLOAT",
                                                                "R32_SFLOAT",
                                                                "R8G8B8A8_UNORM",
                                                                "R8G8B8A8_SNORM",
                                                                "R32G32_SFLOAT",
                                                                "R16G16_SFLOAT",
                                                                "B10G11R11_UFLOAT_PACK32",
                                                                "R16_SFLOAT",
                                                                "R16G16B16A16_UNORM",
                                                                "A2B10G10R10_UNORM_PACK32",
                                                                "R16G16_UNORM",
                                                                "R8G8_UNORM",
                                                                "R16_UNORM",
                                                                "R8_UNORM",
                                                                "R16G16B16A16_SNORM",
                                                                "R16G16_SNORM",
                                                                "R8G8_SNORM",
                                                                "R16_SNORM",
                                                                "R8_SNORM",
                                                                "R32G32B32A32_SINT",
                                                                "R16G16B16A16_SINT",
                                                                "R8G8B8A8_SINT",
                                                                "R32_SINT",
                                                                "R32G32_SINT",
                                                                "R16G16_SINT",
                                                                "R8G8_SINT",
                                                                "R16_SINT",
                                                                "R8_SINT",
                                                                "R32G32B32A32_UINT",
                                                                "R16G16B16A16_UINT",
                                                                "R8G8B8A8_UINT",
                                                                "R32_UINT",
                                                                "A2B10G10R10_UINT_PACK32",
                                                                "R32G32_UINT",
                                                                "R16G16_UINT",
                                                                "R8G8_UINT",
                                                                "R16_UINT",
                                                                "R8_UINT",
                                                                "R64_UINT",
                                                                "R64_SINT"});

struct Field {
  char letter = 0;
  uint16_t bits = 0;
};

// From the lowest bits up. A packed format's name starts with the highest.
std::vector<Field> ReadFields(std::string_view text, bool packed) {
  std::vector<Field> fields;
  for (size_t i = 0; i < text.size(); ++i) {
    if (std::isupper(text[i]) == 0) continue;
    fields.push_back({.letter = text[i]});
    std::from_chars(text.data() + i + 1, text.data() + text.size(), fields.back().bits);
  }
  if (packed) std::ranges::reverse(fields);
  return fields;
}

FormatInfo Describe(const Family& family, Numeric numeric) {
  FormatInfo info;
  info.packed = family.suffix.starts_with("_PACK");
  info.depth = family.channels.contains('D');
  info.shared_exponent = family.channels.contains('E');
  info.kind = numeric == kUint ? TexelKind::kUint : numeric == kSint ? TexelKind::kInt : TexelKind::kFloat;
  uint16_t offset = 0;
  for (const auto [letter, bits] : ReadFields(family.channels, info.packed)) {
    const size_t index = letter == 'D' || letter == 'S' ? 0 : std::string_view("RGBA").find(letter);
    if (index != std::string_view::npos) {
      info.channels[index] = {offset, bits, numeric == kSrgb && letter == 'A' ? kUnorm : numeric};
      ++info.channel_count;
    }
    offset += bits;
  }
  info.bytes = offset / 8 + (family.suffix == kStencilSuffix ? 1 : 0);
  info.value_bits = info.channels[0].bits == 64 ? 64 : 32;
  return info;
}

class Table {
 public:
  Table() {
    for (const Family& family : kFamilies) {
      for (const Numeric numeric : family.numerics) {
        const std::string_view numeric_name = kNumericNames[static_cast<size_t>(numeric)];
        names_.push_back(fmt::format("{}_{}{}", family.channels, numeric_name, family.suffix));
        formats_.push_back(Describe(family, numeric));
      }
    }
    for (uint32_t i = 0; i < formats_.size(); ++i) {
      formats_[i].format = static_cast<Format>(i + 1);
      formats_[i].name = names_[i];
    }
  }

  std::span<const FormatInfo> formats() const { return formats_; }

 private:
  std::vector<std::string> names_;
  std::vector<FormatInfo> formats_;
};

}  // namespace

std::span<const FormatInfo> AllFormats() {
  static const Table table;
  return table.formats();
}

const FormatInfo* FindFormat(Format format) {
  const auto formats = AllFormats();
  const auto number = static_cast<size_t>(format);
  return number == 0 || number > formats.size() ? nullptr : &formats[number - 1];
}

const FormatInfo* FindFormat(std::string_view name) {
  const auto upper = [](unsigned char letter) { return std::toupper(letter); };
  for (const FormatInfo& info : AllFormats()) {
    if (std::ranges::equal(name, info.name, {}, upper)) return &info;
  }
  return nullptr;
}

const FormatInfo* FindSpirvFormat(uint32_t image_format) {
  if (image_format == 0 || image_format > kSpirvFormats.size()) return nullptr;
  return FindFormat(kSpirvFormats[image_format - 1]);
}

}  // namespace shrike::image
