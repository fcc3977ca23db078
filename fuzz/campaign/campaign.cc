#include "fuzz/campaign/campaign.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <thread>

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/recorder.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// A longer campaign repeats its plan, with fresh workers and a chance to prune.
constexpr double kRoundSeconds = 3600;
constexpr std::chrono::milliseconds kPollInterval(100);

void Accumulate(Tally& sum, const Tally& added) { std::ranges::transform(sum, added, sum.begin(), std::plus()); }

class Campaign {
 public:
  explicit Campaign(const CampaignOptions& options)
      : options_(options),
        folder_(options.folder),
        recorder_(folder_.root(), options.targets),
        triage_(folder_, options.known, options.reduce, options.keep) {
    for (const Target* target : options.targets) {
      const fs::path fuzzer = FuzzerPath(options.fuzzers, *target);
      if (!target->guided && options.prune) Reject("{} has no coverage to prune its corpus by", target->name);
      if (target->guided && !fs::exists(fuzzer))
        Reject("{}: the fuzzer is missing; ./dev shrike and ./dev install build it", fuzzer.native());
      finished_.targets.push_back({target});
      wants_pruning_.push_back(options.prune);
    }
    if (!options.prune) folder_.RenewSeeds(options.sources, options.targets);
    for (const fs::path& path : options.imports)
      std::ranges::move(folder_.Import(path, options.targets), std::back_inserter(finished_.skipped));
    for (std::vector<Shift>& shifts : PlanShifts(options.targets, options.processes))
      lanes_.emplace_back(std::move(shifts));
  }

  Progress Run(const CampaignObserver& observer) {
    const Clock::time_point start = Clock::now();
    for (bool wanted = true, busy = true, reducing = false; busy || reducing;
         std::this_thread::sleep_for(kPollInterval)) {
      if (busy) finished_.seconds = std::chrono::duration<double>(Clock::now() - start).count();
      wanted = observer(Snapshot()) && wanted;
      const bool going = wanted && (options_.seconds == 0 || finished_.seconds < options_.seconds);
      for (Lane& lane : lanes_) {
        if (!wanted && lane.worker) lane.worker->KillIfLoading();
        Tend(lane, going);
      }
      folder_.RequireSpace();
      const bool was_busy =
          std::exchange(busy, std::ranges::any_of(lanes_, [](const Lane& lane) { return lane.worker != nullptr; }));
      if (was_busy && (!busy || recorder_.IsDue(finished_.seconds))) SaveRecord();
      reducing = wanted && triage_.Tend();
    }
    return Snapshot();
  }

 private:
  // A place for one process.
  struct Lane {
    std::vector<Shift> shifts;
    std::unique_ptr<Worker> worker;
    size_t target = 0;
    uint64_t round = 0;
    // Set while the worker merges.
    std::optional<CampaignFolder::Pruning> pruning;
  };

  void Tend(Lane& lane, bool going) {
    const double rounds = options_.seconds == 0
                              ? finished_.seconds / kRoundSeconds
                              : finished_.seconds / options_.seconds * std::ceil(options_.seconds / kRoundSeconds);
    const auto round = static_cast<uint64_t>(rounds);
    const size_t due = std::ranges::upper_bound(lane.shifts, std::fmod(rounds, 1), {}, &Shift::end)->target;
    if (lane.worker) {
      if (!going || (!lane.pruning && (due != lane.target || round != lane.round))) lane.worker->Stop();
      const bool ended = lane.worker->Ended();
      for (const Sighting& sighting : lane.worker->TakeFindings()) AddFinding(sighting);
      if (!ended) return;
      Collect(lane);
    }
    if (!going) return;
    lane.round = round;
    const size_t overgrown = std::ranges::find(wants_pruning_, true) - wants_pruning_.begin();
    if (overgrown < wants_pruning_.size()) return StartPruning(lane, overgrown);
    if (options_.prune) return;
    const Target& target = *options_.targets[due];
    if (target.guided) return Start(lane, due, {"-reduce_inputs=1", folder_.corpus(target), folder_.seeds(target)});
    lane.target = due;
    lane.worker = std::make_unique<Worker>(target, std::vector{folder_.seeds(target), folder_.corpus(target)});
  }

