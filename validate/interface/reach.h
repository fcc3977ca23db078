// The code that an entry point can execute, and the selections around each block.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "validate/interface/module.h"

namespace shrike::validate::interface {

struct Block {
  Id function = 0;
  const Instruction* terminator = nullptr;
  std::vector<const Block*> successors{};
  // The header of the innermost selection that holds the block, or null.
  const Block* selection = nullptr;
  bool is_selection_header = false;

  // Whether it lies inside the selection of this header.
  bool IsIn(const Block& header) const;
};

struct Step {
  const Instruction* instruction = nullptr;
  const Block* block = nullptr;
};

struct Reach {
  // By label.
  std::unordered_map<Id, Block> blocks;
  // The instructions of those blocks, in the module's order.
  std::vector<Step> steps;
  // Whether one way of a branch on a constant was left out.
  bool pruned = false;
};

// Where a branch on a constant is taken to go.
enum class ConstantBranches : uint8_t { kOneWay, kBothWays };

Reach FindReach(const Module& module, ConstantBranches branches);

}  // namespace shrike::validate::interface
