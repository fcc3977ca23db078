// An image in a memory of its own, for the tests of tracked image operations.
#pragma once

#include <map>
#include <string_view>

#include "oracle/image/tracked_image.h"
#include "runtime/image/format.h"
#include "runtime/image/layout.h"

namespace shrike::oracle {

inline Value Float(double number) { return Value::Float(number, 32); }
inline Value Integer(int64_t number) { return Value::Exact(static_cast<uint64_t>(number), 32); }
inline Value FloatRange(double low, double high) { return Value::BoundedFloat(Float(low).bits, 32, {low, high}); }

class TestImage : public TexelMemory {
 public:
  TestImage(std::string_view format_name, const ImageState& shape)
      : format(*image::FindFormat(format_name)), state(shape) {
    state.format = format.format;
    bytes.resize(image::ImageBytes(state));
  }

  Value Load(uint32_t offset, unsigned width) override {
    return stored.contains(offset) ? stored.at(offset) : Value::Exact(LoadBits(bytes, offset, width / 8), width);
  }
  void Store(uint32_t offset, const Value& value) override {
    stored[offset] = value;
    StoreBits(bytes, offset, value.width / 8, value.bits);
  }

  TrackedImage Tracked(Precision precision = Precision::kOurs) {
    return {state, bytes, this, {state.dim, state.layers > 1, format.kind == TexelKind::kFloat}, precision};
  }

  const image::FormatInfo& format;
  ImageState state;
  Bytes bytes;
  std::map<uint32_t, Value> stored;
};

}  // namespace shrike::oracle
