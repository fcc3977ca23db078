// The sources of values that differ between the invocations of a subgroup, and the instructions that make them alike.
#pragma once

#include <array>
#include <optional>

#include "validate/interface/module.h"

namespace shrike::validate::interface {

class Variation {
 public:
  explicit Variation(const Module& module);

  // Whether the result differs, if that does not depend on whether the operands do.
  std::optional<bool> Of(const Instruction& instruction) const;

 private:
  bool IsVaryingInput(const Instruction& variable) const;
  bool IsFixedAxis(const Instruction& vector, std::optional<uint64_t> axis) const;

  const Module& module_;
  // For each axis, whether a workgroup is sure to be one invocation thick.
  std::array<bool, 3> is_thin_ = {};
};

}  // namespace shrike::validate::interface
