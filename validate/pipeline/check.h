// The checked pipeline: compiles a job, checks every stage, and blames the first one at fault.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "compiler/backend/backend.h"
#include "compiler/spirv/writer/write.h"
#include "validate/finding/finding.h"
#include "validate/job/job.h"
#include "validate/pipeline/report.h"
#include "validate/pipeline/round_trip.h"

namespace shrike::validate {

struct CheckOptions {
  // Validates after each pass, but executes only at the end. A finding is then pinned by a second, full check.
  bool fast = false;
  // The loop iterations and calls that a first run on seeded inputs may take. Cases that a job brings get more.
  uint64_t fuel = 20'000;
  uint64_t own_case_fuel = 20'000'000;
  StageListener listener;
  // Without `fast`, told of each pass that changed the shader, and of the rules that it applied.
  std::function<void(std::string_view pass, std::span<const std::string_view> rules)> fired;

  // Parts of the compiler that are not passes. Tests replace them to plant faults.
  Serializer serialize = ir::Serialize;
  backend::StageHook after_backend_stage;
  std::function<Result<SpirvProgram>(const ir::Shader&)> write_spirv = spirv::Write;

  uint64_t FuelFor(const Job& job) const { return job.cases.empty() ? fuel : own_case_fuel; }
};

// A crash that is not an exception ends the process: see validate/isolate.
Report Check(const Job& job, const CheckOptions& options = {});

// One report for the jobs of one input, or for the failure to load them. It stops at the first finding.
Report CheckEach(const Result<std::vector<Job>>& jobs, const std::function<Report(const Job&)>& check);
// CheckEach with Check.
Report CheckAll(const Result<std::vector<Job>>& jobs, const CheckOptions& options = {});

}  // namespace shrike::validate
