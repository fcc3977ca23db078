// Device state in jobs: seeded for those whose passes move some, and applied for the engines, which take none.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/device/device_state.h"
#include "validate/job/job.h"

namespace shrike::validate {

std::vector<StateKind> KindsMovedBy(const Job& job);
std::vector<StateKind> AllStateKinds();

// Gives the cases seeded state of these kinds, unless they have some already. Returns whether they changed.
bool AddState(const Program& program, std::span<const StateKind> kinds, uint64_t seed, std::vector<Case>& cases);

// The case as the shader sees it. State that does not suit the case abandons the enclosing Guard.
Case ApplyState(Case launch);

// The state to compile a job with, when it is not run: that of its cases, or seeded state if its passes call for it.
Result<SharedState> StateToCompile(const Job& job);

}  // namespace shrike::validate
