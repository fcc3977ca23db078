// Checking a module that spirv-val has not held to Vulkan's rules.
//
// The oracle and our compiler rely on those rules, so on a module that breaks them they may crash, or find what is not
// there. No finding is therefore reported before the validator has seen the module after all. If it is valid, the check
// is done again in the usual way. If not, only two kinds of finding stand: a wrong result, since the user has vouched
// for the module, and a crash or hang of another compiler, which needs no oracle.
#pragma once

#include <optional>

#include "validate/pipeline/check.h"

namespace shrike::validate {

// For a job whose program is SPIR-V. `check` is the usual check, which runs in a process of its own.
Report CheckUnvalidated(const Job& job, const CheckOptions& options, Report (*check)(const Job&, const CheckOptions&));

// A crash or hang of the job's first subject, if that turns SPIR-V into SPIR-V. Nothing else reads the module.
std::optional<Finding> FindDeathOfSubject(const Job& job, Subjects& subjects);

}  // namespace shrike::validate
