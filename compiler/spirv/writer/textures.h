// Sampling, texel access and queries. Each texture op is one image instruction.
#pragma once

#include "compiler/spirv/writer/context.h"
#include "compiler/spirv/writer/images.h"

namespace shrike::spirv::writer {

Term WriteTexture(Context& context, Images& images, ir::InstrId id);

}  // namespace shrike::spirv::writer
