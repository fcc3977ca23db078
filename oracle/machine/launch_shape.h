// How the invocations of a launch fall into groups, in every interpreter.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/device/case.h"

namespace shrike::oracle {

struct LaunchShape {
  uint32_t invocations = 0;
  // Of a workgroup, a tessellation control patch, or else one subgroup.
  uint32_t group_size = 1;
};

// Nothing if a size is zero or past a limit. `workgroup_size` is that of a valid program.
std::optional<LaunchShape> ShapeOf(const Case& launch, const std::array<uint32_t, 3>& workgroup_size);

}  // namespace shrike::oracle
