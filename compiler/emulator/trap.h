// The emulators' checks, as the faults of a case.
#pragma once

#include "compiler/emulator/core/trap.h"
#include "runtime/device/case.h"

namespace shrike::emulator {

Fault FaultOf(Trapped trapped);

}  // namespace shrike::emulator
