// Runs a tracked launch with any interpreter.
//
// Workgroups run one after another, and the subgroups of each in turn, from barrier to barrier.
#pragma once

#include <functional>
#include <memory>

#include "oracle/envelope/first_run.h"
#include "oracle/machine/program_traits.h"
#include "oracle/machine/subgroup.h"
#include "runtime/base/limits.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// An interpreter's state for one subgroup. It is used again for later subgroups of the launch.
class Executor {
 public:
  virtual ~Executor() = default;

  // Gets ready to run `subgroup` from the start of the program.
  virtual void Start(Subgroup& subgroup) = 0;
  // Runs until the lanes have finished, have reached a workgroup barrier, or are out of fuel.
  virtual void Resume() = 0;
};

using MakeExecutor = std::function<std::unique_ptr<Executor>()>;

// A launch without a LaunchShape is a fault, with nothing known.
FirstRun TrackLaunch(const Case& launch, const ProgramTraits& traits, const RunOptions& options,
                     const MakeExecutor& make_executor);

// Quicker: it looks for no races, runs once, and leaves the envelope empty.
FirstRun RunLaunchNominally(const Case& launch, const ProgramTraits& traits, const RunOptions& options,
                            const MakeExecutor& make_executor);

}  // namespace shrike::oracle
