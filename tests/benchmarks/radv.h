// AMD's RADV driver and its compiler ACO, with no GPU: they compile for gfx1030 in wave32, and run nothing.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "runtime/device/case.h"
#include "validate/subjects/vulkan/client/context.h"

namespace shrike::bench {

// A compute shader with its layout, ready to be compiled any number of times. No cache is in use.
class RadvShader {
 public:
  // Sets variables of this process's environment.
  static std::unique_ptr<validate::vulkan::Context> OpenDriver(const std::string& manifest);

  RadvShader(const validate::vulkan::Context& radv, const SpirvProgram& program);
  RadvShader(const RadvShader&) = delete;
  RadvShader& operator=(const RadvShader&) = delete;
  ~RadvShader();

  // Makes the shader module and the pipeline, and destroys them.
  void Compile() const;
  uint64_t CountInstructions() const;

 private:
  VkPipeline MakePipeline(VkPipelineCreateFlags flags) const;

  const validate::vulkan::Context& radv_;
  const SpirvProgram& program_;
  std::vector<VkDescriptorSetLayout> sets_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
};

}  // namespace shrike::bench
