// What a SPIR-V program needs from a case.
#pragma once

#include "oracle/inputs/interface.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

class SpirvModule;

Result<Interface> Reflect(const SpirvProgram& program);
Result<Interface> Reflect(const SpirvModule& module);

}  // namespace shrike::oracle
