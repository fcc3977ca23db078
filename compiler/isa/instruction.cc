// The shapes of operands that depend on more than the opcode's row.
#include "compiler/isa/instruction.h"

#include <bit>
#include <utility>

#include "compiler/isa/fields.h"
#include "compiler/isa/table.h"

namespace shrike::isa {
namespace {

uint32_t ImageDataRegisters(const Instruction& instruction) {
  return RowOf(instruction.opcode).Has(kGather) ? 4 : std::popcount(instruction.image.dmask);
}

}  // namespace

uint32_t DstRegisters(const Instruction& instruction) {
  if (!instruction.dst.present()) return 0;
  const OpcodeInfo& info = RowOf(instruction.opcode);
  return info.encoding == Encoding::kMimg ? ImageDataRegisters(instruction) : SizeInRegisters(info.dst);
}

uint32_t SourceRegisters(const Instruction& instruction, uint32_t index) {
  const Operand& source = instruction.src[index];
  if (!source.is_sgpr() && !source.is_vgpr()) return 0;
  const OpcodeInfo& info = RowOf(instruction.opcode);
  if (info.encoding == Encoding::kMimg && index == 1) return ImageDataRegisters(instruction);
  if (info.encoding == Encoding::kGlobal && index == 0 && instruction.src[2].present()) return 1;
  return SizeInRegisters(info.src[index]);
}

ImageAddressLayout AddressLayout(Opcode opcode, Dim dim) {
  constexpr std::array<uint8_t, 8> kAxes = {1, 2, 3, 2, 1, 2, 2, 2};
  constexpr std::array<uint8_t, 8> kCoordinates = {1, 2, 3, 3, 2, 3, 3, 4};
  const OpcodeInfo& info = RowOf(opcode);
  ImageAddressLayout layout = {.axes = kAxes[static_cast<size_t>(dim)]};
  const auto take = [&](bool present, uint32_t words) {
    return std::exchange(layout.size, layout.size + (present ? words : 0));
  };
  layout.offset = take(info.Has(kOffset), 1);
  layout.bias = take(info.Has(kBias), 1);
  layout.compare = take(info.Has(kCompare), 1);
  layout.gradients = take(info.Has(kGradients), 2 * layout.axes);
  layout.coordinates = take(opcode != Opcode::kImageGetResinfo, kCoordinates[static_cast<size_t>(dim)]);
  layout.lod = take(info.Has(kLod | kMinLod), 1);
  return layout;
}

bool fields::HasConsecutiveAddress(const Instruction& instruction) {
  const ImageFields& image = instruction.image;
  const uint32_t size = AddressLayout(instruction.opcode, image.dim).size;
  for (uint32_t i = 1; i < size; ++i) {
    if (image.address[i] != image.address[0] + i) return false;
  }
  return true;
}

}  // namespace shrike::isa
