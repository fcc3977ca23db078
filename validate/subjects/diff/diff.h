// The second file of `shrike diff`, as a compiler that always gives the job's replacement.
#pragma once

#include <string_view>

#include "validate/subjects/subject.h"

namespace shrike::validate {

// Its option for a pair of which one is IR, and so has lost what the IR cannot say.
inline constexpr std::string_view kThroughIr = "through-ir";

extern const Subject kDiff;

}  // namespace shrike::validate
