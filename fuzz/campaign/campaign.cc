#include "fuzz/campaign/campaign.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/recorder.h"
#include "fuzz/campaign/seeds.h"
#include "fuzz/targets/launch.h"
#include "fuzz/targets/other_compilers.h"
#include "runtime/base/file.h"

namespace shrike::fuzz {
namespace {

namespace fs = std::filesystem;
using validate::Now;

// A longer campaign repeats its plan, with fresh workers and a chance to prune.
constexpr double kRoundSeconds = 3600;
constexpr double kForever = 1e6 * kRoundSeconds;
// A worker that finds more waits while this many inputs of one family do.
constexpr size_t kLongestQueue = 32;
// A bug is steered around while it takes over one input in this many. So it stays in sight, as do bugs that need more.
constexpr uint64_t kInputsPerRepeat = 64;
constexpr double kSecondsBetweenReports = 0.1;

void Accumulate(Tally& sum, const Tally& added) { std::ranges::transform(sum, added, sum.begin(), std::plus()); }

class Campaign {
 public:
  Campaign(const CampaignOptions& options, const Workbench& bench, const CampaignObserver& observer)
      : options_(options),
        subjects_(bench.subjects),
        fuzzers_(bench.fuzzers),
        observer_(observer),
        folder_(options.folder, options.targets),
        recorder_(folder_.root(), options.targets),
        triage_(bench, {folder_.root(), options.known, options.listed, options.keep, options.processes,
                        /*exhaustive=*/options.activity == Activity::kTriage}) {
    for (const Target* target : options.targets) {
      const fs::path fuzzer = FuzzerPath(fuzzers_, *target);
      if (!options.HasCoverage(*target) && options.activity == Activity::kPruning)
        Reject("{} has no coverage to prune its corpus by", target->name);
      if (target->guided && !fs::exists(fuzzer))
        Reject("{}: the fuzzer is missing; ./dev shrike and ./dev install build it", fuzzer.native());
      finished_.targets.push_back({target});
      wants_pruning_.push_back(options.activity == Activity::kPruning);
    }
    for (ShiftPlan& plan : PlanShifts(options.targets, options.processes)) lanes_.emplace_back(std::move(plan));
  }

  Progress Run() {
    if (options_.activity != Activity::kPruning) ResumeFindings();
    if (options_.activity == Activity::kTriage) {
      while (Tick() && triage_.Tend()) Wait();
    } else {
      Prepare();
      RunShifts();
    }
    SaveRecord();
    finished_.unreplayed = triage_.unreplayed();
    finished_.pending = triage_.pending();
    finished_.unsure = ListUnsure(folder_.root()).size();
    return Snapshot();
  }

 private:
  // A place for one process.
  struct Lane {
    ShiftPlan plan;
    // The position in the plan of the next shift.
    size_t turn = 0;
    std::unique_ptr<Shift> shift;
    size_t target = 0;
    // When the present turn and the present round end.
    double end = 0;
    double round_end = 0;
    // Set while the worker merges.
    std::optional<CampaignFolder::Pruning> pruning;
  };

  // Whether a compiler is the one that a target fuzzes.
  bool Fuzzes(const Target& target, std::string_view subject) const {
    const auto row = std::ranges::find(subjects_.rows(), subject, &validate::Subject::name);
    return row == subjects_.rows().end() || (*row)->ours() ? target.guided : target.name == TargetName(**row);
  }

  bool IsOfATarget(const fs::path& input) const {
    const Result<validate::Job> settings = validate::ReadCaseSettings(ReadFile(input).value_or(Bytes()));
    const std::string subject = settings && !settings->subjects.empty() ? settings->subjects.back().name : "";
    return std::ranges::any_of(options_.targets, [&](const Target* target) {
      // One compiler's target may send programs through another first.
      return Fuzzes(*target, subject) ||
             (!target->guided && !Fuzzes(kIrTarget, subject) && subjects_.HaveCommands(settings->subjects));
    });
  }

  void ResumeFindings() {
    std::vector lists = {ListFindings(folder_.root()), ListPending(folder_.root())};
    if (options_.activity == Activity::kTriage) lists.push_back(ListUnsure(folder_.root()));
    for (const std::vector<fs::path>& inputs : lists) {
      for (const fs::path& input : inputs) {
        if (IsOfATarget(input)) triage_.Resume(input);
      }
    }
  }

