// The parts of our own compiler, as subjects. validate/job/job.h has their names and options.
#pragma once

#include "validate/subjects/subjects.h"

namespace shrike::validate {

// They have no workers, and so no state.
Subjects& OwnSubjects();

}  // namespace shrike::validate
