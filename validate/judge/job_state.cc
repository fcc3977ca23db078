#include "validate/judge/job_state.h"

#include <algorithm>
#include <utility>

#include "oracle/inputs/make_case.h"
#include "oracle/inputs/make_state.h"
#include "runtime/state/check_state.h"
#include "runtime/state/device.h"
#include "validate/judge/judge.h"

namespace shrike::validate {

std::vector<StateKind> KindsMovedBy(const Job& job) {
  std::vector<StateKind> kinds;
  for (const passes::Step& step : NamedSteps(job)) {
    if (step.pass->moves) kinds.push_back(*step.pass->moves);
  }
  return kinds;
}

std::vector<StateKind> AllStateKinds() {
  std::vector<StateKind> kinds(kNumStateKinds);
  for (uint32_t i = 0; i < kNumStateKinds; ++i) kinds[i] = static_cast<StateKind>(i);
  return kinds;
}

bool AddState(const Program& program, std::span<const StateKind> kinds, uint64_t seed, std::vector<Case>& cases) {
  if (kinds.empty() || std::ranges::any_of(cases, [](const Case& launch) { return !launch.state.empty(); }))
    return false;
  const DeviceState state = oracle::DrawState(Unwrap(InterfaceOf(program)), cases, kinds, seed);
  if (state == DeviceState()) return false;
  for (Case& launch : cases) oracle::InstallState(state, ++seed, launch);
  return true;
}

Case ApplyState(Case launch) {
  if (launch.state.empty()) return launch;
  Unwrap(state::CheckState(launch), "case");
  return state::BeforeShader(std::move(launch));
}

Result<SharedState> StateToCompile(const Job& job) {
  return Guard([&] {
    if (!job.cases.empty() && !job.cases.front().state.empty()) return job.cases.front().state;
    const std::vector<StateKind> kinds = KindsMovedBy(job);
    if (kinds.empty()) return SharedState();
    const oracle::Interface interface = Unwrap(InterfaceOf(job.program));
    std::vector<Case> cases = job.cases;
    if (cases.empty()) cases.push_back(Unwrap(MakeCase(interface, job.seed, oracle::InputStyle::kMixed)));
    return SharedState(oracle::DrawState(interface, cases, kinds, job.seed));
  });
}

}  // namespace shrike::validate
