// The size of a compute shader's workgroup, wherever the module gives it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "validate/interface/module.h"

namespace shrike::validate::interface {

struct Dimension {
  // With the pinned and default values. Absent if a specialization constant's expression gives it.
  std::optional<uint64_t> size;
  // The constants that a pipeline could set to change it.
  std::set<uint32_t> spec_ids;
};

Dimension WorkgroupDimension(const Module& module, uint32_t axis);

}  // namespace shrike::validate::interface
