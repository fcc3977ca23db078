// Turns a pipeline's bindings into the descriptors and memories of a Case, and takes back what shaders wrote.
#pragma once

#include <map>
#include <span>

#include "runtime/amber/script.h"
#include "runtime/device/case.h"

namespace shrike::amber {

class Bindings {
 public:
  // Rejects a descriptor that does not fit its buffer.
  Bindings(const Pipeline& pipeline, std::span<const Buffer> buffers);

  // Descriptors, push constants, and one memory for each buffer, however often it is bound.
  Case& resources() { return resources_; }

  // Moves the memories to their buffers, except to the pipeline's attachments, which the draw has written itself.
  void WriteBack(std::span<Buffer> buffers);

 private:
  const Pipeline& pipeline_;
  Case resources_;
  std::map<BufferId, MemoryId> memories_;
};

// The bytes before a level of an image.
uint32_t LevelOffset(ImageState image, uint32_t level);

}  // namespace shrike::amber
