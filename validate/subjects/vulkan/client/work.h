// The part of a job that differs between a dispatch and a draw.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "oracle/spirv/module.h"
#include "validate/subjects/vulkan/client/job.h"
#include "validate/subjects/vulkan/client/session.h"

namespace shrike::validate::vulkan {

class Work {
 public:
  virtual ~Work() = default;

  // Equal if, with the same programs and layout, the pipelines are the same.
  virtual std::vector<uint32_t> Key() const = 0;
  virtual VkPipeline Compile(std::span<const VkPipelineShaderStageCreateInfo> stages,
                             VkPipelineLayout layout) const = 0;
  // The pipeline and the resources are bound already.
  virtual void Record() const = 0;
};

// These are Unsupported if the device cannot do the job.
std::unique_ptr<Work> PrepareDispatch(Session& session, const Job& job, const oracle::SpirvModule& module);
std::unique_ptr<Work> PrepareDraw(Session& session, const Job& job);

}  // namespace shrike::validate::vulkan
