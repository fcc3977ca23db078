// Seeded device state for cases that come without any.
#pragma once

#include <cstdint>
#include <span>

#include "oracle/inputs/interface.h"
#include "runtime/device/case.h"
#include "runtime/device/device_state.h"

namespace shrike::oracle {

// State of these kinds, as far as the program has a use for it and all its cases can take it.
DeviceState DrawState(const Interface& interface, std::span<const Case> cases, std::span<const StateKind> kinds,
                      uint64_t seed);

// Gives a case the state and the seeded data that goes with it: the driver's descriptors, back colours, attributes in
// their formats, samplers that suit. The state must name only locations and bindings that the case has.
void InstallState(const DeviceState& state, uint64_t seed, Case& launch);

}  // namespace shrike::oracle
