// The types of the data in a script's buffers, and how a list of numbers is laid out in bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/image/format.h"
#include "runtime/raster/scalar.h"

namespace shrike::amber {

// A literal, whose meaning depends on the type that receives it.
struct Number {
  double real = 0;
  // In two's complement, if it is a whole number.
  std::optional<uint64_t> integer;
};

enum class Layout : uint8_t { kStd430, kStd140 };

struct Component {
  uint32_t offset = 0;
  raster::ScalarType type;
  // Its place in its vector.
  uint32_t row = 0;

  bool operator==(const Component&) const = default;
};

// One element of a buffer. A script gives one number for each component: a texel's are its raw channels in memory
// order, or the whole of a packed texel.
struct DataType {
  std::vector<Component> components;
  // Without the padding that follows a three-component vector.
  uint32_t size = 0;
  uint32_t stride = 0;
  uint32_t alignment = 1;
  // What it is as a texel or a vertex attribute, if anything.
  const image::FormatInfo* format = nullptr;

  // The component that value `index` of a list goes to, with its offset from the start of the list.
  Component Locate(size_t index) const;
};

// "uint32", "vec3<float>", "mat2x3<double>[]" or a format's name.
std::optional<DataType> FindAmberScriptType(std::string_view name, Layout layout);
// "uint", "u8vec3" or "dmat2x3".
std::optional<DataType> FindVkScriptType(std::string_view name, Layout layout);

// Appends a member to a structure, at `offset` or else where the layout puts it.
void AddMember(DataType& structure, const DataType& member, std::optional<uint32_t> offset, Layout layout);

// The bits of a number. Like Amber, it wraps an integer that is too large and truncates to a 16-bit float. Rejects a
// fraction for an integer type.
uint64_t EncodeNumber(const Number& number, raster::ScalarType type);

// Appends value `index` of a list, growing `bytes` by whole elements.
void AppendValue(Bytes& bytes, const DataType& type, size_t index, const Number& number);

}  // namespace shrike::amber
