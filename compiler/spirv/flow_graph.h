// A SPIR-V function cut into its blocks, with labels resolved.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compiler/spirv/context.h"

namespace shrike::spirv {

struct Block {
  struct Case {
    uint64_t literal;
    BlockIndex target;
  };
  // What a phi of a successor gets from this block.
  struct PhiSource {
    const Instruction* phi;
    Id value;
  };

  const Instruction* label = nullptr;
  // Between the label and the terminator.
  std::span<const Instruction> code;
  const Instruction* terminator = nullptr;
  // A branch's targets in the order of its operands. For a switch, only the default.
  std::vector<BlockIndex> targets;
  std::vector<Case> cases;
  // Headers have a merge block, and those of loops a continue target too.
  BlockIndex merge = kNoBlock;
  BlockIndex continue_target = kNoBlock;
  std::vector<PhiSource> phi_sources;
};

// Never empty.
std::vector<Block> ReadBlocks(Context& context, FunctionCode function);

}  // namespace shrike::spirv
