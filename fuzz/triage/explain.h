#pragma once

#include <optional>
#include <string>

#include "fuzz/triage/pictures.h"
#include "runtime/device/engine.h"
#include "validate/finding/finding.h"
#include "validate/job/job.h"

namespace shrike::fuzz {

// Lines about a wrong result: the words that differ, the invocation that wrote the first, and, if a pass is guilty, the
// first value that differs. Empty if the job does not give wrong words at the guilty stage. `pictures`, if given, gets
// those of the first word.
std::string ExplainWrongResult(validate::Job job, const validate::Finding& finding,
                               std::optional<Pictures>* pictures = nullptr);

// Likewise the words alone, for what another compiler made of a job that has its cases.
std::string ExplainWrongOutput(const validate::Job& job, LoadedProgram& output, std::optional<Pictures>* pictures);

}  // namespace shrike::fuzz
