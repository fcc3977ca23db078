// The passes that move device state into the shader. Without its state, each changes nothing.
#pragma once

#include <vector>

#include "compiler/passes/context.h"

namespace shrike::passes {

struct Pass;
std::vector<Pass> StatePasses();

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
