#include "fuzz/triage/reduce/first_runs.h"

#include "oracle/ir/track.h"
#include "oracle/reference/reference.h"
#include "validate/pipeline/check.h"
#include "validate/pipeline/job_state.h"
#include "validate/pipeline/judge.h"

namespace shrike::fuzz {

std::vector<oracle::FirstRun> FirstRuns(const validate::Job& job, const oracle::RunOptions& options) {
  std::optional<oracle::ReferenceProgram> reference;
  if (const auto* module = std::get_if<SpirvProgram>(&job.program))
    reference = Unwrap(oracle::ReferenceProgram::Load(*module));
  std::vector<oracle::FirstRun> runs;
  runs.reserve(job.cases.size());
  for (const Case& given : job.cases) {
    const Case launch = validate::ApplyState(given);
    runs.push_back(reference ? reference->Run(launch, options)
                             : oracle::TrackIr(std::get<ir::Shader>(job.program), launch, options));
  }
  return runs;
}

std::vector<Case> SeededCases(const validate::Job& job) { return MakeSeededCases(job, validate::CheckOptions().fuel); }

}  // namespace shrike::fuzz
