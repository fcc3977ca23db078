// The front end: SPIR-V 1.0 to 1.6 for Vulkan, into IR. docs/front-end.md says how each feature is mapped.
#pragma once

#include "compiler/ir/shader.h"
#include "runtime/base/error.h"
#include "runtime/device/case.h"

namespace shrike::spirv {

// The program's entry point and the functions that it calls, specialized. The words need not have been validated: any
// input gives valid IR, or an error that names the word and the cause.
Result<ir::Shader> Translate(const SpirvProgram& program);

}  // namespace shrike::spirv
