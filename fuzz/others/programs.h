// Programs for other compilers. Those for SPIRV-Cross steer around its most frequent known bugs.
#pragma once

#include "runtime/base/random.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// A new program, with one case, ready for this route.
validate::Job GenerateForOthers(const validate::Route& route, Random& random);

// Changes the program or the data of a job that is ready for its route.
void MutateForOthers(validate::Job& job, Random& random);

}  // namespace shrike::fuzz
