// The registers with which our ABI starts a wave.
#pragma once

#include "compiler/emulator/address_space.h"
#include "compiler/emulator/core/wave.h"
#include "runtime/abi/kernel.h"
#include "runtime/device/case.h"

namespace shrike::emulator {

void SetLaunchRegisters(Wave& wave, const abi::Kernel& kernel, const Case& launch, const Group& group);

}  // namespace shrike::emulator
