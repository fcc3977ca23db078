// Blocks come after their dominators and loops are contiguous, so no dataflow is needed: a register lives from its
// first mention to its last, and on to the end of any loop that holds the last but not the first.
//
// That suffices for a vector register even where lanes leave a loop at different times: whatever takes its place in a
// later iteration is written only in the lanes that stayed. For the same reason, a phi starts at its own block and
// not at the copies that fill it.
#include "compiler/backend/allocate/live_intervals.h"

#include <algorithm>

namespace shrike::backend {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

struct Loop {
  uint32_t first_block = 0;
  uint32_t last_block = 0;
  uint32_t parent = kNone;
};

struct Loops {
  std::vector<Loop> all;
  // For each block.
  std::vector<uint32_t> innermost;
};

// A loop is the blocks from the target of a backward branch to the branch.
Loops FindLoops(const Program& program) {
  Loops loops = {.innermost = std::vector(program.blocks.size(), kNone)};
  uint32_t current = kNone;
  for (uint32_t block = program.blocks.size(); block-- > 0;) {
    while (current != kNone && loops.all[current].first_block > block) current = loops.all[current].parent;
    const std::vector<Instr>& instrs = program.blocks[block].instrs;
    if (!instrs.empty() && instrs.back().target.value_or(kNone) <= block) {
      loops.all.push_back({*instrs.back().target, block, current});
      current = loops.all.size() - 1;
    }
    loops.innermost[block] = current;
  }
  return loops;
}

}  // namespace

std::vector<Interval> FindLiveIntervals(const Program& program) {
  struct Mentions {
    uint32_t interval = kNone;
    uint32_t first_block = 0;
    uint32_t last_block = 0;
  };
  std::vector<Interval> intervals;
  std::vector<Mentions> mentions(program.registers.size());
  std::vector<uint32_t> block_ends;
  uint32_t position = 0;
  const auto mention = [&](const std::vector<Operand>& operands) {
    const auto block = static_cast<uint32_t>(block_ends.size());
    for (const Operand& operand : operands) {
      if (!operand.is_virtual()) continue;
      Mentions& seen = mentions[operand.id];
      if (seen.interval == kNone) {
        seen = {.interval = static_cast<uint32_t>(intervals.size()), .first_block = block};
        intervals.push_back({.id = operand.id, .start = position});
      }
      seen.last_block = block;
      intervals[seen.interval].end = position;
    }
  };
  for (const Block& block : program.blocks) {
    for (const Instr& instr : block.instrs) {
      mention(instr.srcs);
      ++position;
      if (instr.pseudo != Pseudo::kPhiCopy) mention(instr.defs);
      ++position;
    }
    block_ends.push_back(position - 1);
  }

  const Loops loops = FindLoops(program);
  for (Interval& interval : intervals) {
    const Mentions& seen = mentions[interval.id];
    for (uint32_t loop = loops.innermost[seen.last_block];
         loop != kNone && loops.all[loop].first_block > seen.first_block; loop = loops.all[loop].parent) {
      interval.end = block_ends[loops.all[loop].last_block];
    }
  }
  return intervals;
}

}  // namespace shrike::backend
