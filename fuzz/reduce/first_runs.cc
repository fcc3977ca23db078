#include "fuzz/reduce/first_runs.h"

#include "oracle/ir/track.h"
#include "oracle/reference/reference.h"
#include "runtime/state/check_state.h"
#include "runtime/state/device.h"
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
  for (Case launch : job.cases) {
    if (!launch.state.empty()) {
      Unwrap(state::CheckState(launch));
      launch = state::BeforeShader(std::move(launch));
    }
    runs.push_back(reference ? reference->Run(launch, options)
                             : oracle::TrackIr(std::get<ir::Shader>(job.program), launch, options));
  }
  return runs;
}

std::vector<Case> SeededCases(const validate::Job& job) {
  validate::Blame blame;
  validate::Judge judge(job.seed, blame);
  judge.RunFirst(job.program, {}, validate::CheckOptions().fuel, KindsMovedBy(job.recipe));
  return judge.Cases();
}

}  // namespace shrike::fuzz
