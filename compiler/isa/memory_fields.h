// The parts of an Instruction that only memory instructions have, and where those keep their operands. An operand in
// brackets may be absent.
//
//            dst     src0                 src1           src2                 immediate
//   SMEM     SGPRs   base pair or buffer  [offset SGPR]                       offset: 21 bits, signed; buffer: 20 bits
//   DS       VGPRs   address              data           second data          offset: 16 bits, or two of 8
//   FLAT     VGPRs   address pair         data                                offset: 11 bits
//   GLOBAL   VGPRs   address pair         data           absent               offset: 12 bits, signed
//            VGPRs   unsigned offset      data           base SGPR pair       the same
//   SCRATCH  VGPRs   [address VGPR]       data           [address SGPR]       the same; at most one address
//   buffers  VGPRs   [index, offset]      data           buffer, 4 SGPRs      offset: 12 bits
//   MIMG     VGPRs   image, 8 SGPRs       data           sampler, 4 SGPRs
//
// An atomic outside DS returns the old value if it has a dst, which for a buffer or image must be its data register.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/isa/opcode.h"
#include "compiler/isa/operand.h"

namespace shrike::isa {

// For MUBUF and MTBUF.
struct BufferFields {
  // A scalar register or an inline constant.
  Operand scalar_offset = {};
  // Whether src0 holds an index, and an offset. With both it is a pair, in that order.
  bool idxen = false;
  bool offen = false;
  // MTBUF only: one of the hardware's 7-bit numbers.
  uint8_t format = 0;

  bool operator==(const BufferFields&) const = default;
};

enum class Dim : uint8_t { k1D, k2D, k3D, kCube, k1DArray, k2DArray, k2DMsaa, k2DMsaaArray };

inline constexpr uint32_t kMaxImageAddress = 13;

struct ImageFields {
  Dim dim = Dim::k1D;
  // The channels to move, packed into consecutive registers. A gather names one channel and gets four.
  // An atomic has a bit for each word of its data.
  uint8_t dmask = 1;
  // The VGPR of each word of the ImageAddressLayout. They need not be consecutive, but encode shorter if they are.
  std::array<uint8_t, kMaxImageAddress> address = {};
  // Coordinates count texels. Only sampling tells the difference.
  bool unorm = false;
  // Coordinates, the level and the bias have 16 bits.
  bool a16 = false;
  // Channels have 16 bits, two to a register.
  bool d16 = false;
  // The descriptor has only its first four words.
  bool r128 = false;
  // Reports a level of detail below the resident ones.
  bool lwe = false;

  bool operator==(const ImageFields&) const = default;
};

// Where each part of an image address starts, in words. A part that the opcode lacks takes no room.
//
// With kG16, the gradients along each of x and y are packed two to a word, and start a new word. With a16, the
// coordinates and then the level are packed two to a word, and `lod` is the word that holds the level.
struct ImageAddressLayout {
  uint32_t offset = 0;
  uint32_t bias = 0;
  uint32_t compare = 0;
  uint32_t gradients = 0;    // `axes` values along x, then as many along y.
  uint32_t coordinates = 0;  // `axes` values, then the layer and the sample if the Dim has them.
  uint32_t lod = 0;          // The level, LOD or least LOD.
  uint32_t size = 0;
  uint32_t axes = 0;
  uint32_t coordinate_count = 0;
};
ImageAddressLayout AddressLayout(Opcode opcode, Dim dim, bool a16 = false);

// A LOD depends on a cube's face, but on no array's layer.
constexpr bool IgnoresLayer(Opcode opcode, Dim dim) { return opcode == Opcode::kImageGetLod && dim != Dim::kCube; }

}  // namespace shrike::isa
