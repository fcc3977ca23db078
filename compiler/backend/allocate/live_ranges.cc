// SSA form needs no dataflow: a register is live on the paths back from its uses to its definition, in the graph of its
// file. So a vector register has a hole in an arm whose lanes no longer need it, though others sleep with it. Whatever
// takes its place there is written only in the lanes that are awake.
//
// For the same reason a phi starts at its own block, and not at the copies that fill it: all that the lanes still need
// after such a copy is live in that block too.
//
// A register that spans very many blocks gets one range without holes, which keeps the whole linear.
#include "compiler/backend/allocate/live_ranges.h"

#include <algorithm>
#include <numeric>

namespace shrike::backend {
namespace {

constexpr uint32_t kMaxBlocksWalked = 512;
constexpr uint32_t kNoRegister = UINT32_MAX;

}  // namespace

Liveness::Liveness(const Program& program)
    : loops_(program), live_in_(program.blocks.size(), kNoRegister), live_out_(live_in_) {
  FindMentions(program);
  const FlowGraph wave(program, File::kScalar);
  const FlowGraph lanes(program, File::kVector);
  for (uint32_t id = 0; id < program.registers.size(); ++id) {
    range_starts_.push_back(ranges_.size());
    if (!mentions(id).empty()) FindRanges(id, program.registers[id].file == File::kScalar ? wave : lanes);
  }
  range_starts_.push_back(ranges_.size());
}

void Liveness::FindMentions(const Program& program) {
  std::vector<uint32_t> next(program.registers.size() + 1);
  for (const Block& block : program.blocks) {
    for (const Instr& instr : block.instrs) {
      ForEachMention(instr, [&](const Operand& operand, bool) { ++next[operand.id]; });
    }
  }
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
  mention_starts_ = next;
  mentions_.resize(next.back());

  uint32_t gap = 0;
  uint32_t stretch = 0;
  for (uint32_t block = 0; block < program.blocks.size(); ++block, ++gap, ++stretch) {
    block_starts_.push_back(gap);
    for (const Instr& instr : program.blocks[block].instrs) {
      ForEachMention(instr, [&](const Operand& operand, bool writes) {
        mentions_[next[operand.id]++] = {block, gap, stretch, instr.pseudo, writes};
      });
      ++gap;
      if (instr.writes_exec()) ++stretch;
    }
  }
  block_starts_.push_back(gap);
}

void Liveness::MarkLiveBlocks(uint32_t id, const FlowGraph& graph) {
  const uint32_t home = mentions(id).front().block;
  std::vector<uint32_t> pending;
  const auto enter = [&](uint32_t block) {
    if (block <= home || live_in_[block] == id) return;
    live_in_[block] = id;
    pending.push_back(block);
  };
  for (const Mention& mention : mentions(id)) enter(mention.block);
  while (!pending.empty()) {
    const uint32_t block = pending.back();
    pending.pop_back();
    for (const uint32_t predecessor : graph.predecessors(block)) {
      live_out_[predecessor] = id;
      enter(predecessor);
    }
  }
}

void Liveness::FindRanges(uint32_t id, const FlowGraph& graph) {
  std::span<const Mention> rest = mentions(id);
  const Mention& first = rest.front();
  const Loop* loop = loops_.Outermost(rest.back().block, first.block);
  const uint32_t last_block = loop == nullptr ? rest.back().block : loop->last_block;
  if (last_block == first.block || last_block - first.block > kMaxBlocksWalked) {
    ranges_.push_back({first.needed_gap(), loop == nullptr ? rest.back().needed_gap() + 1 : start(last_block + 1)});
    return;
  }

  MarkLiveBlocks(id, graph);
  // A range that begins here goes on from the last one. Blocks outside the graph make no hole.
  uint32_t seam = 0;
  for (uint32_t block = first.block; block <= last_block; ++block) {
    if (block != first.block && live_in_[block] != id) {
      if (seam == start(block) && !graph.reachable(block)) seam = start(block + 1);
      continue;
    }
    Range range = {block == first.block ? first.needed_gap() : start(block), 0};
    for (; !rest.empty() && rest.front().block == block; rest = rest.subspan(1)) {
      range.end = rest.front().needed_gap() + 1;
    }
    if (live_out_[block] == id) range.end = start(block + 1);
    if (range.begin == seam) {
      ranges_.back().end = range.end;
    } else {
      ranges_.push_back(range);
    }
    seam = range.end;
  }
}

}  // namespace shrike::backend
