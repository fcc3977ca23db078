// Mutations of SPIR-V itself, which reach shapes that no compiler emits.
#pragma once

#include "fuzz/spirv/module.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

// Makes one random change that usually keeps a valid module valid. Its interface stays.
void MutateSpirv(EditableModule& module, Random& random);

// Makes one random change that keeps the module's framing, and little else.
void CorruptSpirv(EditableModule& module, Random& random);

}  // namespace shrike::fuzz
