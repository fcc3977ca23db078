// The fuzzer that shrike_pass makes: the ir target's inputs, taken through their own passes and then the outside one.
#include "fuzz/gate/outside_pass.h"
#include "fuzz/targets/libfuzzer.h"
#include "validate/gate/trial.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

validate::Report TestPass(ByteSpan input, const validate::StageListener& listener) {
  const Result<std::vector<validate::Job>> jobs = validate::LoadJobs("", input);
  if (!jobs || jobs->empty()) return {};
  const validate::Job& job = jobs->front();
  const validate::Approach approach = {job.recipe.passes.value_or(std::vector<passes::Step>{}), job.seed};
  const passes::Pass* pass = &OutsidePass();
  return RunTrial(job, {&approach, 1}, {&pass, 1},
                  {.fuel = kFuzzingFuel, .own_case_fuel = kFuzzingFuel, .listener = listener})
      .passes.front();
}

}  // namespace

const Target& ThisTarget() {
  // It does not count as executing, so that its corpus also keeps the inputs on the way to one that the pass changes.
  static const Target kTarget = {.name = OutsidePass().name, .test = TestPass, .mutate = kIrTarget.mutate};
  return kTarget;
}

}  // namespace shrike::fuzz
