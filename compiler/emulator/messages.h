// s_sendmsg under our ABI: a geometry shader emits a vertex, or ends a primitive.
#pragma once

#include <cstdint>

#include "compiler/emulator/address_space.h"
#include "compiler/emulator/core/wave.h"
#include "runtime/device/case.h"

namespace shrike::emulator {

void ReceiveMessage(const Wave& wave, int32_t message, const Case& launch, AddressSpace& memory);

}  // namespace shrike::emulator
