// The set of requests that a tracked request stands for, reduced to what decides the texels and their weights.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "oracle/image/sample.h"
#include "runtime/image/footprint.h"
#include "runtime/image/sampler.h"

namespace shrike::oracle {

// The least subTexelPrecisionBits and mipmapPrecisionBits that Vulkan allows, as steps.
inline constexpr double kDriverTexelStep = 0x1p-4;
inline constexpr double kDriverLodStep = 0x1p-4;

// The part of a box that falls on one face of a cube, or all of it for other images.
struct Patch {
  uint32_t face = 0;
  std::array<Interval, 3> coordinate;
  Interval biased_lod;
  Interval lod;
};

struct Box {
  // Empty if an operand may be other than finite, or a cube's direction may be zero.
  std::vector<Patch> patches;
  Interval layer;
  std::optional<Interval> reference;
  // The box holds the nominal request and no other.
  bool is_point = false;
  bool undefined = false;
};

image::SampleRequest NominalRequest(const TrackedRequest& request);

Box MakeBox(const image::Texture& texture, Precision precision, const TrackedRequest& request);

}  // namespace shrike::oracle
