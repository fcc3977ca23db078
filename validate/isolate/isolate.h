// Runs tasks in processes of their own, so that one that crashes or hangs becomes a finding and the rest go on.
#pragma once

#include <cstddef>
#include <expected>
#include <functional>
#include <string>

#include "validate/finding/finding.h"

namespace shrike::validate {

struct IsolationOptions {
  size_t processes = 1;
  // The processor time that one stage may take.
  double stage_seconds = 300;
};

// Runs in the child. It tells the listener of its stages, and returns its result as text.
using Task = std::function<std::string(size_t index, const StageListener& listener)>;
// Runs in the parent, in the order of the indices.
using TaskDone = std::function<void(size_t index, const std::expected<std::string, Finding>& result)>;

void RunIsolated(size_t count, const IsolationOptions& options, const Task& task, const TaskDone& done);

}  // namespace shrike::validate
