// Every subject that the command has.
#pragma once

#include <vector>

#include "validate/subjects/subject.h"

namespace shrike::validate {

// In the order in which a program goes through those that a command line names.
std::vector<const Subject*> AllSubjects();

}  // namespace shrike::validate
