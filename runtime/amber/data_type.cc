#include "runtime/amber/data_type.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::amber {
namespace {

using raster::ScalarType;
using enum TexelKind;

struct ScalarNames {
  std::string_view amber_script;
  std::string_view vk_script;
  // What stands before "vec" or "mat" in VkScript.
  std::string_view prefix;
  ScalarType type;
};

constexpr ScalarNames kScalars[] = {
    {"int8", "int8_t", "i8", {kInt, 1}},    {"uint8", "uint8_t", "u8", {kUint, 1}},
    {"int16", "int16_t", "i16", {kInt, 2}}, {"uint16", "uint16_t", "u16", {kUint, 2}},
    {"int32", "int", "i", {kInt, 4}},       {"uint32", "uint", "u", {kUint, 4}},
    {"int64", "int64_t", "i64", {kInt, 8}}, {"uint64", "uint64_t", "u64", {kUint, 8}},
    {"float", "float", "", {kFloat, 4}},    {"float16", "float16_t", "f16", {kFloat, 2}},
    {"double", "double", "d", {kFloat, 8}},
};

struct Shape {
  uint32_t columns = 1;
  uint32_t rows = 1;
};

// "vec3", "mat3" or "mat2x3".
std::optional<Shape> ParseShape(std::string_view name) {
  const auto size = [&](size_t at) -> uint32_t { return name[at] >= '2' && name[at] <= '4' ? name[at] - '0' : 0; };
  if (name.size() < 4 || size(3) == 0) return std::nullopt;
  if (name.size() == 4 && name.starts_with("vec")) return Shape{1, size(3)};
  if (name.size() == 4 && name.starts_with("mat")) return Shape{size(3), size(3)};
  if (name.size() == 6 && name.starts_with("mat") && name[4] == 'x' && size(5) != 0) return Shape{size(3), size(5)};
  return std::nullopt;
}

uint32_t RoundUp(uint32_t value, uint32_t alignment) { return (value + alignment - 1) / alignment * alignment; }

const image::FormatInfo* VectorFormat(ScalarType scalar, uint32_t rows) {
  constexpr std::array<std::string_view, 3> kSuffixes = {"SFLOAT", "SINT", "UINT"};
  std::string name;
  for (uint32_t row = 0; row < rows; ++row) name += fmt::format("{}{}", "RGBA"[row], 8 * scalar.bytes);
  return image::FindFormat(fmt::format("{}_{}", name, kSuffixes[std::to_underlying(scalar.kind)]));
}

// As in Amber, padding always fills a column to four components, and a list of values is no array unless it says so.
DataType MakeType(ScalarType scalar, Shape shape, Layout layout, bool array) {
  const bool padded = shape.rows == 3 || (layout == Layout::kStd140 && (array || shape.columns > 1));
  const uint32_t column_bytes = (padded ? 4 : shape.rows) * scalar.bytes;
  DataType type = {.stride = shape.columns * column_bytes, .alignment = column_bytes};
  type.size = array || shape.columns > 1 ? type.stride : shape.rows * scalar.bytes;
  for (uint32_t column = 0; column < shape.columns; ++column) {
    for (uint32_t row = 0; row < shape.rows; ++row) {
      type.components.push_back({column * column_bytes + row * scalar.bytes, scalar, row});
    }
  }
  if (shape.columns == 1) type.format = VectorFormat(scalar, shape.rows);
  return type;
}

TexelKind RawKind(image::Numeric numeric) {
  using enum image::Numeric;
  if (numeric == kSfloat) return kFloat;
  return numeric == kSnorm || numeric == kSscaled || numeric == kSint ? TexelKind::kInt : TexelKind::kUint;
}

DataType MakeTexelType(const image::FormatInfo& format) {
  DataType type = {.size = format.bytes, .stride = format.bytes, .format = &format};
  if (format.packed || !std::has_single_bit(format.channels[0].bits)) {
    type.components = {{0, {kUint, format.bytes}, 0}};
  } else {
    for (const image::Channel& channel : std::span(format.channels).first(format.channel_count)) {
      type.components.push_back({channel.offset / 8U,
                                 {RawKind(channel.numeric), channel.bits / 8U},
                                 uint32_t{channel.offset} / channel.bits});
    }
    std::ranges::sort(type.components, {}, &Component::offset);
  }
  type.alignment = type.components[0].type.bytes;
  return type;
}

}  // namespace

Component DataType::Locate(size_t index) const {
  Component component = components[index % components.size()];
  const uint64_t start = uint64_t{index / components.size()} * stride;
  CheckLimit("a buffer's size in bytes", start + stride, kMaxBufferBytes);
  component.offset += start;
  return component;
}

std::optional<DataType> FindAmberScriptType(std::string_view name, Layout layout) {
  if (const image::FormatInfo* format = image::FindFormat(name)) return MakeTexelType(*format);
  const bool array = name.ends_with("[]");
  if (array) name.remove_suffix(2);
  std::optional<Shape> shape = Shape{};
  if (const size_t open = name.find('<'); open != std::string_view::npos && name.ends_with('>')) {
    shape = ParseShape(name.substr(0, open));
    name = name.substr(open + 1, name.size() - open - 2);
  }
  const ScalarNames* scalar = std::ranges::find(kScalars, name, &ScalarNames::amber_script);
  if (!shape || scalar == std::end(kScalars)) return std::nullopt;
  return MakeType(scalar->type, *shape, layout, array);
}

std::optional<DataType> FindVkScriptType(std::string_view name, Layout layout) {
  for (const ScalarNames& scalar : kScalars) {
    if (name == scalar.vk_script) return MakeType(scalar.type, {}, layout, false);
    if (!name.starts_with(scalar.prefix)) continue;
    if (const auto shape = ParseShape(name.substr(scalar.prefix.size()))) {
      return MakeType(scalar.type, *shape, layout, false);
    }
  }
  return std::nullopt;
}

void AddMember(DataType& structure, const DataType& member, std::optional<uint32_t> offset, Layout layout) {
  const uint32_t start = offset.value_or(RoundUp(structure.size, member.alignment));
  CheckLimit("a structure's size in bytes", uint64_t{start} + member.size, kMaxBufferBytes);
  CheckLimit("the number of scalars in a structure", structure.components.size() + member.components.size(),
             kMaxObjects);
  for (Component component : member.components) {
    component.offset += start;
    structure.components.push_back(component);
  }
  structure.size = std::max(structure.size, start + member.size);
  structure.alignment = std::max({structure.alignment, member.alignment, layout == Layout::kStd140 ? 16U : 1U});
  structure.stride = RoundUp(structure.size, structure.alignment);
}

uint64_t EncodeNumber(const Number& number, ScalarType type) {
  if (type.kind != kFloat) {
    if (!number.integer) Reject("expected an integer, found {}", number.real);
    return ScalarType{kUint, type.bytes}.Extend(*number.integer);
  }
  if (type.bytes != 2) return type.Encode(number.real);
  const double single = static_cast<float>(number.real);
  const uint64_t nearest = type.Encode(single);
  return std::abs(type.Decode(nearest)) > std::abs(single) ? nearest - 1 : nearest;
}

void AppendValue(Bytes& bytes, const DataType& type, size_t index, const Number& number) {
  const Component component = type.Locate(index);
  if (index % type.components.size() == 0) bytes.resize(bytes.size() + type.stride);
  StoreBits(bytes, component.offset, component.type.bytes, EncodeNumber(number, component.type));
}

}  // namespace shrike::amber
