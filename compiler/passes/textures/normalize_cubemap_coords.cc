// Scales the direction of a cube, and its gradients with it, so that the major axis lies from 1/2 to 1. A power of two
// keeps the ratios of the axes, and so the face, the texels and the weights; dividing by the major axis would round.
//
// Each lane has a scale of its own, so an implicit LOD becomes gradients first. Biased samples and LOD queries, which
// cannot take gradients, stay.
#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/textures/textures.h"

namespace shrike::passes {
namespace {

using ir::Op;
using ir::Value;

Value LongestAxis(ir::Builder& b, Value vector) {
  const Value lengths = b.Fabs(ir::Channels(vector, 0, 3));
  return b.Fmax(b.Fmax(ir::Channel(lengths, 0), ir::Channel(lengths, 1)), ir::Channel(lengths, 2));
}

bool IsScaledDirection(const ir::Shader& shader, Value value) {
  for (const Op op : {Op::kLdexp, Op::kIneg}) {
    value = Resolve(shader, value).value;
    if (shader[value].op != op) return false;
    value = shader.operand(value, shader[value].num_srcs - 1);
  }
  return shader[value].op == Op::kFrexpExp;
}

void ScaleDirection(ir::Shader& shader, ir::InstrId instr) {
  ir::Builder b = ir::Builder::Replacing(shader, instr);
  b.exact = true;
  const Value direction = shader.operand(instr, ir::kTexCoord);
  const Value ddx = shader.operand(instr, ir::kTexDdx);
  const Value ddy = shader.operand(instr, ir::kTexDdy);
  Value major = LongestAxis(b, direction);
  if (ddx) {
    // A direction stays short rather than make a gradient overflow.
    const Value across = LongestAxis(b, ddx);
    const Value steepest = b.Fmax(across, LongestAxis(b, ddy));
    const Value least = b.Fmul(steepest, b.Float(0x1p-120));
    major = b.Fmax(major, b.Fmin(least, b.Float(0.5)));
  }
  const Value exponent = b.Ineg(b.FrexpExp(major));
  SetSpatialCoordinate(shader, instr, b.Ldexp(ir::Channels(direction, 0, 3), exponent));
  if (!ddx) return;
  shader.SetSrc(instr, ir::kTexDdx, b.Ldexp(ddx, exponent));
  shader.SetSrc(instr, ir::kTexDdy, b.Ldexp(ddy, exponent));
}

}  // namespace

bool NormalizeCubemapCoords(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::InstrId id : AllInstrs(shader)) {
    const Op op = shader[id].op;
    if ((op != Op::kTexSample && op != Op::kTexGather) || shader[id].attrs.dim != ImageDim::kCube) continue;
    const bool implicit = HasUnbiasedImplicitLod(shader, id);
    if (!implicit &&
        (shader.operand(id, ir::kTexBias) || IsScaledDirection(shader, shader.operand(id, ir::kTexCoord)))) {
      continue;
    }
    // Inexact where an axis is not finite.
    if (!context.MayRewrite("scale a cube's direction", /*inexact=*/true)) break;
    if (implicit) MakeGradientsExplicit(shader, id);
    ScaleDirection(shader, id);
    changed = true;
  }
  return changed;
}

}  // namespace shrike::passes
