// The edits that the lowerings of texture instructions share.
#include "compiler/passes/textures/textures.h"

#include "compiler/ir/query.h"
#include "compiler/passes/common/scalar.h"

namespace shrike::passes {

bool HasUnbiasedImplicitLod(const ir::Shader& shader, ir::InstrId instr) {
  if (shader[instr].op != ir::Op::kTexSample || !HasImplicitLod(shader, instr)) return false;
  const ir::Value bias = shader.operand(instr, ir::kTexBias);
  return !bias || ResolveConstant(shader, bias) == 0;
}

void MakeGradientsExplicit(ir::Shader& shader, ir::InstrId sample) {
  ir::Builder b = ir::Builder::Replacing(shader, sample);
  const uint32_t axes = ir::SpatialComponents(shader[sample].attrs.dim);
  const ir::Value spatial = b.Materialize(ir::Channels(shader.operand(sample, ir::kTexCoord), 0, axes));
  shader.SetSrc(sample, ir::kTexDdx, b.Emit(ir::Op::kDdxFine, {32, axes}, {spatial}));
  shader.SetSrc(sample, ir::kTexDdy, b.Emit(ir::Op::kDdyFine, {32, axes}, {spatial}));
  shader.SetSrc(sample, ir::kTexBias, {});
}

ir::Operand BuildBaseExtent(ir::Builder& b, ir::InstrId instr) {
  const ir::Attributes attrs = {.dim = b.shader[instr].attrs.dim, .arrayed = b.shader[instr].attrs.arrayed};
  const uint32_t axes = attrs.dim == ImageDim::kCube ? 2 : ir::SpatialComponents(attrs.dim);
  ir::TexOperands query;
  query[ir::kTexImage] = b.shader.operand(instr, ir::kTexImage);
  query[ir::kTexLod] = b.Int(0);
  return ir::Channels(b.Emit(ir::Op::kTexSize, {32, axes + (attrs.arrayed ? 1 : 0)}, query, attrs), 0, axes);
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
