// The search climbs from plan to plan. Each run gives events at sites (sites.h), and a plan that compares a word earns
// them. A goal is a wanted event that no plan has earned. It is pursued from the best plan that reached its site, by
// changing the inputs that the operands there came from. A plan that then loses its work, to a race, say, is repaired a
// few times in the same way. In the end, a few plans that together have earned the most become the cases.
//
// With a second module, a wrong instruction must run, compute another value, and pass that on to a compared word. So
// the goals at the sites where the modules differ come first, and plans under which their values diverge are varied
// further.
#include "oracle/search/search.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <memory>
#include <utility>

#include "oracle/inputs/reflect.h"
#include "oracle/search/mutator.h"
#include "oracle/search/space.h"

namespace shrike::oracle::search {
namespace {

// In units of Trace::work, and in runs.
struct Budget {
  // The search ends after so much without anything new, or so much in all.
  uint64_t idle_work = 0;
  uint64_t idle_runs = 0;
  uint64_t work = 0;
  uint64_t runs = 0;
  // The cases to keep beyond those that check new blocks.
  uint32_t further_cases = 0;
};

// A kernel's sizes must agree before it shows anything, and its runs are long. The other stages need much less.
struct Budgets {
  Budget kernel;
  Budget other;
};

constexpr Budget kQuick = {300'000, 16, 1'500'000, 60, 1};
constexpr Budgets kForBlocks = {{30'000'000, 300, 150'000'000, 2000, 1}, {8'000'000, 200, 40'000'000, 1500, 1}};
constexpr Budgets kThorough = {{40'000'000, 400, 200'000'000, 3000, 4}, {3'000'000, 200, 60'000'000, 1500, 4}};
constexpr Budgets kThoroughForBlocks = {{80'000'000, 800, 300'000'000, 4000, 4},
                                        {12'000'000, 400, 60'000'000, 2000, 4}};
constexpr Budgets kForLocalChange = {{160'000'000, 2000, 400'000'000, 8000, 4},
                                     {20'000'000, 600, 100'000'000, 3000, 4}};
// A shader with few inputs has little to vary, so its thorough search is idle for at most so many runs for each.
constexpr uint64_t kIdleRunsPerInput = 12;
constexpr uint64_t kIdleRunsPerInputWithAGoal = 60;
// However long they are, it makes so many.
constexpr uint64_t kLeastIdleRuns = 32;

// For one run. A shader that needs more for any case, or whose launch the user has chosen, gets the larger.
constexpr uint64_t kRunWork = 1'500'000;
constexpr uint64_t kLongRunWork = 40'000'000;
constexpr uint64_t kRunFuel = 1'000'000;
constexpr uint64_t kLoadWorkPerWord = 16;
// In instructions of both modules. Between these, a change is local if it is a small part of the code.
constexpr size_t kLeastLocalChange = 12;
constexpr size_t kMostLocalChange = 48;
constexpr int kMostRepairs = 6;
constexpr uint32_t kMostCases = 16;
constexpr size_t kMostVariantsKept = 32;
constexpr uint64_t kBlockWeight = 1 << 20;

// A plan that has run. Its events are those of the first module's sites, then the second's.
struct Candidate {
  Plan plan;
  std::vector<Events> events;
  bool compares = false;
  uint64_t score = 0;
  uint64_t work = 0;
  // Of its flaw, if it has one.
  InputSet suspects = {};
};
using CandidatePointer = std::shared_ptr<const Candidate>;

// What is known of a site over all runs.
struct Progress {
  const Site* site = nullptr;
  const Instruction* instruction = nullptr;
  bool differs = false;
  Events wanted = 0;
  Events seen = 0;
  Events earned = 0;
  // A good plan that reaches it, and the operands there.
  CandidatePointer lead = {};
  Operands operands = {};
  uint32_t tries = 0;
};

// A site of the first module whose values were not those of its counterpart, under a plan.
struct Divergence {
  CandidatePointer lead;
  Operands operands;
  Operands others;
};

// The modules under one specialization.
struct Variant {
  Interface interface;
  std::vector<ReferenceProgram> programs;
};

class Search {
 public:
  Search(const SpirvProgram& program, const SearchOptions& options)
      : options_(options),
        space_(program, options.steering, options.seed),
        knowledge_{std::vector<Role>(space_.inputs().size())},
        random_(options.seed),
        mutator_(space_.interface(), space_.inputs(), knowledge_, random_) {
    tracers_.emplace_back(space_.module(), space_.inputs(), knowledge_);
    if (options.second) {
      second_ = Unwrap(SpirvModule::Parse(Specialized(*options.second, space_.program().specialization)), "the output");
      tracers_.emplace_back(*second_, space_.inputs(), knowledge_);
      counterparts_ = FindCounterparts(space_.module(), *second_);
    }
    ListProgress();
    const size_t changed = std::ranges::count(progress_, true, &Progress::differs);
    is_local_change_ = second_ && changed <= std::clamp(counterparts_.size() / 4, kLeastLocalChange, kMostLocalChange);
    fixes_rounding_ = std::ranges::any_of(space_.module().instructions(), [&](const Instruction& instruction) {
      return instruction.result != 0 && space_.module().Decoration(instruction.result, spv::Decoration::NoContraction);
    });
    had_open_blocks_ = HasOpenBlocks();
    if (!options.steering.empty()) run_work_ = kLongRunWork;
  }

  SearchResult Run() && {
    Attempt(mutator_.Tame(2));
    if (!IsDone()) Attempt(mutator_.Seeded());
    if (!IsDone() && !best_) Attempt(mutator_.Tame(1));
    for (uint64_t round = 0; !IsDone(); ++round) Attempt(round < 4 ? mutator_.Fresh() : NextPlan());
    result_.specialization = space_.program().specialization;
    if (result_.sets.empty()) ChooseCases();
    if (result_.sets.empty())
      result_.fallback = Unwrap(MakeCase(mutator_.Tame(1), Unwrap(VariantFor(result_.specialization))));
    return std::move(result_);
  }

 private:
  static SpirvProgram Specialized(SpirvProgram program, const Specialization& specialization) {
    program.specialization = specialization;
    return program;
  }

  void ListProgress() {
    const Variant& variant = Unwrap(VariantFor(space_.program().specialization)).get();
    for (size_t side = 0; side < tracers_.size(); ++side) {
      const Tracer& tracer = tracers_[side];
      const std::span<const Instruction> instructions = tracer.module().instructions();
      const size_t first = progress_.size();
      const std::vector<bool> differs = second_ ? FindDifferences(tracer.module(), tracers_[1 - side].module())
                                                : std::vector<bool>(instructions.size());
      for (size_t i = 0; i < instructions.size(); ++i)
        progress_.push_back({&tracer.sites()[i], &instructions[i], differs[i], tracer.sites()[i].wanted});
      const std::span<const Id> labels = variant.programs[side].labels();
      for (size_t i = 0; i < labels.size(); ++i) {
        if (side == 0 && i < options_.checked.size() && options_.checked[i]) continue;
        open_blocks_.push_back(first + (&tracer.module().Definition(labels[i]) - instructions.data()));
      }
    }
  }

  Result<std::reference_wrapper<const Variant>> VariantFor(const Specialization& specialization) {
    if (variants_.size() == kMostVariantsKept && !variants_.contains(specialization)) variants_.clear();
    const auto [entry, is_new] = variants_.try_emplace(specialization);
    if (is_new) {
      entry->second = Guard([&] {
        Variant variant;
        for (const Tracer& tracer : tracers_) {
          const SpirvProgram& program = variant.programs.empty() ? space_.program() : *options_.second;
          work_ += kLoadWorkPerWord * program.words.size();
          const SpirvModule module = Unwrap(SpirvModule::Parse(Specialized(program, specialization)));
          if (variant.programs.empty() && !space_.IsWithinLimits(module))
            Unsupported("a specialization past the limits of some devices");
          if (variant.programs.empty()) variant.interface = Unwrap(Reflect(module));
          variant.programs.push_back(Unwrap(tracer.Load(module)));
        }
        return variant;
      });
    }
    if (!entry->second) return std::unexpected(entry->second.error());
    return std::cref(*entry->second);
  }

  bool HasOpenBlocks() const {
    return std::ranges::any_of(open_blocks_, [&](size_t site) { return progress_[site].earned == 0; });
  }

  const Budget& budget() const {
    if (options_.effort != Effort::kThorough && !had_open_blocks_) return kQuick;
    const Budgets& budgets = options_.effort != Effort::kThorough ? kForBlocks
                             : is_local_change_                   ? kForLocalChange
                             : had_open_blocks_                   ? kThoroughForBlocks
                                                                  : kThorough;
    // Another compiler gets no check at all without a case that compares a word, so that is worth as much.
    const bool has_no_case = options_.effort == Effort::kThorough && had_open_blocks_ && !best_;
    return space_.interface().stage == Stage::kCompute || has_no_case ? budgets.kernel : budgets.other;
  }

  bool IsDone() const {
    if (!result_.sets.empty() || (options_.effort == Effort::kAnyCase && best_)) return true;
    const Budget& limit = budget();
    const uint64_t wanted = options_.steering.cases.value_or(0);
    if (best_ && kept_.size() < wanted && result_.runs < limit.runs + 16 * wanted &&
        work_ < limit.work + wanted * kRunWork)
      return false;
    const uint64_t idle_runs = result_.runs - runs_at_gain_;
    const bool has_tried = options_.effort != Effort::kThorough || idle_runs >= kLeastIdleRuns;
    return work_ >= limit.work || result_.runs >= limit.runs || idle_runs >= IdleRuns() ||
           (has_tried && work_ - work_at_gain_ >= limit.idle_work);
  }

  uint64_t IdleRuns() const {
    if (options_.effort != Effort::kThorough) return budget().idle_runs;
    const uint64_t inputs = 2 + std::ranges::count(knowledge_.roles, true, &Role::is_used);
    const uint64_t runs =
        inputs * (is_local_change_ || had_open_blocks_ ? kIdleRunsPerInputWithAGoal : kIdleRunsPerInput);
    const uint64_t least = space_.interface().stage == Stage::kCompute
                               ? std::min(budget().idle_runs, kThoroughForBlocks.kernel.idle_runs)
                               : 0;
    return std::clamp(runs, least, budget().idle_runs);
  }

  // The events that are worth pursuing at a site.
  static Events Missing(const Progress& progress) {
    Events missing = progress.wanted & ~progress.earned;
    if (progress.site->kind == Site::Kind::kEquality && (progress.earned & (event::kLess | event::kGreater)) != 0)
      missing &= event::kEqual;
    return missing;
  }

  double Urgency(const Progress& progress) const {
    if (!progress.lead) return 0;
    // A block that only spoiled cases have run.
    if (progress.site->kind == Site::Kind::kBlock)
      return progress.earned == 0 && progress.lead->suspects.any() ? 4.0 / (1 + progress.tries) : 0;
    const Events missing = Missing(progress);
    const auto& [first, second] = progress.operands.origins;
    const bool depends_on_inputs =
        first.all.any() || second.all.any() || (progress.differs && progress.operands.control.any());
    double urgency = 0;
    if (progress.site->kind == Site::Kind::kSwitch && had_open_blocks_) urgency = 32;
    if (missing != 0) urgency = 1;
    if ((missing & ~event::kEqual) != 0 && (progress.site->compares() || progress.site->kind == Site::Kind::kCondition))
      urgency = 8;
    if (missing != 0 && progress.site->kind == Site::Kind::kEquality) urgency = 8;
    if ((missing & ~progress.seen) != 0) urgency *= 2;
    if (progress.differs && is_local_change_ && depends_on_inputs) return 8 * urgency / (1 + progress.tries);
    return depends_on_inputs ? urgency / (1 + progress.tries) / (1 + progress.tries) : 0;
  }

  template <typename Weight>
  Progress* PickSite(const Weight& weight) {
    double total = 0;
    for (const Progress& progress : progress_) total += weight(progress);
    double rest = total * (random_.Below(1 << 20) + 0.5) / (1 << 20);
    for (Progress& progress : progress_) {
      rest -= weight(progress);
      if (total > 0 && rest <= 0) return &progress;
    }
    return nullptr;
  }

  void HoldChanges(const Plan& plan, const Plan& parent) {
    for (size_t i = 0; i < plan.patterns.size(); ++i) held_[i] = plan.patterns[i] != parent.patterns[i];
  }

  Plan Pursue(Progress& goal) {
    ++goal.tries;
    Plan plan = goal.lead->plan;
    if (goal.site->kind == Site::Kind::kBlock) {
      mutator_.Vary(plan, goal.lead->suspects);
      return plan;
    }
    Operands operands = goal.operands;
    std::vector<Events> missing;
    for (Events rest = Missing(goal); rest != 0; rest &= rest - 1) missing.push_back(rest & -rest);
    const Events event = missing.empty() ? 0 : random_.Pick(missing);
    const InputSet first = operands.origins[0].all;
    const InputSet second = operands.origins[1].all;
    // An invocation's id takes other values there only if a guard lets other invocations through.
    const bool is_of_ids = ((first | second) & ~kAxes).none();
    if (goal.tries > 1 && operands.control.any() && random_.OneIn(is_of_ids ? 2 : 8)) {
      mutator_.Widen(plan, operands.control);
    } else if (goal.site->kind == Site::Kind::kSwitch && goal.instruction->operands.size() > 3) {
      // Literals alternate with labels. One past a literal tends to reach the default.
      operands.values[1] = (*goal.instruction)[2 + 2 * random_.Below(goal.instruction->operands.size() / 2 - 1)];
      mutator_.Solve(plan, operands, goal.site->reading, random_.OneIn(6) ? event::kGreater : event::kEqual);
    } else if ((event & event::kOrders) != 0 && goal.site->kind != Site::Kind::kCondition) {
      mutator_.Solve(plan, operands, goal.site->reading, event);
    } else if (event == event::kManyTrips || event == event::kTwoTrips) {
      mutator_.Lengthen(plan, operands);
    } else {
      const bool is_store = goal.site->kind == Site::Kind::kStore;
      mutator_.Vary(plan, event == event::kSecondTells || is_store                                   ? second
                          : event == event::kFirstTells || goal.site->kind == Site::Kind::kCondition ? first
                                                                                                     : first | second);
    }
    HoldChanges(plan, goal.lead->plan);
    if (goal.tries > 2 && random_.OneIn(3)) mutator_.Vary(plan, first | second);
    return plan;
  }

  // Tries to carry a divergence further: past a comparison, a mask, a factor of zero or a store that is overwritten.
  Plan Spread() {
    const auto& [site, divergence] = *std::next(divergences_.begin(), random_.Below(divergences_.size()));
    Plan plan = divergence.lead->plan;
    const Site& at = *progress_[site].site;
    if (at.compares() && divergence.operands.ranges != divergence.others.ranges && !random_.OneIn(4)) {
      mutator_.Straddle(plan, divergence.operands, divergence.others, at.reading);
    } else {
      const std::array<Origins, 2>& origins = divergence.operands.origins;
      mutator_.Vary(plan, random_.OneIn(3) ? InputSet() : origins[0].all | origins[1].all);
    }
    HoldChanges(plan, divergence.lead->plan);
    return plan;
  }

  Plan NextPlan() {
    if (!divergences_.empty() && random_.OneIn(4)) return Spread();
    if (random_.OneIn(best_ ? 10 : 3))
      return random_.OneIn(space_.interface().stage == Stage::kCompute ? 6 : 2) ? mutator_.Seeded() : mutator_.Fresh();
    if (!random_.OneIn(best_ && second_ ? 2 : 4)) {
      if (Progress* goal = PickSite([&](const Progress& progress) { return Urgency(progress); })) return Pursue(*goal);
    }
    if (!best_) return mutator_.Fresh();
    Plan plan = (random_.OneIn(3) ? random_.Pick(kept_) : best_)->plan;
    if (options_.effort == Effort::kThorough && random_.OneIn(fixes_rounding_ ? 2 : 9)) {
      mutator_.Roughen(plan);
      return plan;
    }
    InputSet among;
    const Progress* differing = random_.OneIn(4) ? nullptr : PickSite([](const Progress& progress) {
      return progress.differs && progress.lead ? 1.0 : 0.0;
    });
    if (differing != nullptr && differing->operands.control.any() && random_.OneIn(5)) {
      plan = differing->lead->plan;
      mutator_.Widen(plan, differing->operands.control);
      HoldChanges(plan, differing->lead->plan);
      return plan;
    }
    if (differing != nullptr) {
      if (!random_.OneIn(4)) plan = differing->lead->plan;
      if (!random_.OneIn(3)) among = differing->operands.origins[0].all | differing->operands.origins[1].all;
    }
    if (options_.effort == Effort::kThorough && random_.OneIn(3)) {
      mutator_.PushToEdges(plan, among);
    } else {
      mutator_.Vary(plan, among);
    }
    return plan;
  }

  void Attempt(Plan plan) {
    const InputSet held = std::exchange(held_, {});
    for (int repair = 0; repair <= kMostRepairs; ++repair) {
      mutator_.Reconcile(plan);
      const std::optional<Trace> trace = Evaluate(plan);
      if (!trace || !(trace->flaw || trace->outgrew) || IsDone()) return;
      // Our compiler is held to what is left of such a case.
      if (trace->run && Compares(*trace->run) && !trace->outgrew && (repair > 0 || random_.OneIn(2))) return;
      // So far nothing cheaper has done any good.
      if (trace->flaw && trace->flaw->cause == kTooMuchWork && !trace->flaw->stalled && !best_ && random_.OneIn(4))
        run_work_ = std::min(2 * run_work_, kLongRunWork);
      if (trace->outgrew) {
        mutator_.FitBuffers(plan, *trace);
      } else {
        mutator_.Repair(plan, *trace, held);
      }
    }
  }

  bool Compares(const FirstRun& run) const {
    if (run.envelope.compared() == 0 || (run.fault && run.fault->kind == Fault::Kind::kHang)) return false;
    return options_.rules.precision == Precision::kOurs || !(run.fault || run.envelope.excuses_faults());
  }

  Result<Case> MakeCase(const Plan& plan, const Variant& variant) {
    Result<Case> launch = space_.MakeCase(plan, variant.interface, work_);
    if (!launch) return launch;
    if (options_.rules.precision == Precision::kVulkan) launch->print_log.reset();
    launch->subgroup_size = options_.subgroup_size.value_or(launch->subgroup_size);
    launch->robust = options_.robust;
    return launch;
  }

  // Gives the first module's trace, unless the plan makes no case.
  std::optional<Trace> Evaluate(const Plan& plan) {
    ++result_.runs;
    const Specialization specialization = space_.SpecializationOf(plan);
    const auto variant = VariantFor(specialization);
    if (!variant) return std::nullopt;
    const Result<Case> launch = MakeCase(plan, *variant);
    if (!launch) return std::nullopt;
    const std::vector<ReferenceProgram>& programs = variant->get().programs;
    RunOptions run = options_.rules;
    run.fuel = kRunFuel;
    // Once cheap runs stop paying, the blocks that are left may need long ones.
    const uint64_t most_work = had_open_blocks_ ? std::max(run_work_, (work_ - work_at_gain_) / 6) : run_work_;
    Trace trace =
        tracers_[0].Run(programs[0], *launch, run, {most_work, options_.rules.precision == Precision::kVulkan});
    work_ += trace.work;
    mutator_.Retype();
    Candidate candidate = {plan, trace.events, trace.run && Compares(*trace.run), 0, trace.work};
    if (candidate.compares && second_) {
      run.garbage_seed = std::max<uint64_t>(options_.seed + 1, 1);
      const Trace later = tracers_[1].Run(programs[1], *launch, run, {8 * trace.work + kRunWork, true});
      work_ += later.work;
      candidate.events.insert(candidate.events.end(), later.events.begin(), later.events.end());
      if (is_local_change_) NoteDivergences(candidate, later);
      const bool seems_wrong = !later.run || later.flaw || (later.run->stores_overlap && !trace.run->stores_overlap) ||
                               programs[1].FindMismatch(*launch, trace.run->envelope, *later.run, run);
      if (seems_wrong && options_.differs(specialization, *launch)) result_.sets = {{specialization, {*launch}}};
      if (seems_wrong) work_ += 2 * trace.work;
    }
    if (candidate.compares && !(trace.outgrew && trace.flaw))
      Record(std::move(candidate), trace);
    else
      RecordInVain(std::move(candidate), trace);
    return trace;
  }

  void NoteDivergences(Candidate& candidate, const Trace& later) {
    CandidatePointer lead;
    for (const auto [site, other] : counterparts_) {
      if (candidate.events[site] == 0 || later.events[other] == 0) continue;
      const Operands& operands = tracers_[0].operands(site);
      if (operands.digest == tracers_[1].operands(other).digest) continue;
      candidate.events[site] |= event::kDiverged;
      if (!divergences_.contains(site)) Gain();
      if (!lead) lead = std::make_shared<const Candidate>(Candidate{.plan = candidate.plan});
      divergences_[site] = {lead, operands, tracers_[1].operands(other)};
    }
  }

  void Follow(const CandidatePointer& candidate, size_t site) {
    const size_t first_count = tracers_[0].sites().size();
    const Tracer& tracer = tracers_[site < first_count ? 0 : 1];
    const size_t index = site < first_count ? site : site - first_count;
    Progress& progress = progress_[site];
    progress.lead = candidate;
    progress.operands = tracer.operands(index);
    if (tracer.guards_loop(index)) progress.wanted |= event::kTwoTrips | event::kManyTrips;
  }

  void Gain() {
    work_at_gain_ = work_;
    runs_at_gain_ = result_.runs;
  }

  // A plan that compares nothing may still show the way to a site.
  void RecordInVain(Candidate fresh, const Trace& trace) {
    fresh.compares = false;
    if (trace.flaw) fresh.suspects = trace.flaw->suspects;
    const auto candidate = std::make_shared<const Candidate>(std::move(fresh));
    for (size_t site = 0; site < trace.events.size(); ++site) {
      Progress& progress = progress_[site];
      if (trace.events[site] == 0) continue;
      if (progress.seen == 0) Gain();
      progress.seen |= trace.events[site];
      if (!progress.lead || (!progress.lead->compares && (!trace.flaw || random_.OneIn(4)))) Follow(candidate, site);
      if (progress.site->kind != Site::Kind::kBlock || !trace.flaw || trace.outgrew) continue;
      const Loss loss = {trace.flaw->cause, trace.flaw->index};
      if (loss.cause != kTooMuchWork || !result_.losses.contains(progress.instruction->result))
        result_.losses[progress.instruction->result] = loss;
    }
  }

  void Record(Candidate fresh, const Trace& trace) {
    bool is_news = false;
    for (size_t site = 0; site < fresh.events.size(); ++site) {
      Events& events = fresh.events[site];
      const Progress& progress = progress_[site];
      // What a spoiled case does beyond reaching a block is unlikely to be compared.
      const bool is_block = progress.site->kind == Site::Kind::kBlock;
      if (trace.flaw && !is_block) events &= event::kRan | event::kOrders;
      if (!trace.flaw && is_block && events != 0) events |= event::kRanSoundly;
      const Events counted = is_block ? events : events & ~event::kRan;
      fresh.score += std::popcount(counted) * (progress.differs ? 4 : 1);
      is_news |= (counted & ~progress.earned) != 0;
      const Events awaited = options_.effort == Effort::kThorough || !had_open_blocks_ ? progress.wanted : 0;
      if ((counted & ~progress.earned & (is_block ? event::kRan : awaited)) != 0) Gain();
    }
    // Of two plans that show as much, the cheaper is the better.
    fresh.score = 64 * fresh.score / (64 + std::bit_width(fresh.work >> 14) + (fresh.work >> 17));
    const auto candidate = std::make_shared<const Candidate>(fresh);
    mutator_.FitBuffers(fresh.plan, trace);
    const auto parent =
        std::make_shared<const Candidate>(Candidate{std::move(fresh.plan), {}, true, fresh.score, fresh.work});
    for (size_t site = 0; site < candidate->events.size(); ++site) {
      Progress& progress = progress_[site];
      if (candidate->events[site] == 0) continue;
      progress.seen |= candidate->events[site];
      progress.earned |= candidate->events[site];
      if (!progress.lead || !progress.lead->compares || 32 * parent->score >= 31 * progress.lead->score)
        Follow(parent, site);
    }
    const bool is_best = !best_ || parent->score > best_->score;
    if (is_best || parent->score == best_->score) best_ = parent;
    if (is_news || is_best || kept_.size() < options_.steering.cases.value_or(0)) kept_.push_back(candidate);
    had_open_blocks_ = HasOpenBlocks();
  }

  // Greedy set cover. Each further specialization is a further compilation, so it must be worth more.
  void ChooseCases() {
    std::vector<Events> covered(progress_.size());
    const std::optional<uint32_t> wanted = options_.steering.cases;
    uint32_t further = wanted.value_or(budget().further_cases);
    const auto set_of = [&](const Candidate& candidate) {
      return std::ranges::find(result_.sets, space_.SpecializationOf(candidate.plan), &CaseSet::specialization);
    };
    const auto worth = [&](const CandidatePointer& candidate) {
      uint64_t blocks = 0;
      uint64_t events = 0;
      for (const size_t site : open_blocks_)
        blocks += site < candidate->events.size() && candidate->events[site] != 0 && covered[site] == 0;
      for (size_t site = 0; site < candidate->events.size(); ++site)
        events += std::popcount<Events>(candidate->events[site] & ~covered[site]);
      return blocks * kBlockWeight + std::min(kBlockWeight - 1, 64 * events / (16 + (candidate->work >> 16)) *
                                                                    (set_of(*candidate) == result_.sets.end() ? 1 : 4));
    };
    for (uint32_t count = 0; count < wanted.value_or(kMostCases) && !kept_.empty(); ++count) {
      std::vector<uint64_t> worths(kept_.size());
      std::ranges::transform(kept_, worths.begin(), worth);
      const size_t index = std::ranges::max_element(worths) - worths.begin();
      if (worths[index] < kBlockWeight && (further-- == 0 || (worths[index] == 0 && !wanted))) break;
      const CandidatePointer chosen = kept_[index];
      kept_.erase(kept_.begin() + index);
      for (size_t site = 0; site < chosen->events.size(); ++site) covered[site] |= chosen->events[site];
      auto set = set_of(*chosen);
      if (set == result_.sets.end()) set = result_.sets.insert(set, {space_.SpecializationOf(chosen->plan), {}});
      set->cases.push_back(Unwrap(MakeCase(chosen->plan, Unwrap(VariantFor(set->specialization)))));
    }
  }

  const SearchOptions& options_;
  Space space_;
  Knowledge knowledge_;
  Random random_;
  Mutator mutator_;
  std::optional<SpirvModule> second_;
  std::deque<Tracer> tracers_;
  std::map<Specialization, Result<Variant>> variants_;

  // For each site of each module. Then the sites of the blocks that the caller has not checked.
  std::vector<Progress> progress_;
  std::vector<size_t> open_blocks_;
  bool had_open_blocks_ = true;
  // Whether some arithmetic may not be rearranged, which only floats that round can show.
  bool fixes_rounding_ = false;
  // Whether the second module differs in only a few sites. If so, the last divergence at each site of the first.
  bool is_local_change_ = false;
  std::vector<std::pair<uint32_t, uint32_t>> counterparts_;
  std::map<size_t, Divergence> divergences_;
  // The plans that showed something new, and the one that shows the most.
  std::vector<CandidatePointer> kept_;
  CandidatePointer best_;
  // What was changed in pursuit of a goal, and so should survive the repairs.
  InputSet held_;

  uint64_t run_work_ = kRunWork;
  uint64_t work_ = 0;
  uint64_t work_at_gain_ = 0;
  uint64_t runs_at_gain_ = 0;
  SearchResult result_;
};

}  // namespace
}  // namespace shrike::oracle::search

namespace shrike::oracle {

Result<SearchResult> SearchForInputs(const SpirvProgram& program, const SearchOptions& options) {
  return Guard([&] { return search::Search(program, options).Run(); });
}

bool NeedsSpecialization(const SpirvProgram& program) {
  if (Guard([&] { return search::ListSpecConstants(program.words).empty(); }).value_or(true)) return false;
  const Result<SpirvModule> module = SpirvModule::Parse(program);
  return !module && module.error().kind == Error::Kind::kInvalid;
}

Specialization StartingSpecialization(const SpirvProgram& program) {
  if (!NeedsSpecialization(program)) return program.specialization;
  return Guard([&] { return search::Space(program, {}, 0).program().specialization; }).value_or(program.specialization);
}

Result<std::optional<Loss>> FindLoss(const SpirvProgram& program, const Case& launch, const RunOptions& options) {
  return Guard([&]() -> std::optional<Loss> {
    const SpirvModule module = Unwrap(SpirvModule::Parse(program));
    search::Knowledge knowledge = {std::vector<search::Role>(search::kAxes.count())};
    const std::vector<search::Input> axes(search::kAxes.count(), {.kind = search::Input::Kind::kAxis});
    search::Tracer tracer(module, axes, knowledge);
    const search::Trace trace = tracer.Run(Unwrap(tracer.Load(module)), launch, options, {.stops_at_flaw = true});
    return trace.flaw ? std::optional(Loss{trace.flaw->cause, trace.flaw->index}) : std::nullopt;
  });
}

}  // namespace shrike::oracle
