// Delta debugging (Zeller and Hildebrandt, 2002) over the sites of each tactic in turn, in rounds, until a whole round
// gains nothing.
//
// A child process makes and judges candidates, and keeps its place in memory that it shares with the parent. It ends
// at the first candidate with the right signature, just as it would if the candidate crashed it. The parent then makes
// that candidate again for itself, or skips the one that failed otherwise, and forks the next child. So nothing is
// sent between the two, and the parent only runs code that a child has survived.
#include "fuzz/triage/reduce/reduce.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <set>

#include "fuzz/triage/reduce/first_runs.h"
#include "fuzz/triage/reduce/tactic.h"
#include "runtime/source/spirv.h"
#include "runtime/store/check_case.h"
#include "validate/finding/crash_log.h"
#include "validate/ir/validator.h"
#include "validate/isolate/process.h"
#include "validate/pipeline/report.h"

namespace shrike::fuzz {
namespace {

using validate::Finding;
using validate::Job;
using Pace = Tactic::Pace;
using Clock = std::chrono::steady_clock;

// The least that a stage of a candidate gets, and all that it gets if the finding is itself a timeout.
constexpr double kShortStageSeconds = 2;

[[noreturn]] void ExitWithFinding(const Finding& finding) {
  std::fputs(FormatForLog(finding).c_str(), stderr);
  _exit(1);
}

bool IsValidCandidate(const Reducible& input) {
  const Job* job = std::get_if<Job>(&input);
  if (job == nullptr) return true;
  if (!std::ranges::all_of(job->cases, [](const Case& launch) { return CheckCase(launch).has_value(); })) return false;
  if (const auto* shader = std::get_if<ir::Shader>(&job->program)) return !validate::ValidateIr(*shader);
  return ValidateSpirv(std::get<SpirvProgram>(job->program).words).has_value();
}

// How the first runs of an input behave.
struct Conduct {
  // Their causes of lost work, their faults, and any failure to run them.
  std::set<std::string> flaws;
  uint64_t fuel_used = 0;
};

Conduct ConductOf(const Job& job, uint64_t fuel) {
  Conduct conduct;
  const Result<std::optional<Finding>> outcome = validate::Blame().Try([&] {
    for (const oracle::FirstRun& run : FirstRuns(job, {.fuel = fuel})) {
      if (run.envelope.excuses_faults()) conduct.flaws.emplace(run.envelope.cause());
      if (run.fault) conduct.flaws.insert(run.fault->check);
      conduct.fuel_used = std::max(conduct.fuel_used, run.fuel_used);
    }
  });
  if (!outcome) {
    conduct.flaws.emplace("unsupported");
  } else if (const std::optional<Finding>& crash = *outcome) {
    conduct.flaws.insert(crash->check);
  }
  return conduct;
}

// What the processes of a reduction share.
struct SearchBoard {
  enum class Phase : uint8_t { kMeasuring, kMaking, kJudging };

  // Counts on from round to round.
  uint64_t tactic;
  SiteWindow window;
  Phase phase;
  validate::StageNote stage;
  uint64_t candidates;
  // The most processor time that the judge took over a candidate that was kept.
  double slowest;
  // Hashes of recent candidates.
  std::array<uint64_t, 1 << 14> seen;
};

class Search {
 public:
  Search(Reduction start, const ReductionJudge& judge, const ReduceOptions& options)
      : best_(std::move(start)), judge_(judge), options_(options), cost_(CostOf(best_.input)) {
    if (std::holds_alternative<Bytes>(best_.input)) {
      tactics_ = ByteTactics();
    } else {
      // Any change to a module that is held to its original would make the two differ.
      const bool is_pair = best_.finding.check == "equivalence";
      if (!is_pair) std::get<validate::Job>(best_.input).original.reset();
      for (const auto group : {LaunchTactics, RecipeTactics, IrTactics, SpirvTactics, DataTactics}) {
        if (!is_pair || group != SpirvTactics) std::ranges::move(group(), std::back_inserter(tactics_));
      }
    }
    last_tactic_ = tactics_.size() - 1;
    StartTactic(0);
  }

  Reduction Run() && {
    while (!Stopped()) {
      validate::Child child([&] { TryCandidates(); });
      child.Ended(/*wait=*/true);
      std::optional<Finding> finding = child.Failure(board_->stage.Get());
      best_.candidates = board_->candidates;
      if (!finding) continue;
      if (board_->phase == SearchBoard::Phase::kMeasuring) {
        oracle_survives_ = false;
      } else if (board_->phase == SearchBoard::Phase::kJudging && finding->signature() == best_.finding.signature()) {
        Accept(*std::move(finding));
      } else {
        Advance();
      }
    }
    best_.stop = *Stopped();
    return std::move(best_);
  }

 private:
  const Tactic& tactic() const { return tactics_[board_->tactic % tactics_.size()]; }
  bool opening() const { return tactic().pace == Pace::kOpening && board_->tactic < tactics_.size(); }

  std::optional<Reduction::Stop> Stopped() const {
    if (board_->tactic > last_tactic_) return Reduction::Stop::kMinimal;
    if (options_.interrupted && options_.interrupted()) return Reduction::Stop::kInterrupted;
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    if (options_.seconds > 0 && elapsed.count() >= options_.seconds) return Reduction::Stop::kOutOfTime;
    return std::nullopt;
  }

