// The built-ins that a launch computes.
#pragma once

#include <array>
#include <cstdint>

#include "compiler/ir/attributes.h"
#include "runtime/device/case.h"

namespace shrike::oracle::flat {

// For the invocation with this number in the launch, which runs in `lane`.
uint32_t SystemValueOf(const ir::Attributes& attributes, const Case& launch,
                       const std::array<uint32_t, 3>& workgroup_size, uint32_t invocation, uint32_t lane);

}  // namespace shrike::oracle::flat
