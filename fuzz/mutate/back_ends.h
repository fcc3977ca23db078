// Which back end a job goes to.
#pragma once

#include "runtime/base/random.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// Whether the back end has all that the program uses.
bool Takes(validate::Isa isa, const validate::Program& program);
// And all that the job's passes will add to it.
bool Takes(validate::Isa isa, const validate::Job& job);

// Sends the job to this back end, if that takes it.
bool Retarget(validate::Job& job, validate::Isa isa);

// If the job has a back end, chooses one that takes it.
void ChooseBackEnd(validate::Job& job, Random& random);

}  // namespace shrike::fuzz
