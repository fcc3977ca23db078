// Names the places of a module for a person.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "oracle/spirv/module.h"

namespace shrike::oracle {

class Places {
 public:
  // The module must outlive it.
  explicit Places(const SpirvModule& module);

  // "blur.comp:31" if the module has lines, and else "block %52 of main".
  std::string Block(Id label) const;
  // "OpStore at word 410 (blur.comp:31)", by its index among the module's instructions.
  std::string InstructionAt(uint32_t index) const;

 private:
  std::string Describe(uint32_t index) const;

  const SpirvModule& module_;
  // For each instruction: the OpLine in force, its block's label and its function's OpName, any of which may be null.
  struct Context {
    const Instruction* line = nullptr;
    const Instruction* label = nullptr;
    const Instruction* name = nullptr;
  };
  std::vector<Context> contexts_;
};

}  // namespace shrike::oracle
