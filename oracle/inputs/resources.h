// The descriptors and push constants of a generated case.
#pragma once

#include "oracle/inputs/builder.h"

namespace shrike::oracle {

// The launch's shape must be set, because it decides the sizes of runtime arrays and images.
void AddResources(CaseBuilder& builder);

}  // namespace shrike::oracle
