// Programs and routes for other compilers.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/random.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// -O, -Os, or a list of spirv-opt's passes that keep a module's meaning and interface.
std::vector<std::string> RandomSpirvOptFlags(Random& random);

// A new program, with one case, ready for this route.
validate::Job GenerateForOthers(const validate::Route& route, Random& random);

// Changes the program or the data of a job that is ready for its route.
void MutateForOthers(validate::Job& job, Random& random);

}  // namespace shrike::fuzz
