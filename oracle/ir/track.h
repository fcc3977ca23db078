// The tracked IR interpreter: the first run of an input that is IR.
#pragma once

#include <set>

#include "compiler/ir/shader.h"
#include "oracle/envelope/first_run.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// The shader must be valid. One that is too large to interpret gives a fault, with nothing known.
//
// A write through one descriptor counts as a possible write to all of its binding, but for the memories in `spared`.
FirstRun TrackIr(const ir::Shader& shader, const Case& launch, const RunOptions& options = {},
                 const std::set<MemoryId>& spared = {});

// The memories that the launch binds, but in no binding that the shader may write.
std::set<MemoryId> UnwrittenMemories(const ir::Shader& shader, const Case& launch);

}  // namespace shrike::oracle
