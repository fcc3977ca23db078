#include "fuzz/others/targets.h"

#include <memory>

#include "fuzz/others/flags.h"
#include "fuzz/others/programs.h"
#include "fuzz/triage/reduce/reduce.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

using validate::Job;
using validate::Route;
using RouteMaker = Route (*)(Random&);

Route ThroughSpirvOpt(Random& random) { return {.spirv_opt = RandomSpirvOptFlags(random)}; }
Route ThroughVulkan(Random&) { return {.vulkan = true}; }
Route ThroughTool(Random&) { return {.tool = true}; }

Route ThroughSpirvCross(Random& random) {
  Route route = {.spirv_cross = true};
  if (random.OneIn(2)) route.spirv_opt = {random.Pick({"-O", "-Os"})};
  return route;
}

bool DifferOnlyInFlags(Route a, Route b) {
  a.spirv_opt = b.spirv_opt = {};
  return a == b;
}

template <RouteMaker kMakeRoute>
Bytes MutateOnRoute(ByteSpan input, Random& random, const ByteMutator&) {
  const Route route = kMakeRoute(random);
  Result<Job> job = validate::ReadCaseFile(input);
  if (!job || !job->route || random.OneIn(2)) return StoredForm(GenerateForOthers(route, random));
  job->route = route;
  MutateForOthers(*job, random);
  return StoredForm(*std::move(job));
}

// An earlier finding of the same target keeps its flags.
template <RouteMaker kMakeRoute>
std::vector<Bytes> SeedsOnRoute(const Job& job) {
  Random random(job.seed);
  Route route = kMakeRoute(random);
  if (job.route && DifferOnlyInFlags(*job.route, route)) route = *job.route;
  Result<Job> ready = Guard([&] { return ForOthers(job, route, kFuzzingFuel); });
  if (!ready) return {};
  ready->cases.resize(1);
  return {StoredForm(*std::move(ready))};
}

template <RouteMaker kMakeRoute>
Target TargetOnRoute(std::string_view name, const validate::OthersOptions& options) {
  const auto test = [others = std::make_shared<validate::Others>(options)](ByteSpan input,
                                                                           const validate::StageListener& listener) {
    return others->CheckAll(validate::LoadJobs("", input),
                            {.fuel = kFuzzingFuel, .own_case_fuel = kFuzzingFuel, .listener = listener});
  };
  return {.name = name,
          .weight = 4,
          .executes = true,
          .test = test,
          .mutate = MutateOnRoute<kMakeRoute>,
          .seeds = SeedsOnRoute<kMakeRoute>,
          .guided = false};
}

}  // namespace

std::vector<Target> OtherTargets(const validate::OthersOptions& options) {
  return {TargetOnRoute<ThroughSpirvOpt>("spirv_opt", options),
          TargetOnRoute<ThroughSpirvCross>("spirv_cross", options), TargetOnRoute<ThroughVulkan>("vulkan", options),
          TargetOnRoute<ThroughTool>("tool", options)};
}

}  // namespace shrike::fuzz
