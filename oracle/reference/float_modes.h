// Which instructions Vulkan's float-control modes bind. Another compiler may ignore a mode in any other instruction.
#pragma once

#include "oracle/spirv/module.h"
#include "oracle/value/context.h"

namespace shrike::oracle::reference {

struct BoundModes {
  bool preserve_specials = false;
  bool preserve_denormals = false;
  bool flush_denormals = false;
};

// For an instruction that computes. Those that only move values keep all their bits, or obey oracle::AfterMove.
BoundModes ModesThatBind(const Instruction& instruction);

// All that an instruction's float context needs before the run's options are known.
struct InstructionContext {
  FloatContext declared;
  BoundModes bound;
};

// The entry point's execution modes.
FloatContext ContextOfModes(const SpirvModule& module);

}  // namespace shrike::oracle::reference
