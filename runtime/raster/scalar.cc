#include "runtime/raster/scalar.h"

#include <bit>

#include "runtime/image/convert.h"

namespace shrike::raster {
namespace {

constexpr image::Channel kHalf = {.bits = 16, .numeric = image::Numeric::kSfloat};

}  // namespace

uint64_t ScalarType::Extend(uint64_t bits) const {
  const uint32_t unused = 64 - 8 * bytes;
  return kind == TexelKind::kInt ? static_cast<int64_t>(bits << unused) >> unused : bits << unused >> unused;
}

double ScalarType::Decode(uint64_t bits) const {
  if (kind == TexelKind::kInt) return static_cast<double>(static_cast<int64_t>(Extend(bits)));
  if (kind == TexelKind::kUint) return static_cast<double>(Extend(bits));
  if (bytes == 8) return std::bit_cast<double>(bits);
  return bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : image::DecodeChannel(kHalf, bits);
}

uint64_t ScalarType::Encode(double value) const {
  if (bytes == 8) return std::bit_cast<uint64_t>(value);
  return bytes == 4 ? std::bit_cast<uint32_t>(static_cast<float>(value)) : image::EncodeChannel(kHalf, value);
}

uint64_t ScalarType::Resize(uint64_t bits, uint32_t new_bytes) const {
  if (new_bytes == bytes) return bits;
  if (kind == TexelKind::kFloat) return ScalarType{kind, new_bytes}.Encode(Decode(bits));
  return ScalarType{TexelKind::kUint, new_bytes}.Extend(Extend(bits));
}

}  // namespace shrike::raster
