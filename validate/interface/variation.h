// The sources of values that differ between the invocations of a subgroup, and the instructions that make them alike.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "validate/interface/module.h"

namespace shrike::validate::interface {

class Variation {
 public:
  // Gives the instruction of which a value is a mere copy.
  using Origin = std::function<const Instruction&(Id value)>;

  Variation(const Module& module, Origin origin);

  // Whether the result differs, if that does not depend on whether the operands do.
  std::optional<bool> Of(const Instruction& instruction) const;

 private:
  // Within one workgroup, an invocation's id takes `count` values in a row. A local id starts at 0, and a global one
  // at a multiple of the count.
  struct IdRange {
    uint64_t count = 0;
    bool is_local = false;
  };

  bool IsVaryingInput(const Instruction& variable) const;
  std::optional<IdRange> RangeOf(const Instruction& value) const;
  bool DropsWhatVaries(const Instruction& instruction) const;

  const Module& module_;
  Origin origin_;
  // The workgroup's size along each axis, or 0 if that is not fixed.
  std::array<uint64_t, 3> size_ = {};
};

}  // namespace shrike::validate::interface
