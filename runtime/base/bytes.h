// Byte strings, and little-endian integers inside them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace shrike {

static_assert(std::endian::native == std::endian::little, "Shrike needs a little-endian host");

using Bytes = std::vector<uint8_t>;
using ByteSpan = std::span<const uint8_t>;

inline std::string_view AsText(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
inline ByteSpan AsBytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
inline ByteSpan AsBytes(std::span<const uint32_t> words) {
  return {reinterpret_cast<const uint8_t*>(words.data()), words.size_bytes()};
}

// The unsigned integer of `size` bytes (at most 8) at `offset`, which the caller has checked.
inline uint64_t LoadBits(ByteSpan bytes, size_t offset, size_t size) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.subspan(offset, size).data(), size);
  return bits;
}

inline void StoreBits(std::span<uint8_t> bytes, size_t offset, size_t size, uint64_t bits) {
  std::memcpy(bytes.subspan(offset, size).data(), &bits, size);
}

// XXH3. Stable across runs, machines and releases.
uint64_t HashBytes(ByteSpan bytes);

}  // namespace shrike
