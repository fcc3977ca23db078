// A hash of the expression that gives each value, by which the same code is recognised in two modules.
//
// It ignores ids, types, decorations, copies and the detour through a local variable. It follows the order of the text
// and not of execution, so it can show that two values are likely the same, and never that they differ.
#pragma once

#include <cstdint>
#include <vector>

#include "validate/interface/flow.h"
#include "validate/interface/module.h"

namespace shrike::validate::interface {

class Fingerprints {
 public:
  Fingerprints(const Module& module, const Flow& flow);

  uint64_t operator[](Id value) const { return hashes_[module_.IndexOf(module_[value])]; }

 private:
  uint64_t Hash(const Instruction& instruction) const;
  uint64_t HashVariable(const Instruction& variable) const;

  const Module& module_;
  std::vector<uint64_t> hashes_;
};

}  // namespace shrike::validate::interface
