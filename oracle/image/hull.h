// Bounds on a sample or a gather over a box of requests.
#pragma once

#include <array>
#include <cstdint>

#include "oracle/image/box.h"
#include "oracle/image/tracked_image.h"
#include "runtime/image/footprint.h"

namespace shrike::oracle {

struct TexelHull {
  // Floats before their last rounding, or integers read as signed. Infinite where nothing is known.
  std::array<Interval, 4> channels;
  // Of the texels that the box reaches.
  bool all_exact = true;
  bool any_undefined = false;
};

TexelHull SampleHull(const TrackedImage& image, const image::Texture& texture, const Box& box,
                     const std::array<int32_t, 3>& offset);

TexelHull GatherHull(const TrackedImage& image, const image::Texture& texture, const Box& box,
                     const std::array<int32_t, 3>& offset, uint32_t component);

}  // namespace shrike::oracle
