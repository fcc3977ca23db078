// The tracked IR interpreter: the first run of an input that is IR.
#pragma once

#include "compiler/ir/shader.h"
#include "oracle/envelope/first_run.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// The shader must be valid. One that is too large to interpret gives a fault, with nothing known.
FirstRun TrackIr(const ir::Shader& shader, const Case& launch, const RunOptions& options = {});

}  // namespace shrike::oracle
