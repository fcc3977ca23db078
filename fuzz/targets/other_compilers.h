// Programs and fuzz targets for compilers that are not ours.
#pragma once

#include <optional>
#include <string>

#include "fuzz/targets/target.h"
#include "validate/subjects/subjects.h"

namespace shrike::fuzz {

// A new program, with one case, that all of these subjects take.
validate::Job GenerateFor(const validate::Subjects& subjects, const validate::SubjectUses& uses, Random& random);

// The subject's name, with underscores for its hyphens.
std::string TargetName(const validate::Subject& subject);

// Without `options`, the subject chooses how it is used for each program. `subjects` must outlive the target.
Target TargetFor(validate::Subjects& subjects, const validate::Subject& subject,
                 const std::optional<validate::SubjectOptions>& options);

}  // namespace shrike::fuzz
