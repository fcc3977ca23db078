// Priority-based colouring, after Chow and Hennessy (1990). Bundles take the lowest registers that are free in all of
// their ranges, unless an affinity suggests others, and never give them up.
//
// While there is room, wide and long bundles go first, as they are the hardest to fit. Otherwise those with the most
// mentions for their length do. One that finds no room gets a slot, and its live ranges are split: each member tries to
// stay in a register for a whole loop, then for a stretch of a block, then for ever shorter runs of its mentions.
#include "compiler/backend/allocate/assign_places.h"

#include <algorithm>
#include <functional>
#include <map>
#include <queue>
#include <ranges>
#include <utility>

#include "compiler/backend/allocate/occupancy.h"

namespace shrike::backend {
namespace {

// A mention in a loop counts eight times one outside it, up to this depth.
constexpr uint32_t kMaxWeighedDepth = 4;

uint32_t Length(const Bundle& bundle) {
  uint32_t length = 0;
  for (const Range& range : bundle.ranges) length += range.end - range.begin;
  return length;
}

class Assigner {
 public:
  Assigner(const AssignmentProblem& problem, uint32_t pool)
      : program_(problem.program),
        liveness_(problem.liveness),
        bundles_(problem.bundles),
        file_(problem.file),
        pool_(pool),
        occupancy_(liveness_.start(program_.blocks.size())),
        registers_(bundles_.size()) {
    result_.homes.resize(bundles_.size());
    for (uint32_t leader = 0; leader < bundles_.size(); ++leader) {
      const std::optional<uint32_t> first = bundles_[leader].launched_in;
      if (!first || program_.registers[leader].file != file_ || *first + SizeOf(leader) > pool_) continue;
      occupancy_.Take(bundles_[leader].ranges, *first, SizeOf(leader));
      SetHome(leader, {.index = *first});
    }
  }

  std::optional<Assignment> RunWithoutSpills() && {
    if (file_ == File::kScalar) AssignVcc();
    const auto difficulty = [&](uint32_t leader) { return SizeOf(leader) * 0x1p32 + Length(bundles_[leader]); };
    for (const uint32_t leader : InOrderOf(difficulty)) {
      if (!AssignWhole(leader)) return std::nullopt;
    }
    return std::move(result_);
  }

  Assignment RunWithSpills() && {
    result_.stays.resize(liveness_.mentions().size());
    std::vector<uint32_t> spilled;
    for (const uint32_t leader : InOrderOf([&](uint32_t leader) { return Density(bundles_[leader]); })) {
      if (AssignWhole(leader)) continue;
      spilled.push_back(leader);
      for (const uint32_t id : bundles_[leader].members) SplitByLoops(id, liveness_.mentions(id), 0);
    }
    AssignSlots(std::move(spilled));
    return std::move(result_);
  }

 private:
  uint32_t SizeOf(uint32_t id) const { return program_.registers[id].size; }

  double Density(const Bundle& bundle) const {
    double weight = 0;
    for (const uint32_t id : bundle.members) {
      for (const Mention& mention : liveness_.mentions(id)) {
        if (mention.pseudo == Pseudo::kPhis || mention.pseudo == Pseudo::kPhiCopy) continue;
        weight += 1 << 3 * std::min(liveness_.loops().around(mention.block).depth, kMaxWeighedDepth);
      }
    }
    return weight / Length(bundle);
  }

  // The file's bundles that have no register yet, from the highest priority down.
  std::vector<uint32_t> InOrderOf(const std::function<double(uint32_t)>& priority) const {
    std::vector<std::pair<double, uint32_t>> ranked;
    for (uint32_t leader = 0; leader < bundles_.size(); ++leader) {
      if (bundles_[leader].members.empty() || program_.registers[leader].file != file_ || registers_[leader]) continue;
      ranked.emplace_back(-priority(leader), leader);
    }
    std::ranges::sort(ranked);
    std::vector<uint32_t> leaders(ranked.size());
    std::ranges::copy(std::views::values(ranked), leaders.begin());
    return leaders;
  }

