// The fragment half of a draw.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/raster/draw.h"

namespace shrike::raster {

struct Primitive {
  uint32_t id = 0;
  // The vertex shader's output records, with the provoking vertex first.
  std::array<ByteSpan, 3> vertices = {};
};

// Turns primitives into quads, shades those in batches, and writes the attachments in primitive order.
class FragmentStage {
 public:
  FragmentStage(const DrawCall& call, Case& resources);

  std::optional<Fault> Add(const Primitive& primitive);
  // Shades the quads that are still waiting.
  std::optional<Fault> Flush();

 private:
  void AddQuad(const Primitive& primitive, const Triangle& triangle, int32_t left, int32_t top);
  bool IsClipped(const Primitive& primitive, const Sample& sample) const;
  void WritePixel(size_t pixel, ByteSpan record) const;

  const DrawCall& call_;
  Case& resources_;
  const RecordLayout& vertex_outputs_;
  const Interface& interface_;
  // The fragment shader's inputs that the vertex shader's records hold, with the distances.
  std::vector<Varying> varyings_;
  // For each waiting invocation: its input record, and its pixel unless it is a helper.
  Bytes inputs_;
  std::vector<std::optional<size_t>> pixels_;
};

}  // namespace shrike::raster
