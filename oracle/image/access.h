// Tracked image operations with integer coordinates, and the query of an image's size.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "oracle/image/tracked_image.h"
#include "oracle/value/value.h"

namespace shrike::oracle {

// Signed integers of any width. The caller adds any offset, and for an input attachment the pixel and the layer.
struct TexelPlace {
  // As in SPIR-V: the axes, then the layer of an array or cube. Further components are ignored.
  Values coordinate;
  Value level;
  Value sample;
};

// OpImageFetch and OpImageRead. A small range of coordinates gives the hull of its texels.
TexelResult ReadTexel(const TrackedImage& image, const TexelPlace& place);

// OpImageWrite. Channels that `texel` lacks become undefined.
ImageAccess WriteTexel(const TrackedImage& image, const TexelPlace& place, Values texel);

struct TexelLocation {
  // From the start of the image. Meaningless if out of bounds.
  uint32_t offset = 0;
  ImageAccess access = ImageAccess::kDone;
};

// For atomics. A texel of another size than the declared width is out of bounds.
TexelLocation LocateTexel(const TrackedImage& image, const TexelPlace& place);

// OpImageQuerySizeLod, and OpImageQuerySize with level 0: integers of `width` bits, of which the caller takes as many
// as it needs. They are undefined for a level that does not exist. The counts of levels and samples are in the state.
TrackedTexel QueryImageSize(const ImageState& state, const Value& level, unsigned width);

}  // namespace shrike::oracle
