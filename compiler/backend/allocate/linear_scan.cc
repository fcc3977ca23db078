// Linear scan (Poletto and Sarkar, 1999) with tuples. An interval keeps one place for all of its length. When no
// registers are free, the intervals that end last are spilled whole.
//
// Registers that phis tie together form a web. Each tries the place that its web had last, which removes most copies.
#include "compiler/backend/allocate/linear_scan.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <queue>
#include <utility>

namespace shrike::backend {
namespace {

class Webs {
 public:
  explicit Webs(const Program& program) : parents_(program.registers.size()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const Block& block : program.blocks) {
      for (const Instr& instr : block.instrs) {
        if (instr.pseudo != Pseudo::kPhiCopy) continue;
        for (size_t i = 0; i < instr.defs.size(); ++i) {
          const Operand& def = instr.defs[i];
          const Operand& src = instr.srcs[i];
          if (src.is_virtual() && src.file == def.file && src.offset == def.offset)
            parents_[Find(src.id)] = Find(def.id);
        }
      }
    }
  }

  uint32_t Find(uint32_t id) {
    while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
    return id;
  }

 private:
  std::vector<uint32_t> parents_;
};

class LinearScan {
 public:
  LinearScan(const Program& program, File file, uint32_t pool)
      : program_(program), file_(file), owners_(pool), webs_(program), web_places_(program.registers.size()) {
    result_.places.resize(program.registers.size());
  }

  Assignment Run(std::span<const Interval> intervals) && {
    const std::vector<Operand>& launched = program_.blocks.front().instrs.front().defs;
    for (size_t i = 0; i < intervals.size(); ++i) {
      const Interval& interval = intervals[i];
      if (program_.registers[interval.id].file != file_) continue;
      std::optional<uint32_t> first;
      if (i >= launched.size()) {
        first = Choose(interval);
      } else if (IsFree(launched[i].place.index, interval)) {
        first = launched[i].place.index;
      }
      if (first) {
        Occupy(*first, interval);
      } else {
        result_.places[interval.id].spilled = true;
      }
    }
    AssignSlots(intervals);
    return std::move(result_);
  }

 private:
  uint32_t SizeOf(const Interval& interval) const { return program_.registers[interval.id].size; }

  // Where the first of the intervals ends that stand in the way of `interval` at `first`. Nothing if none does.
  std::optional<uint32_t> EarliestRival(uint32_t first, const Interval& interval) const {
    std::optional<uint32_t> earliest;
    for (const Interval* owner : std::span(owners_).subspan(first, SizeOf(interval))) {
      if (owner != nullptr && owner->end >= interval.start)
        earliest = std::min(earliest.value_or(UINT32_MAX), owner->end);
    }
    return earliest;
  }

  bool IsFree(uint32_t first, const Interval& interval) const {
    return first + SizeOf(interval) <= owners_.size() && first % Alignment(file_, SizeOf(interval)) == 0 &&
           !EarliestRival(first, interval);
  }

  std::optional<uint32_t> Choose(const Interval& interval) {
    const std::optional<uint32_t> hint = web_places_[webs_.Find(interval.id)];
    if (hint && IsFree(*hint, interval)) return hint;
    const uint32_t size = SizeOf(interval);
    std::optional<uint32_t> best;
    uint32_t best_end = interval.end;
    for (uint32_t first = 0; first + size <= owners_.size(); first += Alignment(file_, size)) {
      const std::optional<uint32_t> rival_end = EarliestRival(first, interval);
      if (!rival_end) return first;
      if (*rival_end > best_end) {
        best = first;
        best_end = *rival_end;
      }
    }
    return best;
  }

  // Spills whatever is in the way.
  void Occupy(uint32_t first, const Interval& interval) {
    for (uint32_t index = first; index < first + SizeOf(interval); ++index) {
      if (const Interval* rival = owners_[index]; rival != nullptr && rival->end >= interval.start) {
        Place& place = result_.places[rival->id];
        std::fill_n(owners_.begin() + place.index, SizeOf(*rival), nullptr);
        place.spilled = true;
      }
      owners_[index] = &interval;
    }
    result_.places[interval.id].index = first;
    web_places_[webs_.Find(interval.id)] = first;
  }

  // A slot is used again by a later interval of the same size.
  void AssignSlots(std::span<const Interval> intervals) {
    using EndAndSlot = std::pair<uint32_t, uint32_t>;
    std::map<uint32_t, std::priority_queue<EndAndSlot, std::vector<EndAndSlot>, std::greater<>>> taken_by_size;
    for (const Interval& interval : intervals) {
      Place& place = result_.places[interval.id];
      if (!place.spilled) continue;
      ++result_.spills;
      auto& taken = taken_by_size[SizeOf(interval)];
      if (!taken.empty() && taken.top().first < interval.start) {
        place.index = taken.top().second;
        taken.pop();
      } else {
        place.index = std::exchange(result_.slots, result_.slots + SizeOf(interval));
      }
      taken.emplace(interval.end, place.index);
    }
  }

  const Program& program_;
  File file_;
  // For each register, the last interval that got it.
  std::vector<const Interval*> owners_;
  Webs webs_;
  std::vector<std::optional<uint32_t>> web_places_;
  Assignment result_;
};

}  // namespace

Assignment AssignPlaces(const Program& program, std::span<const Interval> intervals, File file, uint32_t pool) {
  return LinearScan(program, file, pool).Run(intervals);
}

}  // namespace shrike::backend
