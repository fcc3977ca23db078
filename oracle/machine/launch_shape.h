// How the invocations of a launch fall into groups, in every interpreter.
#pragma once

#include <array>
#include <cstdint>
#include <expected>
#include <string>

#include "runtime/device/case.h"

namespace shrike::oracle {

struct LaunchShape {
  uint32_t invocations = 0;
  // Of a workgroup, a tessellation control patch, or else one subgroup.
  uint32_t group_size = 1;
};

// The error says which size is out of range. `workgroup_size` is that of a valid program.
std::expected<LaunchShape, std::string> ShapeOf(const Case& launch, const std::array<uint32_t, 3>& workgroup_size);

}  // namespace shrike::oracle
