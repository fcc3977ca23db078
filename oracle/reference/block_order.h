// A function's blocks in structured order.
//
// That is the reverse postorder of a search that goes from a header first to its merge block, then to its continue
// target, and only then to its successors. So all of a construct comes before the place where it ends.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "oracle/spirv/module.h"

namespace shrike::oracle::reference {

struct SourceBlock {
  Id label = 0;
  // After the label. The last is the terminator.
  std::span<const Instruction> instructions;
  // A switch's default comes first, and then each case.
  std::vector<Id> successors;
  // The merge block, then any continue target.
  std::vector<Id> construct_ends;
};

// Leaves out the blocks that no branch leads to.
std::vector<SourceBlock> OrderBlocks(const SpirvModule& module, const FunctionBody& body);

// The words in each of an OpSwitch's literals.
uint32_t CaseWords(const SpirvModule& module, const Instruction& instruction);

}  // namespace shrike::oracle::reference
