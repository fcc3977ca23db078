// Where each virtual register is mentioned, and where it needs its place.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/backend/flow_graph.h"
#include "compiler/backend/machine_ir.h"

namespace shrike::backend {

// Gaps are numbered through the program. A block has one before each instruction, and one after the last. A register
// is live in the gaps from `begin` up to, but not in, `end`.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;
};

// An operand that names a virtual register. The results of a kPhiCopy do not count.
struct Mention {
  uint32_t block = 0;
  // The gap before the instruction.
  uint32_t gap = 0;
  // The same for two mentions if one cannot run without the other, and in the same lanes.
  uint32_t stretch = 0;
  Pseudo pseudo = Pseudo::kNone;
  bool writes = false;

  // The gap in which the register must hold the value.
  uint32_t needed_gap() const { return gap + (writes ? 1 : 0); }
};

// Visits an instruction's mentions in the order in which they are numbered: `visit(operand, writes)`.
template <typename SomeInstr, typename Visit>
void ForEachMention(SomeInstr& instr, const Visit& visit) {
  for (auto& source : instr.srcs) {
    if (source.is_virtual()) visit(source, false);
  }
  for (auto& def : instr.defs) {
    if (def.is_virtual() && instr.pseudo != Pseudo::kPhiCopy) visit(def, true);
  }
}

class Liveness {
 public:
  explicit Liveness(const Program& program);

  const Loops& loops() const { return loops_; }
  // The first gap of a block. For the block after the last, the number of gaps.
  uint32_t start(uint32_t block) const { return block_starts_[block]; }

  // The mentions of all registers are numbered, each register's together and in program order.
  uint32_t first_mention(uint32_t id) const { return mention_starts_[id]; }
  std::span<const Mention> mentions() const { return mentions_; }
  std::span<const Mention> mentions(uint32_t id) const {
    return mentions().subspan(mention_starts_[id], mention_starts_[id + 1] - mention_starts_[id]);
  }

  // In rising order, and apart. None for a register without a mention.
  std::span<const Range> ranges(uint32_t id) const {
    return std::span(ranges_).subspan(range_starts_[id], range_starts_[id + 1] - range_starts_[id]);
  }

 private:
  void FindMentions(const Program& program);
  void FindRanges(uint32_t id, const FlowGraph& graph);
  void MarkLiveBlocks(uint32_t id, const FlowGraph& graph);

  Loops loops_;
  std::vector<uint32_t> block_starts_;
  std::vector<uint32_t> mention_starts_;
  std::vector<Mention> mentions_;
  std::vector<uint32_t> range_starts_;
  std::vector<Range> ranges_;
  // For each block, the last register that was found live at its start, and at its end.
  std::vector<uint32_t> live_in_;
  std::vector<uint32_t> live_out_;
};

}  // namespace shrike::backend
