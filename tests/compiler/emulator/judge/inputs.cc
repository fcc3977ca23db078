#include "tests/compiler/emulator/judge/inputs.h"

#include <bit>

#include "runtime/base/random.h"

namespace shrike::emulator::judge {
namespace {

// Bits above `size` bytes are dropped later.
uint64_t RandomFloat(uint32_t size, Random& random) {
  const uint32_t fraction_bits = size == 2 ? 10 : size == 4 ? 23 : 52;
  const uint64_t top_exponent = (uint64_t{1} << (8 * size - 1 - fraction_bits)) - 1;
  const uint64_t bias = top_exponent / 2;
  const uint64_t ones = (uint64_t{1} << fraction_bits) - 1;
  const uint64_t exponent = random.Pick<uint64_t>({0, 1, top_exponent, top_exponent - 1, bias + random.Between(-2, 3),
                                                   bias + random.Between(-2, 3), bias + random.Between(-12, 12),
                                                   (bias + random.Between(-30, 64)) & top_exponent});
  const uint64_t fraction =
      random.Pick<uint64_t>({0, 1, ones, random.Next(), random.Next(), random.Next() << (fraction_bits - 3)});
  return uint64_t{random.Below(2)} << (8 * size - 1) | exponent << fraction_bits | (fraction & ones);
}

uint64_t RandomOperand(uint32_t size, Random& random) {
  switch (random.Below(8)) {
    case 0:
    case 1:
      return random.Next();
    case 2:
      return random.Between(-40, 70);
    case 3:
      return ((uint64_t{1} << random.Below(8 * size)) + random.Between(-1, 1)) * (random.OneIn(2) ? 1 : -1);
    default:
      return RandomFloat(size, random);
  }
}

}  // namespace

const Bytes& Operands() {
  static const Bytes operands = [] {
    Random random(4);
    Bytes bytes(kCases * kCaseBytes);
    for (uint8_t& byte : bytes) byte = random.Next();
    for (uint32_t start = 0; start < bytes.size(); start += kCaseBytes) {
      for (const uint32_t size : {2, 4, 8}) {
        uint64_t value = RandomOperand(size, random);
        for (uint32_t index = 4; index < 7; ++index) {
          StoreBits(bytes, start + index * size, size, value);
          const uint64_t sign = uint64_t{1} << (8 * size - 1);
          value = random.OneIn(4) ? random.Pick({value, value, value + 1, value ^ sign}) : RandomOperand(size, random);
        }
      }
    }
    return bytes;
  }();
  return operands;
}

Bytes Texels(uint32_t count) {
  Bytes bytes(4 * count);
  for (uint32_t i = 0; i < count; ++i) {
    StoreBits(bytes, 4 * i, 4, std::bit_cast<uint32_t>(static_cast<float>(i * 1571 % 4096) / 4096));
  }
  return bytes;
}

}  // namespace shrike::emulator::judge
