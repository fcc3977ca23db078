// SPIRV-Tools' optimiser, as a library. Its options are the flags of spirv-opt.
#pragma once

#include "validate/subjects/subject.h"

namespace shrike::validate {

extern const Subject kSpirvOpt;

}  // namespace shrike::validate
