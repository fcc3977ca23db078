#include "oracle/machine/launch.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "oracle/machine/launch_shape.h"

namespace shrike::oracle {
namespace {

// Each round but the last finds new hazards. If the last does too, nothing is known.
constexpr int kMaxRounds = 4;

// One execution of the whole launch.
class LaunchRound {
 public:
  LaunchRound(const Case& launch, const ProgramTraits& traits, const RunOptions& options,
              const MakeExecutor& make_executor, Hazards* hazards)
      : shape_(ShapeOf(launch, traits.workgroup_size)),
        state_{.launch = launch,
               .traits = traits,
               .options = options,
               .memory = Memory(launch, traits, shape_.value_or(LaunchShape()).group_size, hazards),
               .garbage = Garbage(options)},
        make_executor_(make_executor) {}

  void Run() {
    if (!shape_) {
      state_.fault = {Fault::Kind::kIllegal, "launch out of range", shape_.error()};
      return Abandon(0, "launch out of range");
    }
    for (uint32_t first = 0; first < shape_->invocations; first += shape_->group_size) {
      RunGroup(first);
      if (!state_.out_of_fuel) continue;
      state_.fault = {Fault::Kind::kHang, "out of fuel",
                      fmt::format("still running after {} loop iterations and calls", state_.fuel_used)};
      return Abandon(first, "out of fuel");
    }
  }

  // Whether a later round would be both different and affordable.
  bool WantsAnother() const { return state_.memory.stale() && !state_.out_of_fuel; }

  FirstRun Finish() && {
    if (state_.memory.stale()) Abandon(0, "race");
    FirstRun run = std::move(state_.memory).Finish();
    run.fault = std::move(state_.fault);
    run.fuel_used = state_.fuel_used;
    run.extreme_floats = state_.extreme_floats;
    return run;
  }

 private:
  struct Running {
    Subgroup subgroup;
    std::unique_ptr<Executor> executor;
    bool finished = false;
  };

  // Forgets all that the invocations from `first` on could write.
  void Abandon(uint64_t first, std::string_view cause) {
    const Case& launch = state_.launch;
    state_.memory.NoteLoss(cause);
    state_.memory.Spoil(state_.traits.writes);
    const uint64_t primitive =
        first / (TraitsOf(launch.stage).has_workgroups ? shape_.value_or(LaunchShape()).group_size
                                                       : std::max(launch.invocations_per_primitive, 1U));
    for (const auto& [table, record] :
         {std::pair(launch.outputs, first), std::pair(launch.print_log, first), std::pair(launch.calls, first),
          std::pair(launch.patch_outputs, primitive), std::pair(launch.payloads, primitive),
          std::pair(launch.mesh_vertices, primitive * launch.mesh_size.vertices),
          std::pair(launch.mesh_primitives, primitive * launch.mesh_size.primitives),
          std::pair(launch.emitted, first * launch.max_emitted_vertices)}) {
      const Region region = state_.memory.OfRecord(table, record);
      if (region.size == 0) continue;
      TrackedBytes& bytes = state_.memory.bytes(region.memory);
      bytes.Forget({region.offset, bytes.size() - region.offset});
    }
  }

  void RunGroup(uint32_t first) {
    InvocationGroup group = {.first_invocation = first,
                             .invocations = std::min(shape_->group_size, shape_->invocations - first)};
    if (TraitsOf(state_.launch.stage).has_workgroups) {
      const auto [width, height, depth] = state_.launch.workgroups;
      const uint32_t number = first / shape_->group_size;
      group.id = {number % width, number / width % height, number / width / height};
      state_.memory.StartWorkgroup(state_.options.garbage_seed == 0 ? nullptr : &state_.garbage);
    }
    std::vector<Running> members;
    for (uint32_t index = 0; index * state_.launch.subgroup_size < group.invocations; ++index) {
      members.push_back({.subgroup = Subgroup(state_, group, index)});
    }
    while (RunToBarrier(members, group)) {
    }
    for (Running& member : members) member.subgroup.Finish();
  }

  // Returns the barrier that the subgroup stops at, if any.
  std::optional<Subgroup::Arrival> Advance(Running& member) {
    if (member.finished || state_.out_of_fuel) return std::nullopt;
    if (!member.executor) {
      if (idle_.empty()) idle_.push_back(make_executor_());
      member.executor = std::move(idle_.back());
      idle_.pop_back();
      member.executor->Start(member.subgroup);
    }
    member.executor->Resume();
    std::optional<Subgroup::Arrival> arrival = member.subgroup.TakeArrival();
    member.finished = !arrival;
    if (member.finished) idle_.push_back(std::move(member.executor));
    return arrival;
  }

  // Returns whether there is more to run.
  bool RunToBarrier(std::span<Running> members, InvocationGroup& group) {
    std::optional<Subgroup::Arrival> joint;
    bool together = true;
    for (Running& member : members) {
      const std::optional<Subgroup::Arrival> arrival = Advance(member);
      together &= arrival && arrival->whole && (!joint || joint->site == arrival->site);
      if (!arrival) continue;
      if (!joint) joint = arrival;
      joint->fenced |= arrival->fenced;
      joint->unfenced |= arrival->unfenced;
    }
    if (!joint || state_.out_of_fuel) return false;
    if (!together) {
      for (Running& member : members) member.subgroup.Lose(member.subgroup.launched(), "divergent barrier");
    }
    ++state_.time;
    const MemoryClasses ordered = joint->classes | (joint->fenced & ~joint->unfenced);
    for (uint32_t kind = 0; kind < kMemoryClassCount; ++kind) {
      if ((ordered >> kind & 1) != 0) group.synchronized[kind] = state_.time;
    }
    return true;
  }

  std::expected<LaunchShape, std::string> shape_;
  LaunchState state_;
  const MakeExecutor& make_executor_;
  std::vector<std::unique_ptr<Executor>> idle_;
};

FirstRun TrackRounds(const Case& launch, const ProgramTraits& traits, const RunOptions& options,
                     const MakeExecutor& make_executor) {
  Hazards hazards;
  for (int number = 1;; ++number) {
    LaunchRound round(launch, traits, options, make_executor, &hazards);
    round.Run();
    if (!round.WantsAnother() || number == kMaxRounds) return std::move(round).Finish();
  }
}

bool IsConclusive(const FirstRun& run) { return run.envelope.compared() != 0 && !run.envelope.excuses_faults(); }

}  // namespace

FirstRun TrackLaunch(const Case& launch, const ProgramTraits& traits, const RunOptions& options,
                     const MakeExecutor& make_executor) {
  FirstRun run = TrackRounds(launch, traits, options, make_executor);
  const bool could_ask = options.precision == Precision::kVulkan && !options.keeps_infinities;
  if (could_ask && options.garbage_seed == 0 && !IsConclusive(run) && run.envelope.deterministic()) {
    RunOptions asking = options;
    asking.keeps_infinities = true;
    run.needs_infinities = IsConclusive(TrackRounds(launch, traits, asking, make_executor));
  }
  return run;
}

FirstRun RunLaunchNominally(const Case& launch, const ProgramTraits& traits, const RunOptions& options,
                            const MakeExecutor& make_executor) {
  LaunchRound round(launch, traits, options, make_executor, nullptr);
  round.Run();
  return std::move(round).Finish();
}

}  // namespace shrike::oracle
