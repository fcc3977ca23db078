// Delta debugging (Zeller and Hildebrandt, 2002) over the sites of each tactic in turn, in rounds, until a whole round
// gains nothing.
//
// A worker makes and judges candidates, and keeps its place in memory that it shares with the parent. It answers at the
// first candidate with the right signature, or dies of it. The parent then makes that candidate again for itself, or
// skips the one that failed otherwise. So the parent only runs code that a worker has survived.
#include "fuzz/triage/reduce/reduce.h"

#include <algorithm>
#include <ctime>
#include <set>

#include "fuzz/triage/reduce/tactic.h"
#include "runtime/source/spirv.h"
#include "runtime/store/check_case.h"
#include "validate/ir/validator.h"
#include "validate/isolate/blame.h"
#include "validate/isolate/service.h"
#include "validate/judge/job_state.h"
#include "validate/judge/judge.h"

namespace shrike::fuzz {
namespace {

using validate::Finding;
using validate::Job;
using Pace = Tactic::Pace;

// The least that a step of a candidate gets, and all that it gets if the finding is itself a timeout.
constexpr double kShortStepSeconds = 2;

bool IsValidCandidate(const Reducible& input) {
  const Job* job = std::get_if<Job>(&input);
  if (job == nullptr) return true;
  if (!std::ranges::all_of(job->cases, [](const Case& launch) { return CheckCase(launch).has_value(); })) return false;
  if (const auto* shader = std::get_if<ir::Shader>(&job->program)) return !validate::ValidateIr(*shader);
  return ValidateSpirv(std::get<SpirvProgram>(job->program).words, std::min(job->validation, Validation::kRelaxed))
      .has_value();
}

// How the first runs of an input behave.
struct Conduct {
  // Their causes of lost work, their faults, and any failure to run them.
  std::set<std::string> flaws;
  uint64_t fuel_used = 0;
  bool compares = false;
};

Conduct ConductOf(const Job& job, uint64_t fuel) {
  Conduct conduct;
  const Result<std::optional<Finding>> outcome = validate::Blame().Try([&] {
    const validate::FirstRunner runner = validate::LoadForFirstRuns(job.program);
    for (const Case& launch : job.cases) {
      const oracle::FirstRun run = runner(validate::ApplyState(launch), {.fuel = fuel});
      conduct.compares = conduct.compares || run.envelope.compared() > 0;
      if (run.envelope.excuses_faults()) conduct.flaws.emplace(run.envelope.cause());
      if (run.fault) conduct.flaws.insert(run.fault->check);
      conduct.fuel_used = std::max(conduct.fuel_used, run.fuel_used);
    }
  });
  if (!outcome) {
    conduct.flaws.emplace("unsupported");
  } else if (const std::optional<Finding>& crash = *outcome) {
    conduct.flaws.insert(crash->cause);
  }
  return conduct;
}

// What the processes of a reduction share.
struct SearchBoard {
  enum class Phase : uint8_t { kMeasuring, kMaking, kJudging };

  // Counts on from round to round.
  uint64_t tactic;
  // The search ends after this one.
  uint64_t last_tactic;
  SiteWindow window;
  Phase phase;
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
      // Any change to a module that is held to another would make the two differ.
      Job& job = std::get<Job>(best_.input);
      const bool is_pair = best_.finding.cause == validate::kNotEquivalent || !job.replacement.empty();
      if (!is_pair) job.original.reset();
      for (const auto group : {LaunchTactics, SubjectTactics, IrTactics, SpirvTactics, DataTactics}) {
        if (!is_pair || group != SpirvTactics) std::ranges::move(group(), std::back_inserter(tactics_));
      }
    }
    board_->last_tactic = tactics_.size() - 1;
    StartTactic(0);
  }

  Reduction Run() && {
    validate::Service<bool, std::optional<Finding>> worker([&](bool) { return TryCandidates(); });
    while (!Stopped()) {
      if (!worker.busy()) worker.Start({});
      validate::WaitForAny(worker.descriptors(), validate::kWatchSeconds);
      std::optional<validate::Answer<std::optional<Finding>>> answer = worker.Poll();
      best_.candidates = board_->candidates;
      if (!answer || (*answer && !**answer)) continue;
      Finding finding = *answer ? ***answer : answer->error().finding;
      const bool found =
          board_->phase == SearchBoard::Phase::kJudging && finding.signature() == best_.finding.signature();
      if (board_->phase == SearchBoard::Phase::kMeasuring) {
        oracle_survives_ = false;
      } else if (found && Accept(std::move(finding))) {
        if (*answer) continue;
      } else {
        Advance();
      }
      // It does not know what became of its candidate.
      worker.Reset();
    }
    best_.stop = *Stopped();
    return std::move(best_);
  }

