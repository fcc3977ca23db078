// The passes that move device state into the shader. registry.cc runs each only where it has such state.
#pragma once

#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerClip(PassContext& context);
bool LowerTwoSidedColor(PassContext& context);
bool LowerBlend(PassContext& context);
bool LowerVertexFormats(PassContext& context);
bool RemapIoSlots(PassContext& context);
bool LowerSamplerState(PassContext& context);
bool LowerTxfMs(PassContext& context);
bool LowerAtomicCounters(PassContext& context);
bool ApplyDynamicOffsets(PassContext& context);
bool ApplyPipelineLayout(PassContext& context);
bool LowerPushConstants(PassContext& context);

}  // namespace shrike::passes
