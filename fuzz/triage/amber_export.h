#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/base/error.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// An AmberScript that runs the job's program, uncompiled, on each of its cases, and expects what any correct Vulkan
// device may give. Only compute shaders with buffers and push constants are supported.
// With `instead`, the script runs that module, and expects the same.
Result<std::string> ExportAmber(validate::Job job, const std::optional<SpirvProgram>& instead = std::nullopt);
// The same for jobs that have one module, each under its own specialization.
Result<std::string> ExportAmber(std::vector<validate::Job> jobs);

}  // namespace shrike::fuzz
