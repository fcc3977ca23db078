// The rules that engines rely on, for cases that come from outside.
#pragma once

#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike {

// Checks all that case.h promises. Whether the case suits a program is for the engine to find out.
Result<void> CheckCase(const Case& launch);

}  // namespace shrike