  // Earlier findings are replayed, and then new files join the corpus. Together they get half of the time at most.
  void Prepare() {
    const auto has_time = [&] { return Tick() && Now() < (start_ + end_) / 2; };
    while (has_time() && triage_.unreplayed() != 0) Wait();
    const validate::PoolOptions pool = {options_.processes, validate::kFuzzingStepSeconds, has_time};
    const std::vector<fs::path> imports = folder_.NoteImports(options_.imports);
    SeedReport imported = WriteSeeds(imports, options_.targets, folder_.root() / "corpus", pool, options_.source);
    if (imported.left == 0) folder_.ForgetImports();
    finished_.skipped = std::move(imported.skipped);
    finished_.unimported = imported.left;
    for (Testcase& testcase : imported.crashes) triage_.Add(std::move(testcase));
    if (options_.activity != Activity::kFuzzing || options_.sources.empty()) return;
    // The inputs of some old bugs are invalid on purpose, so only a crash is reported.
    SeedReport seeded = WriteSeeds({&options_.sources, 1}, options_.targets, folder_.root() / "seeds", pool);
    for (Testcase& testcase : seeded.crashes) triage_.Add(std::move(testcase));
  }

  void RunShifts() {
    for (bool busy = true; busy; Wait()) {
      const bool going = Tick();
      for (Lane& lane : lanes_) Tend(lane, going);
      busy = std::ranges::any_of(lanes_, [](const Lane& lane) { return lane.shift != nullptr; });
    }
  }

  // What goes on in every phase. Returns whether the campaign does.
  bool Tick() {
    const double now = Now();
    const size_t buckets = triage_.buckets().size();
    if (going_ && now < end_) triage_.Tend();
    if (now >= next_report_ || triage_.buckets().size() != buckets) {
      next_report_ = now + kSecondsBetweenReports;
      finished_.seconds = now - start_;
      going_ = observer_(Snapshot()) && going_;
      folder_.RequireSpace();
      if (recorder_.IsDue(finished_.seconds, triage_.buckets().size())) SaveRecord();
    }
    return going_ && now < end_;
  }

  void Wait() const {
    std::vector<int> descriptors = triage_.descriptors();
    for (const Lane& lane : lanes_) {
      if (lane.shift) std::ranges::copy(lane.shift->descriptors(), std::back_inserter(descriptors));
    }
    if (!descriptors.empty()) validate::WaitForAny(descriptors, validate::kWatchSeconds);
  }

  void Tend(Lane& lane, bool going) {
    if (lane.shift) {
      // Every target gets an input, however short its shift.
      const bool is_over = !lane.pruning && Now() >= lane.end && lane.shift->counters().tally != Tally();
      if (!going || is_over) lane.shift->Stop();
      const bool ended = lane.shift->Ended();
      for (Testcase& testcase : lane.shift->TakeFindings()) triage_.Add(std::move(testcase));
      if (!ended) return Steer(lane);
      Collect(lane);
    }
    if (!going) return;
    const size_t overgrown = std::ranges::find(wants_pruning_, true) - wants_pruning_.begin();
    if (overgrown < wants_pruning_.size()) return StartPruning(lane, overgrown);
    if (options_.activity == Activity::kFuzzing) StartFuzzing(lane);
  }

  void Steer(const Lane& lane) const {
    Counters& counters = lane.shift->counters();
    counters.paused = triage_.longest_queue() >= kLongestQueue &&
                      counters.tally[static_cast<size_t>(validate::Verdict::kFinding)] != 0;
    Tally tally = finished_.targets[lane.target].tally;
    for (const Lane& other : lanes_) {
      if (other.shift && other.target == lane.target) Accumulate(tally, other.shift->counters().tally);
    }
    auto* next = counters.avoided.begin();
    for (const Bucket& bucket : triage_.buckets()) {
      const validate::Finding& finding = bucket.finding();
      const bool common = bucket.count > 1 + std::reduce(tally.begin(), tally.end()) / kInputsPerRepeat;
      if (common && !finding.trigger.empty() && Fuzzes(*options_.targets[lane.target], finding.subject) &&
          next + 1 != counters.avoided.end())
        next++->Set(fmt::to_string(fmt::join(finding.trigger, "\n")));
    }
    next->Set("");
  }

  // A worker that died is replaced for the rest of its turn.
  void StartFuzzing(Lane& lane) {
    const double now = Now();
    if (now >= lane.end) {
      if (lane.turn == lane.plan.size()) lane.turn = 0;
      if (lane.turn == 0) lane.round_end = now + (end_ - now) / std::ceil((end_ - now) / kRoundSeconds);
      double shares_left = 0;
      for (const auto& [target, share] : std::span(lane.plan).subspan(lane.turn)) shares_left += share;
      lane.end = now + (lane.round_end - now) * lane.plan[lane.turn++].second / shares_left;
    }
    const Target& target = *options_.targets[lane.target = lane.plan[lane.turn - 1].first];
    ShiftOptions shift = {fuzzers_, {folder_.corpus(target)}, lane.end, options_.back_end};
    shift.instrumented = options_.instrumented.contains(target.name);
    if (!options_.sources.empty()) shift.folders.push_back(folder_.seeds(target));
    lane.shift = std::make_unique<Shift>(target, shift);
  }

