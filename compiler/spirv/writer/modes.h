// The entry point's execution model and modes.
#pragma once

#include "compiler/spirv/writer/module.h"
#include "compiler/spirv/writer/records.h"

namespace shrike::spirv::writer {

// Requires the stage's capability too.
spv::ExecutionModel DeclareModes(const ir::ShaderInfo& info, const Records& records, bool has_interlock, Module& module,
                                 Id entry);

}  // namespace shrike::spirv::writer