  void StartTactic(uint64_t index) const {
    board_->tactic = index;
    board_->window = {.size = tactic().pace == Pace::kHalving ? uint64_t{UINT32_MAX} : 1};
  }

  // A tactic that offers no site of the window has come to its end, or has crashed on the way there.
  void Advance() const {
    SiteWindow& window = board_->window;
    if (window.offered > window.first) {
      window.first += window.size;
    } else if (const uint64_t size = std::min(window.size, window.offered); size > 1) {
      window = {.size = (size + 1) / 2};
    } else {
      StartTactic(board_->tactic + 1);
    }
  }

  std::optional<Reducible> MakeCandidate() const {
    board_->window.offered = 0;
    Attempt attempt{best_.input, best_.finding, options_, board_->window};
    if (!validate::Succeeds([&] { tactic().edit(attempt); }) || !attempt.took_any()) return std::nullopt;
    return std::move(attempt.input);
  }

  bool IsPromising(const Reducible& candidate) const {
    if ((!opening() && CostOf(candidate) >= cost_) || !IsValidCandidate(candidate)) return false;
    const uint64_t hash = HashBytes(StoredForm(candidate));
    return std::exchange(board_->seen[hash % board_->seen.size()], hash) != hash;
  }

  void Enter(SearchBoard::Phase phase, std::string_view stage) const {
    board_->phase = phase;
    board_->stage.Set(stage);
    // Until the judge has once been timed, nothing says how long an honest stage takes.
    double seconds = board_->slowest > 0 ? kShortStageSeconds + 10 * board_->slowest : options_.stage_seconds;
    if (phase == SearchBoard::Phase::kMeasuring) seconds = options_.stage_seconds;
    if (phase == SearchBoard::Phase::kJudging && best_.finding.check == "timeout") seconds = kShortStageSeconds;
    validate::SetDeadline(std::min(seconds, options_.stage_seconds));
  }

  // In the child.
  void TryCandidates() const {
    using enum SearchBoard::Phase;
    const Job* best = oracle_survives_ ? std::get_if<Job>(&best_.input) : nullptr;
    Enter(kMeasuring, validate::stage::kOracle);
    const Conduct allowed = best != nullptr ? ConductOf(*best, options_.fuel) : Conduct();
    for (; !Stopped(); Advance()) {
      Enter(kMaking, "reducer");
      const std::optional<Reducible> candidate = MakeCandidate();
      if (!candidate || !IsPromising(*candidate)) continue;
      // Most candidates that never end are caught here, with little fuel.
      if (best != nullptr && !best->cases.empty()) {
        const Conduct conduct =
            ConductOf(std::get<Job>(*candidate), std::min(options_.fuel, 4 * allowed.fuel_used + 200));
        if (!std::ranges::includes(allowed.flaws, conduct.flaws)) continue;
      }
      ++board_->candidates;
      Enter(kJudging, validate::stage::kLoad);
      const std::clock_t before = std::clock();
      const std::optional<Finding> finding =
          judge_(*candidate, [&](std::string_view stage) { Enter(kJudging, stage); });
      if (!finding || finding->signature() != best_.finding.signature()) continue;
      board_->slowest = std::max(board_->slowest, static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
      ExitWithFinding(*finding);
    }
  }

  // The window stays, since other sites have moved into it.
  void Accept(Finding finding) {
    std::optional<Reducible> candidate = MakeCandidate();
    if (!candidate) return Advance();
    best_.input = *std::move(candidate);
    best_.finding = std::move(finding);
    cost_ = CostOf(best_.input);
    last_tactic_ = board_->tactic + tactics_.size();
    if (opening()) StartTactic(board_->tactic + 1);
    if (options_.improved) options_.improved(best_);
  }

  Reduction best_;
  const ReductionJudge& judge_;
  const ReduceOptions& options_;
  ReductionCost cost_;
  Tactics tactics_;
  // The search ends after this one.
  uint64_t last_tactic_ = 0;
  // False if the first run itself crashes, and so cannot tell of undefined behaviour.
  bool oracle_survives_ = true;
  validate::Shared<SearchBoard> board_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace

std::optional<Finding> Examine(const Reducible& input, const ReductionJudge& judge, const ReduceOptions& options) {
  const validate::Shared<validate::StageNote> note;
  validate::Child child([&] {
    const validate::StageListener listener = [&](std::string_view stage) {
      note->Set(stage);
      validate::SetDeadline(options.stage_seconds);
    };
    listener(validate::stage::kLoad);
    if (const std::optional<Finding> finding = judge(input, listener)) ExitWithFinding(*finding);
  });
  child.Ended(/*wait=*/true);
  return child.Failure(note->Get());
}

Reduction Reduce(Reducible input, Finding finding, const ReductionJudge& judge, const ReduceOptions& options) {
  return Search({std::move(input), std::move(finding)}, judge, options).Run();
}

Bytes StoredForm(const Reducible& input) {
  if (const Bytes* bytes = std::get_if<Bytes>(&input)) return *bytes;
  const std::string text = WriteCaseFile(std::get<Job>(input));
  return {text.begin(), text.end()};
}

}  // namespace shrike::fuzz