  void SetHome(uint32_t leader, Place place) {
    for (const uint32_t id : bundles_[leader].members) result_.homes[id] = place;
    if (!place.spilled) registers_[leader] = place.index;
  }

  // Comparisons and selects are a word shorter with their mask in vcc, which is free within a block. Taking the ranges
  // that end first fits the most.
  void AssignVcc() {
    std::vector<std::pair<uint32_t, uint32_t>> ends;
    for (const Block& block : program_.blocks) {
      for (const Instr& instr : block.instrs) {
        if (!instr.is_alu() || Info(instr.opcode).encoding != isa::Encoding::kVopc) continue;
        const uint32_t id = instr.defs.front().id;
        const std::span<const Mention> mentions = liveness_.mentions(id);
        if (bundles_[id].members.size() == 1 && mentions.front().block == mentions.back().block) {
          ends.emplace_back(bundles_[id].ranges.back().end, id);
        }
      }
    }
    std::ranges::sort(ends);
    uint32_t free_from = 0;
    for (const auto& [end, id] : ends) {
      if (bundles_[id].ranges.front().begin < free_from) continue;
      SetHome(id, {.index = isa::kVcc});
      free_from = end;
    }
  }

  bool Fits(const RegisterSet& taken, int64_t first, uint32_t size) const {
    if (first < 0 || first + size > pool_ || first % Alignment(file_, size) != 0) return false;
    return std::ranges::none_of(std::views::iota(first, first + size), [&](int64_t index) { return taken[index]; });
  }

  std::optional<uint32_t> TakeRegisters(std::span<const Range> ranges, uint32_t size,
                                        std::span<const Affinity> affinities = {}) {
    const RegisterSet taken = occupancy_.TakenIn(ranges);
    std::optional<uint32_t> first;
    for (size_t i = 0; !first && i < affinities.size(); ++i) {
      const std::optional<uint32_t> other = registers_[affinities[i].other];
      if (other && Fits(taken, int64_t{*other} + affinities[i].distance, size)) first = *other + affinities[i].distance;
    }
    for (uint32_t index = 0; !first && index < pool_; ++index) {
      if (!taken[index] && Fits(taken, index, size)) first = index;
    }
    if (first) occupancy_.Take(ranges, *first, size);
    return first;
  }

  bool AssignWhole(uint32_t leader) {
    const Bundle& bundle = bundles_[leader];
    // The launch has left it outside the pool.
    if (bundle.launched_in) return false;
    const std::optional<uint32_t> first = TakeRegisters(bundle.ranges, SizeOf(leader), bundle.affinities);
    if (first) SetHome(leader, {.index = *first});
    return first.has_value();
  }

  void SetStay(std::span<const Mention> mentions, uint32_t first_register, bool reloads) {
    for (const Mention& mention : mentions) {
      result_.stays[&mention - liveness_.mentions().data()] = {first_register, std::exchange(reloads, false)};
    }
  }

  // Loops no deeper than `depth` have been tried.
  void SplitByLoops(uint32_t id, std::span<const Mention> mentions, uint32_t depth) {
    const uint32_t home = liveness_.mentions(id).front().block;
    while (!mentions.empty()) {
      const Mention& next = mentions.front();
      const Loop* loop =
          program_.registers[id].accumulator ? nullptr : liveness_.loops().Outermost(next.block, home, depth);
      const auto is_after = [&](const Mention& mention) {
        return loop != nullptr ? mention.block > loop->last_block : mention.stretch != next.stretch;
      };
      const std::span<const Mention> part(mentions.begin(), std::ranges::find_if(mentions, is_after));
      mentions = mentions.subspan(part.size());
      if (loop == nullptr) {
        SplitByGaps(id, WithoutPhis(part));
      } else if (!StayInLoop(id, part, *loop)) {
        SplitByLoops(id, part, loop->depth);
      }
    }
  }

