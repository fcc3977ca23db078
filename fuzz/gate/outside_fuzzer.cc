// The fuzzer that shrike_pass makes: the ir target's inputs, taken through their own passes and then the outside one.
#include "fuzz/gate/outside_pass.h"
#include "fuzz/gate/trial.h"
#include "fuzz/mutate/back_ends.h"
#include "fuzz/targets/libfuzzer.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

validate::Report TestPass(ByteSpan input) {
  const Result<std::vector<validate::Job>> jobs = validate::LoadJobs("", input);
  if (!jobs || jobs->empty()) return {};
  validate::Job job = jobs->front();
  job.outside_pass = &OutsidePass();
  Approach approach = {PassesOf(job), job.seed};
  std::erase(approach.passes, validate::kStandardPasses);
  const Candidate candidate = PassCandidate(std::string(OutsidePass().name));
  validate::Report report =
      RunTrial(job, {&approach, 1}, {&candidate, 1}, {.fuel = kFuzzingFuel, .own_case_fuel = kFuzzingFuel})
          .candidates.front();
  // The input itself replays here, and names no pass that another program lacks.
  report.reproducer.clear();
  return report;
}

}  // namespace

const Target& ThisTarget() {
  // It does not count as executing, so that its corpus also keeps the inputs on the way to one that the pass changes.
  static const Target kTarget = {.name = std::string(OutsidePass().name), .test = TestPass, .mutate = kIrTarget.mutate};
  return kTarget;
}

}  // namespace shrike::fuzz
