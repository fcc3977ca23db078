// From clip coordinates to covered pixels, after the Vulkan specification's "Fixed-Function Vertex Post-Processing"
// and "Rasterization". There is one sample, at each pixel's centre.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace shrike::raster {

// The largest magnitude of a viewport's corner or size. It keeps the edge functions within 64 bits.
inline constexpr double kMaxViewport = 1 << 14;

struct Viewport {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
  double min_depth = 0;
  double max_depth = 1;
};

using ClipPosition = std::array<double, 4>;
// How much each of a primitive's three vertices counts.
using Weights = std::array<double, 3>;

// The pixels from (left, top) up to, and not including, (right, bottom).
struct Box {
  int32_t left = 0;
  int32_t top = 0;
  int32_t right = 0;
  int32_t bottom = 0;

  bool Contains(int32_t x, int32_t y) const { return x >= left && x < right && y >= top && y < bottom; }
};

// A primitive at a pixel's centre. Outside the primitive it is extrapolated, for helper invocations.
struct Sample {
  Weights perspective = {};
  Weights linear = {};
  double depth = 0;
  double inverse_w = 0;
};

// What clipping leaves of a primitive, or one triangle of it, in framebuffer coordinates.
class Triangle {
 public:
  // Nothing is left of a primitive that has no area or a coordinate that is not finite.
  static std::vector<Triangle> SetUp(const std::array<ClipPosition, 3>& positions, const Viewport& viewport,
                                     uint32_t width, uint32_t height);

  // Holds every covered pixel, and lies in the viewport and the framebuffer.
  const Box& bounds() const { return bounds_; }
  // Counter-clockwise, as Vulkan counts it.
  bool front_facing() const { return front_facing_; }

  bool Covers(int32_t x, int32_t y) const;
  Sample At(int32_t x, int32_t y) const;

 private:
  struct Corner {
    // In sub-pixels.
    int64_t x = 0;
    int64_t y = 0;
    double depth = 0;
    double inverse_w = 0;
    // Its place in the primitive, in clip space.
    Weights weights = {};
  };

  Triangle(const std::array<Corner, 3>& corners, const Weights& primitive_w, const Box& scissor);

  // Twice the signed area between a point and the edge opposite a corner: positive on the corner's side.
  int64_t EdgeFunction(size_t corner, int64_t x, int64_t y) const;

  std::array<Corner, 3> corners_;
  Weights primitive_w_;
  Box bounds_;
  int64_t double_area_ = 0;
  bool front_facing_ = false;
};

}  // namespace shrike::raster
