#include "fuzz/campaign/campaign.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <memory>
#include <thread>

#include "fuzz/campaign/folder.h"
#include "runtime/base/file.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// A campaign without an end repeats its plan at this interval.
constexpr double kRoundSeconds = 3600;
constexpr std::chrono::milliseconds kPollInterval(100);

void Accumulate(Tally& sum, const Tally& added) { std::ranges::transform(sum, added, sum.begin(), std::plus()); }

class Campaign {
 public:
  explicit Campaign(const CampaignOptions& options) : options_(options), folder_(options.folder) {
    for (const Target* target : options.targets) {
      const fs::path fuzzer = FuzzerPath(options.fuzzers, *target);
      if (!fs::exists(fuzzer))
        Reject("{}: the fuzzer is missing; ./dev shrike and ./dev install build it", fuzzer.native());
      finished_.targets.push_back({target});
    }
    folder_.WriteSeeds(options.sources, options.targets);
    for (std::vector<Shift>& shifts : PlanShifts(options.targets, options.processes))
      lanes_.emplace_back(std::move(shifts));
  }

  Progress Run(const CampaignObserver& observer) {
    const Clock::time_point start = Clock::now();
    for (bool going = true;; std::this_thread::sleep_for(kPollInterval)) {
      finished_.seconds = std::chrono::duration<double>(Clock::now() - start).count();
      going = observer(Snapshot()) && going && (options_.seconds == 0 || finished_.seconds < options_.seconds);
      for (size_t lane = 0; lane < lanes_.size(); ++lane) Tend(lane, going);
      if (!going && std::ranges::none_of(lanes_, [](const Lane& lane) { return lane.worker != nullptr; }))
        return finished_;
    }
  }

 private:
  // A place for one process.
  struct Lane {
    std::vector<Shift> shifts;
    std::unique_ptr<Worker> worker;
    size_t target = 0;
  };

  void Tend(size_t index, bool going) {
    Lane& lane = lanes_[index];
    const double now = std::fmod(finished_.seconds / (options_.seconds == 0 ? kRoundSeconds : options_.seconds), 1);
    const size_t due = std::ranges::upper_bound(lane.shifts, now, {}, &Shift::end)->target;
    if (lane.worker && (!going || due != lane.target)) lane.worker->Stop();
    if (lane.worker && lane.worker->Ended()) Collect(index);
    if (lane.worker || !going) return;

    const Target& target = *options_.targets[lane.target = due];
    fs::remove(folder_.artifact(index));
    lane.worker = std::make_unique<Worker>(
        options_.fuzzers, target,
        std::vector<std::string>{fmt::format("-max_len={}", kMaxInputBytes), "-report_slow_units=1000",
                                 "-reduce_inputs=1", "-exact_artifact_path=" + folder_.artifact(index).native(),
                                 folder_.corpus(target), folder_.seeds(target)});
  }

  void Collect(size_t index) {
    const std::unique_ptr<Worker> worker = std::move(lanes_[index].worker);
    TargetProgress& progress = finished_.targets[lanes_[index].target];
    Accumulate(progress.tally, worker->tally());
    if (const Coverage coverage = worker->coverage(); coverage.covered >= progress.coverage.covered)
      progress.coverage = coverage;

    const std::optional<validate::Finding> finding = worker->Failure();
    if (!finding) return;
    const Result<Bytes> input = ReadFile(folder_.artifact(index));
    if (!input)
      Reject("the {} fuzzer ended without saving its input: {}\n{}", progress.target->name, finding->message,
             finding->detail);
    const fs::path saved = folder_.AddFinding(*progress.target, *finding, *input);
    fs::remove(folder_.artifact(index));
    std::vector<Bucket>& buckets = finished_.buckets;
    const auto known =
        std::ranges::find(buckets, finding->signature(), [](const Bucket& b) { return b.finding.signature(); });
    ++(known != buckets.end() ? *known : buckets.emplace_back(*finding, saved)).count;
  }

  Progress Snapshot() const {
    Progress progress = finished_;
    for (const Lane& lane : lanes_) {
      if (lane.worker) Accumulate(progress.targets[lane.target].tally, lane.worker->tally());
    }
    return progress;
  }

  const CampaignOptions& options_;
  CampaignFolder folder_;
  std::vector<Lane> lanes_;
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
