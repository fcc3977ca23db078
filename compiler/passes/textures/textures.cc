#include "compiler/passes/textures/textures.h"

#include "compiler/ir/builder.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/pass.h"

namespace shrike::passes {

std::vector<Pass> TexturePasses() {
  using analysis::kDominance;
  return {
      {.name = "lower_samplers",
       .summary = "Turns loads of image and sampler variables into descriptor handles.",
       .run = LowerSamplers,
       .needs = {Property::kNoCalls, Property::kNoCopies},
       .establishes = {Property::kNoImageDerefs},
       .preserves = kDominance},
      {.name = "lower_tex",
       .summary = "Takes projectors, and by option other sources, out of texture instructions.",
       .run = LowerTex,
       .options = {{"offsets", 0, 1, "Whether the offset of a fetch or a gather goes into its coordinate."},
                   {"implicit_lod", 0, 1, "Whether a sample without a bias gets explicit gradients."},
                   {"gradients", 0, 1, "Whether gradients of zero become an explicit LOD."}},
       .establishes = {Property::kNoProjectors},
       .preserves = kDominance},
      {.name = "normalize_cubemap_coords",
       .summary = "Scales a cube's direction by a power of two, so that its major axis lies from 1/2 to 1.",
       .run = NormalizeCubemapCoords,
       .preserves = kDominance},
  };
}

bool HasUnbiasedImplicitLod(const ir::Shader& shader, ir::InstrId instr) {
  if (shader[instr].op != ir::Op::kTexSample) return false;
  const ir::Value bias = shader.operand(instr, ir::kTexBias);
  return !shader.operand(instr, ir::kTexLod) && !shader.operand(instr, ir::kTexDdx) &&
         (!bias || ResolveConstant(shader, bias) == 0);
}

void MakeGradientsExplicit(ir::Shader& shader, ir::InstrId sample) {
  ir::Builder b = ir::Builder::Replacing(shader, sample);
  const uint32_t axes = ir::SpatialComponents(shader[sample].attrs.dim);
  const ir::Value spatial = b.Materialize(ir::Channels(shader.operand(sample, ir::kTexCoord), 0, axes));
  shader.SetSrc(sample, ir::kTexDdx, b.Emit(ir::Op::kDdxFine, {32, axes}, {spatial}));
  shader.SetSrc(sample, ir::kTexDdy, b.Emit(ir::Op::kDdyFine, {32, axes}, {spatial}));
  shader.SetSrc(sample, ir::kTexBias, {});
}

void SetSpatialCoordinate(ir::Shader& shader, ir::InstrId instr, ir::Value spatial) {
  const ir::Value old = shader.operand(instr, ir::kTexCoord);
  if (shader.shape(old) != shader.shape(spatial)) {
    std::vector<ir::Operand> components(shader.shape(old).components);
    for (uint32_t i = 0; i < components.size(); ++i) {
      components[i] = ir::Channel(i < shader.shape(spatial).components ? spatial : old, i);
    }
    spatial = ir::Builder::Replacing(shader, instr).Vec(components);
  }
  shader.SetSrc(instr, ir::kTexCoord, spatial);
}

}  // namespace shrike::passes
