// A draw of triangles, with no depth test, stencil test, blending, face culling or multisampling.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/device/case.h"
#include "runtime/image/format.h"
#include "runtime/raster/launch.h"
#include "runtime/raster/triangle.h"

namespace shrike::raster {

enum class Topology : uint8_t { kList, kStrip, kFan, kListWithAdjacency, kStripWithAdjacency };

struct Attribute {
  const image::FormatInfo* format = nullptr;
  // From the first element on.
  ByteSpan bytes;
  uint32_t stride = 0;
  bool per_instance = false;
};

struct Attachment {
  const image::FormatInfo* format = nullptr;
  // The draw's width times its height.
  std::span<uint8_t> pixels;
};

struct DrawCall {
  Shader* vertex_shader = nullptr;
  Shader* fragment_shader = nullptr;
  // By location. An input without an attribute reads zero, and an output without an attachment is dropped.
  std::map<uint32_t, Attribute> attributes;
  std::map<uint32_t, Attachment> attachments;
  uint32_t width = 0;
  uint32_t height = 0;
  Viewport viewport;

  Topology topology = Topology::kList;
  // For each vertex in turn, the number to add to `base_vertex`.
  std::vector<uint32_t> indices;
  uint32_t base_vertex = 0;
  uint32_t first_instance = 0;
  uint32_t instance_count = 1;
};

// Stops at the first fault, which may also be a vertex fetch out of bounds. `resources` is as for Shader.
std::optional<Fault> Draw(const DrawCall& call, Case& resources);

// An engine with fixed-function stages of its own, as a Vulkan device has. It takes a dispatch or a draw whole, and
// leaves the writes in `launch`, or in `resources` and the attachments. An error is one that it cannot do.
class PipelineEngine : public Engine {
 public:
  virtual uint32_t subgroup_size() const = 0;
  virtual Result<std::optional<Fault>> Dispatch(const SpirvProgram& program, Case& launch) = 0;
  virtual Result<std::optional<Fault>> Draw(const SpirvProgram& vertex, const SpirvProgram& fragment,
                                            const DrawCall& call, Case& resources) = 0;
};

}  // namespace shrike::raster
