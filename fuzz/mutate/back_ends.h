// Which back end a job goes to.
#pragma once

#include "runtime/base/random.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// Whether the job's back end, if it has one, has all that the program uses and that its passes will add.
bool SuitsBackEnd(const validate::Job& job);

// Sends the job to this back end, if that takes it.
bool Retarget(validate::Job& job, std::string_view back_end);

// If the job has a back end, chooses one that takes it.
void ChooseBackEnd(validate::Job& job, Random& random);

// Leaves the job without a back end.
void DropBackEnd(validate::Job& job);

// The job's list of passes, which is made if there is none.
validate::SubjectOptions& PassesOf(validate::Job& job);

}  // namespace shrike::fuzz
