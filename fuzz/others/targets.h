// The fuzz targets for other compilers, which a campaign runs only if they are named.
#pragma once

#include <vector>

#include "fuzz/targets/target.h"
#include "validate/job/job.h"
#include "validate/others/others.h"

namespace shrike::fuzz {

// spirv_opt, spirv_cross, vulkan and tool.
std::vector<Target> OtherTargets(const validate::OthersOptions& options);

}  // namespace shrike::fuzz
