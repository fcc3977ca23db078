// Takes the copies into phis, those of inner loops first, and joins the bundles of the two sides unless they overlap.
// Any copy that is left over becomes an affinity.
#include "compiler/backend/allocate/bundles.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace shrike::backend {
namespace {

struct WordCopy {
  const Operand* dst;
  const Operand* src;
  uint32_t depth = 0;
  size_t position = 0;
  bool into_phi = false;
};

std::vector<WordCopy> FindCopies(const Program& program, const Loops& loops) {
  std::vector<WordCopy> copies;
  for (uint32_t block = 0; block < program.blocks.size(); ++block) {
    for (const Instr& instr : program.blocks[block].instrs) {
      const auto add = [&](const Operand& dst, const Operand& src) {
        if (!dst.is_virtual() || !src.is_virtual() || dst.file != src.file) return;
        copies.push_back({&dst, &src, loops.around(block).depth, copies.size(), instr.pseudo == Pseudo::kPhiCopy});
      };
      for (size_t i = 0; instr.is_copy() && i < instr.defs.size(); ++i) add(instr.defs[i], instr.srcs[i]);
      // There is a short form that adds in place.
      if (instr.is(isa::Opcode::kVFmaF32)) add(instr.defs[0], instr.srcs[2]);
    }
  }
  std::ranges::sort(copies, {}, [](const WordCopy& copy) { return std::pair(~copy.depth, copy.position); });
  return copies;
}

bool Overlap(std::span<const Range> few, std::span<const Range> many) {
  return std::ranges::any_of(few, [&](const Range& range) {
    const auto next = std::ranges::upper_bound(many, range.begin, {}, &Range::end);
    return next != many.end() && next->begin < range.end;
  });
}

void Absorb(Bundle& large, const Bundle& small) {
  large.members.insert(large.members.end(), small.members.begin(), small.members.end());
  if (small.launched_in) large.launched_in = small.launched_in;
  // A bundle mostly grows at its end, so only that part is sorted.
  std::vector<Range>& ranges = large.ranges;
  const auto kept = std::ranges::lower_bound(ranges, small.ranges.front().begin, {}, &Range::begin) - ranges.begin();
  ranges.insert(ranges.end(), small.ranges.begin(), small.ranges.end());
  std::ranges::sort(ranges.begin() + kept, ranges.end(), {}, &Range::begin);
}

class Coalescer {
 public:
  Coalescer(const Program& program, const Liveness& liveness)
      : program_(program), bundles_(program.registers.size()), leaders_(program.registers.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (uint32_t id = 0; id < bundles_.size(); ++id) {
      const std::span<const Range> ranges = liveness.ranges(id);
      if (!ranges.empty()) bundles_[id] = {.members = {id}, .ranges = {ranges.begin(), ranges.end()}};
    }
    for (const Operand& def : program.blocks.front().instrs.front().defs) {
      bundles_[def.id].launched_in = def.place.index;
    }
  }

  std::vector<Bundle> Run(std::span<const WordCopy> copies) && {
    for (const WordCopy& copy : copies) {
      if (copy.into_phi) Join(*copy.dst, *copy.src);
    }
    for (const WordCopy& copy : copies) {
      const uint32_t dst = Leader(copy.dst->id);
      const uint32_t src = Leader(copy.src->id);
      if (dst == src) continue;
      const int32_t distance = copy.src->offset - copy.dst->offset;
      bundles_[dst].affinities.push_back({src, distance});
      bundles_[src].affinities.push_back({dst, -distance});
    }
    return std::move(bundles_);
  }

 private:
  uint32_t Leader(uint32_t id) {
    while (leaders_[id] != id) id = leaders_[id] = leaders_[leaders_[id]];
    return id;
  }

  void Join(const Operand& dst, const Operand& src) {
    if (dst.offset != src.offset || program_.registers[dst.id].size != program_.registers[src.id].size) return;
    uint32_t large = Leader(dst.id);
    uint32_t small = Leader(src.id);
    if (bundles_[large].ranges.size() < bundles_[small].ranges.size()) std::swap(large, small);
    if (large == small || bundles_[small].ranges.empty()) return;
    if (Overlap(bundles_[small].ranges, bundles_[large].ranges)) return;
    Absorb(bundles_[large], std::exchange(bundles_[small], {}));
    leaders_[small] = large;
  }

  const Program& program_;
  std::vector<Bundle> bundles_;
  std::vector<uint32_t> leaders_;
};

}  // namespace

std::vector<Bundle> Coalesce(const Program& program, const Liveness& liveness) {
  return Coalescer(program, liveness).Run(FindCopies(program, liveness.loops()));
}

}  // namespace shrike::backend