  // Phis and their copies can work on slots, and the launch has a register of its own.
  static std::span<const Mention> WithoutPhis(std::span<const Mention> mentions) {
    const auto at_edge = [](const Mention& mention) {
      return mention.pseudo != Pseudo::kNone && mention.pseudo != Pseudo::kCopy;
    };
    while (!mentions.empty() && at_edge(mentions.front())) mentions = mentions.subspan(1);
    while (!mentions.empty() && at_edge(mentions.back())) mentions = mentions.first(mentions.size() - 1);
    return mentions;
  }

  bool StayInLoop(uint32_t id, std::span<const Mention> mentions, const Loop& loop) {
    // The reload goes before the copies into the loop's phis.
    const std::vector<Instr>& before = program_.blocks[loop.first_block - 1].instrs;
    const bool has_copy = !before.empty() && before.back().pseudo == Pseudo::kPhiCopy;
    const Range range = {liveness_.start(loop.first_block) - (has_copy ? 2 : 1), liveness_.start(loop.last_block + 1)};
    const std::optional<uint32_t> first = TakeRegisters({&range, 1}, SizeOf(id));
    if (!first) return false;
    SetStay(mentions, *first, /*reloads=*/false);
    result_.loop_reloads.push_back({loop.first_block - 1, id, *first});
    return true;
  }

  // The mentions of a single instruction are left without a stay.
  void SplitByGaps(uint32_t id, std::span<const Mention> mentions) {
    if (mentions.empty() || mentions.front().gap == mentions.back().gap) return;
    const Range range = {mentions.front().needed_gap(), mentions.back().needed_gap() + 1};
    if (const std::optional<uint32_t> first = TakeRegisters({&range, 1}, SizeOf(id))) {
      return SetStay(mentions, *first, !mentions.front().writes);
    }
    const uint32_t middle = mentions.front().gap + (mentions.back().gap - mentions.front().gap) / 2;
    const auto second = std::ranges::upper_bound(mentions, middle, {}, &Mention::gap);
    SplitByGaps(id, {mentions.begin(), second});
    SplitByGaps(id, {second, mentions.end()});
  }

  // A slot is used again by a later bundle of the same size.
  void AssignSlots(std::vector<uint32_t> spilled) {
    std::ranges::sort(spilled, {},
                      [&](uint32_t leader) { return std::pair(bundles_[leader].ranges.front().begin, leader); });
    using EndAndSlot = std::pair<uint32_t, uint32_t>;
    std::map<uint32_t, std::priority_queue<EndAndSlot, std::vector<EndAndSlot>, std::greater<>>> taken_by_size;
    for (const uint32_t leader : spilled) {
      const std::vector<Range>& ranges = bundles_[leader].ranges;
      auto& taken = taken_by_size[SizeOf(leader)];
      Place slot = {.spilled = true, .index = result_.slots};
      if (!taken.empty() && taken.top().first <= ranges.front().begin) {
        slot.index = taken.top().second;
        taken.pop();
      } else {
        result_.slots += SizeOf(leader);
      }
      taken.emplace(ranges.back().end, slot.index);
      SetHome(leader, slot);
    }
    result_.spills = spilled.size();
  }

  const Program& program_;
  const Liveness& liveness_;
  std::span<const Bundle> bundles_;
  File file_;
  uint32_t pool_;
  Occupancy occupancy_;
  // By bundle: its first register, once it has one.
  std::vector<std::optional<uint32_t>> registers_;
  Assignment result_;
};

}  // namespace

std::optional<Assignment> AssignWithoutSpills(const AssignmentProblem& problem, uint32_t pool) {
  return Assigner(problem, pool).RunWithoutSpills();
}

Assignment AssignWithSpills(const AssignmentProblem& problem, uint32_t pool) {
  return Assigner(problem, pool).RunWithSpills();
}

}  // namespace shrike::backend