  void Start(Lane& lane, size_t target, std::vector<std::string> arguments) {
    arguments.push_back(fmt::format("-max_len={}", kMaxInputBytes));
    // How often an edge of a compiler is taken says little but how large the program is. Counting that as coverage
    // keeps one input in eight, and a worker holds its whole corpus in memory.
    if (options_.targets[target]->executes) arguments.emplace_back("-use_counters=0");
    lane.target = target;
    // Pruning drops whatever it does not run.
    lane.worker = std::make_unique<Worker>(options_.fuzzers, *options_.targets[target], arguments,
                                           Worker::OnFinding::kGoOn, lane.pruning ? std::nullopt : options_.isa);
  }

  void StartPruning(Lane& lane, size_t index) {
    const Target& target = *options_.targets[index];
    wants_pruning_[index] = false;
    lane.pruning = folder_.StartPruning(target);
    Start(lane, index, {"-merge=1", lane.pruning->kept, folder_.corpus(target)});
  }

  void Collect(Lane& lane) {
    const std::unique_ptr<Worker> worker = std::move(lane.worker);
    const std::optional<CampaignFolder::Pruning> pruning = std::exchange(lane.pruning, std::nullopt);
    TargetProgress& progress = finished_.targets[lane.target];
    recorder_.Absorb(*progress.target, *worker);
    Accumulate(progress.tally, worker->counters().tally);
    if (const Coverage coverage = worker->coverage(); coverage.covered >= progress.coverage.covered)
      progress.coverage = coverage;

    if (const std::optional<validate::Finding> finding = worker->Failure()) {
      const std::optional<Bytes> input = worker->FatalInput();
      if (!input)
        Reject("the {} fuzzer ended without saving its input: {}\n{}", progress.target->name, finding->message,
               finding->detail);
      AddFinding({*finding, *input});
      folder_.Withdraw(*progress.target, *input);
      if (pruning) wants_pruning_[lane.target] = true;
    } else if (pruning) {
      if (!worker->stopped()) progress.pruned += folder_.FinishPruning(*progress.target, *pruning);
    } else if (std::ranges::none_of(lanes_,
                                    [&](const Lane& other) { return other.pruning && other.target == lane.target; })) {
      wants_pruning_[lane.target] = progress.target->guided && folder_.IsOvergrown(*progress.target);
    }
  }

  void AddFinding(const Sighting& sighting) {
    const bool ours = !validate::HasRoute(sighting.input);
    recorder_.CountFinding(triage_.Add(sighting), ours ? std::vector<std::string>() : options_.replay_options);
  }

  void SaveRecord() {
    for (const Lane& lane : lanes_) {
      if (lane.worker) recorder_.Absorb(*options_.targets[lane.target], *lane.worker);
    }
    recorder_.Save(finished_.seconds);
  }

  Progress Snapshot() const {
    Progress progress = finished_;
    progress.buckets = triage_.buckets();
    progress.known_findings = triage_.known_count();
    for (const Lane& lane : lanes_) {
      if (lane.worker) Accumulate(progress.targets[lane.target].tally, lane.worker->counters().tally);
    }
    return progress;
  }

  const CampaignOptions& options_;
  CampaignFolder folder_;
  Recorder recorder_;
  Triage triage_;
  std::vector<Lane> lanes_;
  // For each target.
  std::vector<bool> wants_pruning_;
  // Of the workers that have ended.
  Progress finished_;
};

}  // namespace

// Lays the targets end to end on a tape, and cuts it into one piece for each process.
std::vector<std::vector<Shift>> PlanShifts(const std::vector<const Target*>& targets, size_t processes) {
  uint64_t piece = 0;
  for (const Target* target : targets) piece += target->weight;
  std::vector<std::vector<Shift>> plan(processes);
  uint64_t position = 0;
  for (size_t target = 0; target < targets.size(); ++target) {
    for (const uint64_t end = position + targets[target]->weight * processes; position < end;) {
      const uint64_t process = position / piece;
      position = std::min(end, (process + 1) * piece);
      plan[process].push_back({target, static_cast<double>(position - process * piece) / static_cast<double>(piece)});
    }
  }
  return plan;
}

Result<Progress> RunCampaign(const CampaignOptions& options, const CampaignObserver& observer) {
  return Guard([&] {
    try {
      return Campaign(options).Run(observer);
    } catch (const fs::filesystem_error& error) {
      Reject("{}: {}", error.path1().native(), error.code().message());
    }
  });
}

}  // namespace shrike::fuzz
