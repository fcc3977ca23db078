#include "oracle/reference/extent.h"

#include <algorithm>
#include <set>

namespace shrike::oracle::reference {
namespace {

template <typename T>
void Append(std::vector<T>& to, const std::vector<T>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

void Add(Effects& sum, const Effects& effects) {
  Append(sum.registers, effects.registers);
  Append(sum.outputs, effects.outputs);
  Append(sum.callees, effects.callees);
  sum.shared.Add(effects.shared);
  sum.escaped |= effects.escaped;
  sum.unbounded |= effects.unbounded;
}

void AddCallees(const Program& program, Effects& sum) {
  std::set<uint32_t> added;
  while (!sum.callees.empty()) {
    const uint32_t callee = sum.callees.back();
    sum.callees.pop_back();
    if (!added.insert(callee).second) continue;
    for (const Block& block : program.functions[callee].blocks) Add(sum, block.effects);
  }
}

// Blocks share their temporaries, so most ranges repeat.
void RemoveRepeats(std::vector<RegisterRange>& ranges) {
  std::ranges::sort(ranges);
  ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
}

}  // namespace

Extent FindExtent(const Program& program, const Function& function, uint32_t branching_block) {
  Extent extent;
  const std::vector<uint32_t>& targets = function.blocks[branching_block].successors;
  std::set<uint32_t> frontier(targets.begin(), targets.end());
  std::set<uint32_t> seen = frontier;
  uint32_t latest = branching_block;
  bool returns = false;
  while (!frontier.empty()) {
    const uint32_t index = frontier.extract(frontier.begin()).value();
    if (frontier.empty() && index > latest && !returns) {
      extent.join = index;
      break;
    }
    const Block& block = function.blocks[index];
    latest = std::max(latest, index);
    returns |= block.successors.empty();
    Add(extent.effects, block.effects);
    for (const Register phi : block.phis) extent.effects.registers.push_back({phi, 1});
    for (const uint32_t successor : block.successors) {
      if (seen.insert(successor).second) frontier.insert(successor);
    }
  }
  for (const Register merged : extent.join == Extent::kReturn ? function.result : function.blocks[extent.join].phis) {
    extent.effects.registers.push_back({merged, 1});
  }
  AddCallees(program, extent.effects);
  if (extent.effects.escaped) Append(extent.effects.registers, program.escaped);
  RemoveRepeats(extent.effects.registers);
  return extent;
}

}  // namespace shrike::oracle::reference