 private:
  const Tactic& tactic() const { return tactics_[board_->tactic % tactics_.size()]; }
  bool opening() const { return tactic().pace == Pace::kOpening && board_->tactic < tactics_.size(); }

  bool exhausted() const { return board_->tactic > board_->last_tactic || board_->candidates >= options_.candidates; }

  std::optional<Reduction::Stop> Stopped() const {
    if (exhausted()) return Reduction::Stop::kMinimal;
    if (options_.interrupted && options_.interrupted()) return Reduction::Stop::kInterrupted;
    if (options_.seconds > 0 && validate::Now() - start_ >= options_.seconds) return Reduction::Stop::kOutOfTime;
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

  void Enter(SearchBoard::Phase phase, std::string_view step) const {
    board_->phase = phase;
    // Until the judge has once been timed, nothing says how long an honest step takes.
    double seconds = board_->slowest > 0 ? kShortStepSeconds + 10 * board_->slowest : options_.step_seconds;
    if (phase == SearchBoard::Phase::kMeasuring) seconds = options_.step_seconds;
    if (phase == SearchBoard::Phase::kJudging && best_.finding.cause == validate::kTimeout) seconds = kShortStepSeconds;
    validate::this_worker::LimitSteps(std::min(seconds, options_.step_seconds));
    validate::this_worker::Enter("", step);
  }

  // In the worker, which takes a candidate that it answers with as the best.
  std::optional<Finding> TryCandidates() {
    using enum SearchBoard::Phase;
    const Job* best = oracle_survives_ ? std::get_if<Job>(&best_.input) : nullptr;
    Enter(kMeasuring, validate::step::kOracle);
    const Conduct allowed = best != nullptr ? ConductOf(*best, options_.fuel) : Conduct();
    for (; !exhausted(); Advance()) {
      Enter(kMaking, "reducer");
      std::optional<Reducible> candidate = MakeCandidate();
      if (!candidate || !IsPromising(*candidate)) continue;
      // Most candidates that never end are caught here, with little fuel. So are those with no word to get wrong.
      if (best != nullptr && !best->cases.empty()) {
        const Conduct conduct =
            ConductOf(std::get<Job>(*candidate), std::min(options_.fuel, 4 * allowed.fuel_used + 200));
        const bool blind = best_.finding.evidence.memory && allowed.compares && !conduct.compares;
        if (blind || !std::ranges::includes(allowed.flaws, conduct.flaws)) continue;
      }
      ++board_->candidates;
      Enter(kJudging, validate::step::kLoad);
      const std::clock_t before = std::clock();
      std::optional<Finding> finding = judge_(*candidate);
      if (!finding || finding->signature() != best_.finding.signature()) continue;
      board_->slowest = std::max(board_->slowest, static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
      cost_ = CostOf(best_.input = *std::move(candidate));
      return finding;
    }
    return std::nullopt;
  }

  // The window stays, since other sites have moved into it.
  bool Accept(Finding finding) {
    std::optional<Reducible> candidate = MakeCandidate();
    if (!candidate) return false;
    // An earlier candidate may have damaged the heap of the process that died, so a new process must die too.
    if (finding.kind == validate::FindingKind::kCrash) {
      const std::optional<Finding> again = Examine(*candidate, judge_, options_);
      if (!again || again->signature() != finding.signature()) return false;
    }
    cost_ = CostOf(best_.input = *std::move(candidate));
    best_.finding = std::move(finding);
    board_->last_tactic = board_->tactic + tactics_.size();
    if (opening()) StartTactic(board_->tactic + 1);
    if (options_.improved) options_.improved(best_);
    return true;
  }

  Reduction best_;
  const ReductionJudge& judge_;
  const ReduceOptions& options_;
  ReductionCost cost_;
  Tactics tactics_;
  // False if the first run itself crashes, and so cannot tell of undefined behaviour.
  bool oracle_survives_ = true;
  validate::Shared<SearchBoard> board_;
  double start_ = validate::Now();
};

}  // namespace

std::optional<Finding> Examine(const Reducible& input, const ReductionJudge& judge, const ReduceOptions& options) {
  auto answer = validate::CallApart([&] { return judge(input); }, options.step_seconds);
  return answer ? *std::move(answer) : answer.error().finding;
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
