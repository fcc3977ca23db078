// The options with which a user decides the cases of a bare shader, and keeps them.
#pragma once

#include <functional>

#include "cli/commands.h"
#include "validate/pipeline/check.h"

namespace shrike::cli {

// Reads the buffers' files too. A wrong value abandons the enclosing Guard.
oracle::Steering ReadSteering(const SteeringArguments& arguments);

// Runs `check`, and writes the cases that it checked where --save-cases says, if it says so.
validate::Report CheckAndSave(const SteeringArguments& arguments, validate::CheckOptions options,
                              const std::function<validate::Report(const validate::CheckOptions&)>& check);

}  // namespace shrike::cli
