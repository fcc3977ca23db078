// Every block is laid out after one of its predecessors, and loops are contiguous, so each of these takes one sweep.
#include "compiler/backend/flow_graph.h"

#include <numeric>

namespace shrike::backend {

FlowGraph::FlowGraph(const Program& program, File file) {
  const auto count = static_cast<uint32_t>(program.blocks.size());
  std::vector<uint32_t> entries(count + 1);
  const auto add = [&](uint32_t successor) {
    successors_.blocks.push_back(successor);
    ++entries[successor];
  };
  for (uint32_t index = 0; index < count; ++index) {
    successors_.starts.push_back(successors_.blocks.size());
    if (index > 0 && entries[index] == 0) continue;
    const Block& block = program.blocks[index];
    if (file == File::kVector) {
      for (const uint32_t successor : block.lane_successors) add(successor);
      continue;
    }
    if (block.falls_through() && index + 1 < count) add(index + 1);
    if (const Instr* branch = block.branch()) add(*branch->target);
  }
  successors_.starts.push_back(successors_.blocks.size());

  std::exclusive_scan(entries.begin(), entries.end(), entries.begin(), 0U);
  predecessors_ = {entries, successors_.blocks};
  for (uint32_t index = 0; index < count; ++index) {
    for (const uint32_t successor : successors(index)) predecessors_.blocks[entries[successor]++] = index;
  }
}

Loops::Loops(const Program& program) : innermost_(program.blocks.size()) {
  loops_.push_back({.last_block = static_cast<uint32_t>(program.blocks.size() - 1)});
  uint32_t current = 0;
  for (uint32_t block = program.blocks.size(); block-- > 0;) {
    while (loops_[current].first_block > block) current = loops_[current].parent;
    const Instr* branch = program.blocks[block].branch();
    if (branch != nullptr && *branch->target <= block && *branch->target != loops_[current].first_block) {
      loops_.push_back({*branch->target, block, loops_[current].depth + 1, current});
      current = loops_.size() - 1;
    }
    innermost_[block] = current;
  }
}

const Loop* Loops::Outermost(uint32_t block, uint32_t outside, uint32_t depth) const {
  const Loop* found = nullptr;
  for (const Loop* loop = &around(block); loop->first_block > outside && loop->depth > depth;
       loop = &loops_[loop->parent]) {
    found = loop;
  }
  return found;
}

}  // namespace shrike::backend
