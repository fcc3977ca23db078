// Takes sources out of texture instructions, wherever that keeps the texels and their weights with any sampler.
// docs/passes.md says why the rest stay.
#include <algorithm>

#include "compiler/ir/walk.h"
#include "compiler/passes/common/scalar.h"
#include "compiler/passes/textures/textures.h"
#include "runtime/device/device_state.h"

namespace shrike::passes {
namespace {

using ir::InstrId;
using ir::Op;
using ir::Value;

void LowerProjector(ir::Shader& shader, InstrId instr) {
  ir::Builder b = ir::Builder::Replacing(shader, instr);
  const Value projector = shader.operand(instr, ir::kTexProjector);
  for (const ir::TexSrc position : {ir::kTexCoord, ir::kTexCompare}) {
    if (const Value value = shader.operand(instr, position)) shader.SetSrc(instr, position, b.Fdiv(value, projector));
  }
  shader.SetSrc(instr, ir::kTexProjector, {});
}

// Takes whole periods of two images off a far coordinate, exactly. It stays further outside than any offset reaches, so
// no address mode can tell.
Value BringCoordinateNear(ir::Builder& b, ir::Operand coordinate) {
  const Value far = b.Float(64);
  const Value distance = b.Fabs(coordinate);
  const Value periods = b.Ffloor(b.Fmul(distance, b.Float(0.5)));
  const Value near = b.Fmin(distance, b.Fadd(b.Ffma(periods, b.Float(-2), distance), far));
  const Value negative = b.Flt(coordinate, b.Float(0));
  return b.Bcsel(negative, b.Fneg(near), near);
}

// The coordinate of the corner that the four texels share. Adding offset / size would round, and so at times pick
// others; from the corner it is half a texel to any others.
Value CornerOfGather(ir::Builder& b, InstrId gather, ir::Operand coordinate, Value offset) {
  b.exact = true;
  const Value size = b.Convert(Op::kU2f, BuildBaseExtent(b, gather), 32);
  const Value near = BringCoordinateNear(b, coordinate);
  const Value half = b.Float(0.5);
  // The sum may round up to a whole number, but the sign of the remainder is exact.
  const Value guess = b.Ffloor(b.Ffma(near, size, half));
  const Value remainder = b.Ffma(near, size, b.Fsub(half, guess));
  const Value corner = b.Fsub(guess, b.Convert(Op::kB2f, b.Flt(remainder, b.Float(0)), 32));
  return b.Fdiv(b.Fadd(corner, b.Convert(Op::kI2f, offset, 32)), size);
}

void LowerTexelOffset(ir::Shader& shader, InstrId instr) {
  ir::Builder b = ir::Builder::Replacing(shader, instr);
  const Value offset = shader.operand(instr, ir::kTexOffset);
  const ir::Operand spatial = ir::Channels(shader.operand(instr, ir::kTexCoord), 0, shader.shape(offset).components);
  SetSpatialCoordinate(
      shader, instr,
      shader[instr].op == Op::kTexGather ? CornerOfGather(b, instr, spatial, offset) : b.Iadd(spatial, offset));
  shader.SetSrc(instr, ir::kTexOffset, {});
}

// Whether a source is there, and has no bit of `mask` in any component.
bool IsZeroTexSource(const ir::Shader& shader, InstrId instr, ir::TexSrc position, uint32_t mask) {
  const Value value = shader.operand(instr, position);
  for (uint32_t i = 0; value && i < shader.shape(value).components; ++i) {
    if ((ResolveConstant(shader, value, i).value_or(mask) & mask) != 0) return false;
  }
  return static_cast<bool>(value);
}

bool HasZeroGradients(const ir::Shader& shader, InstrId instr) {
  return IsZeroTexSource(shader, instr, ir::kTexDdx, INT32_MAX) &&
         IsZeroTexSource(shader, instr, ir::kTexDdy, INT32_MAX) && !shader.operand(instr, ir::kTexMinLod);
}

void LowerZeroGradients(ir::Shader& shader, InstrId sample) {
  // Not 0, which a sampler's bias could raise.
  constexpr double kBelowAnyBias = -256;
  shader.SetSrc(sample, ir::kTexLod, ir::Builder::Replacing(shader, sample).Float(kBelowAnyBias));
  shader.SetSrc(sample, ir::kTexDdx, {});
  shader.SetSrc(sample, ir::kTexDdy, {});
}

}  // namespace

bool IsProjective(const ir::Shader& shader, InstrId instr) {
  return shader[instr].kind() == ir::OpKind::kTexture && shader.operand(instr, ir::kTexProjector);
}

bool LowerTex(PassContext& context) {
  ir::Shader& shader = context.shader;
  const bool offsets = context.options[0] != 0;
  const bool implicit_lod = context.options[1] != 0;
  const bool gradients = context.options[2] != 0;
  // Their coordinates count texels, and a handle does not tell which image it means.
  const bool has_rectangles =
      context.state != nullptr && std::ranges::any_of(context.state->textures, &TextureState::rectangle);
  bool changed = false;
  for (const InstrId instr : AllInstrs(shader)) {
    if (shader[instr].kind() != ir::OpKind::kTexture) continue;
    const auto lower_if = [&](bool wanted, void (*lower)(ir::Shader&, InstrId)) {
      if (wanted) lower(shader, instr);
      changed |= wanted;
    };
    const Op op = shader[instr].op;
    lower_if(IsProjective(shader, instr), LowerProjector);
    // Only a NaN or an infinity in a gather's coordinate gives other texels.
    lower_if(offsets && shader.operand(instr, ir::kTexOffset) &&
                 (op == Op::kImageLoad || (op == Op::kTexGather && !has_rectangles)) &&
                 context.MayRewrite("offset into coordinate", /*inexact=*/op == Op::kTexGather),
             LowerTexelOffset);
    lower_if(implicit_lod && HasUnbiasedImplicitLod(shader, instr) && context.MayRewrite("implicit LOD to gradients"),
             MakeGradientsExplicit);
    lower_if(gradients && HasZeroGradients(shader, instr) && context.MayRewrite("zero gradients to LOD"),
             LowerZeroGradients);
  }
  return changed;
}

}  // namespace shrike::passes
