// Stage inputs and outputs, placed in the records of runtime/device/stage.h.
#pragma once

#include "compiler/spirv/context.h"

namespace shrike::spirv {

Variable DeclareStageVariable(Context& context, Id id, spv::StorageClass storage, const Type& type);

}  // namespace shrike::spirv
