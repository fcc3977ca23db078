// The parts of triage that run inputs, and so belong in a worker.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "fuzz/targets/session.h"
#include "fuzz/triage/replay.h"

namespace shrike::fuzz {

enum class TriageTask : uint8_t { kReplay, kReduce };

struct TriageRequest {
  TriageTask task = TriageTask::kReplay;
  // Of a stored finding.
  std::string first_input;

  SHRIKE_FIELDS(task, first_input)
};

struct TriageReply {
  // What a replay found, or the reduced input.
  std::optional<Testcase> testcase;
  std::optional<Pictures> pictures;

  SHRIKE_FIELDS(testcase, pictures)
};

TriageReply RunTriageTask(const TriageRequest& request, const Workbench& bench);

}  // namespace shrike::fuzz
