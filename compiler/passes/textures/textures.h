// Lowerings of texture instructions. registry.cc says what each does.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/passes/context.h"

namespace shrike::passes {

bool LowerSamplers(PassContext& context);
bool LowerTex(PassContext& context);
bool NormalizeCubemapCoords(PassContext& context);

bool IsProjective(const ir::Shader& shader, ir::InstrId instr);

// Whether it is a sample that takes its LOD from the quad, and adds no bias to that.
bool HasUnbiasedImplicitLod(const ir::Shader& shader, ir::InstrId instr);
// Gives such a sample, which has no projector, the gradients that it would have taken.
void MakeGradientsExplicit(ir::Shader& shader, ir::InstrId sample);
// The extent of level 0 of the image that a texture instruction reads, without the layers.
ir::Operand BuildBaseExtent(ir::Builder& b, ir::InstrId instr);
// Replaces the coordinate of a texture instruction, but for its layer.
void SetSpatialCoordinate(ir::Shader& shader, ir::InstrId instr, ir::Value spatial);

}  // namespace shrike::passes
