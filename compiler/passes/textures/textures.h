// Lowerings of texture instructions. textures.cc has their rows.
#pragma once

#include <vector>

#include "compiler/passes/context.h"

namespace shrike::passes {

struct Pass;
std::vector<Pass> TexturePasses();

bool LowerSamplers(PassContext& context);
bool LowerTex(PassContext& context);
bool NormalizeCubemapCoords(PassContext& context);

bool IsProjective(const ir::Shader& shader, ir::InstrId instr);

// Whether it is a sample that takes its LOD from the quad, and adds no bias to that.
bool HasUnbiasedImplicitLod(const ir::Shader& shader, ir::InstrId instr);
// Gives such a sample, which has no projector, the gradients that it would have taken.
void MakeGradientsExplicit(ir::Shader& shader, ir::InstrId sample);
// Replaces the coordinate of a texture instruction, but for its layer.
void SetSpatialCoordinate(ir::Shader& shader, ir::InstrId instr, ir::Value spatial);

}  // namespace shrike::passes