  // It is for every back end, since pruning drops whatever it does not run.
  void StartPruning(Lane& lane, size_t index) {
    const Target& target = *options_.targets[lane.target = index];
    wants_pruning_[index] = false;
    lane.pruning = folder_.StartPruning(target);
    lane.shift =
        std::make_unique<Shift>(target, ShiftOptions{.fuzzers = fuzzers_,
                                                     .folders = {lane.pruning->kept, folder_.corpus(target)},
                                                     .merge = true,
                                                     .instrumented = options_.instrumented.contains(target.name)});
  }

  void Collect(Lane& lane) {
    const std::unique_ptr<Shift> shift = std::move(lane.shift);
    const std::optional<CampaignFolder::Pruning> pruning = std::exchange(lane.pruning, std::nullopt);
    TargetProgress& progress = finished_.targets[lane.target];
    recorder_.Absorb(*progress.target, *shift);
    Accumulate(progress.tally, shift->counters().tally);
    if (const Coverage coverage = shift->coverage(); coverage.covered >= progress.coverage.covered)
      progress.coverage = coverage;
    if (const std::optional<Testcase> death = shift->Death()) {
      if (death->input.empty() && shift->counters().tally == Tally() && shift->counters().running_since == 0)
        Reject("the {} fuzzer does not start: {}\n{}", progress.target->name, death->finding.message,
               death->finding.evidence.log);
      // A merge outlives the crashes of its inputs, so which one it was is left for a later shift to show.
      if (pruning) return;
      triage_.Add(*death);
      folder_.Withdraw(*progress.target, AsBytes(death->input));
    } else if (const std::optional<std::string> input = pruning ? std::nullopt : shift->Unfinished()) {
      triage_.AddUnfinished(*input);
    } else if (pruning) {
      if (!shift->stopped()) progress.pruned += folder_.FinishPruning(*progress.target, *pruning);
    } else if (std::ranges::none_of(lanes_,
                                    [&](const Lane& other) { return other.pruning && other.target == lane.target; })) {
      // A merge runs the whole corpus, which a short campaign has no time for.
      wants_pruning_[lane.target] = options_.HasCoverage(*progress.target) && end_ - Now() > kRoundSeconds / 4 &&
                                    folder_.IsOvergrown(*progress.target);
    }
  }

  void SaveRecord() {
    finished_.seconds = Now() - start_;
    for (const Lane& lane : lanes_) {
      if (lane.shift) recorder_.Absorb(*options_.targets[lane.target], *lane.shift);
    }
    recorder_.Save(finished_.seconds, triage_, options_.replay_options);
  }

  Progress Snapshot() const {
    Progress progress = finished_;
    for (const Bucket& bucket : triage_.buckets()) {
      if (bucket.count != 0) (bucket.listed ? progress.listed : progress.buckets).push_back(bucket);
    }
    progress.known_findings = triage_.known_count();
    for (const Lane& lane : lanes_) {
      if (lane.shift) Accumulate(progress.targets[lane.target].tally, lane.shift->counters().tally);
    }
    return progress;
  }

  const CampaignOptions& options_;
  const validate::Subjects& subjects_;
  const fs::path fuzzers_;
  const CampaignObserver& observer_;
  const double start_ = Now();
  const double end_ = start_ + (options_.seconds > 0 ? options_.seconds : kForever);
  double next_report_ = 0;
  bool going_ = true;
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

bool Progress::checked_anything() const {
  using validate::Verdict;
  const bool executes = std::ranges::any_of(targets, [](const TargetProgress& one) { return one.target->executes; });
  return std::ranges::any_of(targets, [&](const TargetProgress& one) {
    const uint64_t judged =
        one.tally[static_cast<size_t>(Verdict::kPass)] + one.tally[static_cast<size_t>(Verdict::kFinding)];
    return executes ? one.target->executes && judged != 0 : one.tally != Tally();
  });
}

Result<Progress> RunCampaign(const CampaignOptions& options, const Workbench& bench, const CampaignObserver& observer) {
  return Guard([&] {
    try {
      return Campaign(options, bench, observer).Run();
    } catch (const fs::filesystem_error& error) {
      Reject("{}: {}", error.path1().native(), error.code().message());
    }
  });
}

}  // namespace shrike::fuzz
