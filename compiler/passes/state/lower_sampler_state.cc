// A sampler that mirrors gives the same texels as one that clamps to the edge, for coordinates from 0 to 1. So clamping
// is a saturate. Offsets must be added before it, and the LOD must come from the coordinate as it was.
#include <array>

#include "compiler/ir/clone.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/state/bindings.h"
#include "compiler/passes/state/state.h"
#include "compiler/passes/textures/textures.h"
#include "runtime/base/error.h"

namespace shrike::passes {
namespace {

constexpr double kLargestLodBias = 16;

// Gives a sample the gradients that it would have taken, scaled by its bias.
void MakeBiasedGradients(ir::Builder& b, ir::InstrId tex, ir::Operand position) {
  ir::Shader& shader = b.shader;
  ir::Value scale;
  if (const ir::Value bias = shader.operand(tex, ir::kTexBias)) {
    const ir::Value floored = b.Fmax(bias, b.Float(-kLargestLodBias));
    scale = b.Fexp2(b.Fmin(floored, b.Float(kLargestLodBias)));
    shader.SetSrc(tex, ir::kTexBias, {});
  }
  for (const auto& [op, src] : {std::pair(ir::Op::kDdxFine, ir::kTexDdx), std::pair(ir::Op::kDdyFine, ir::kTexDdy)}) {
    const ir::Value gradient = b.Emit(op, b.shape(position), {position});
    shader.SetSrc(tex, src, scale ? b.Fmul(gradient, scale) : gradient);
  }
}

// A rectangle has one level and one filter, so its LOD does not matter.
void AdjustCoordinate(ir::Shader& shader, ir::InstrId tex, const TextureState& texture) {
  ir::Builder b = ir::Builder::Replacing(shader, tex);
  const uint32_t axes = ir::SpatialComponents(shader[tex].attrs.dim);
  const ir::Value coordinate = shader.operand(tex, ir::kTexCoord);
  const bool clamps = std::ranges::count(texture.clamp, true) != 0;
  const ir::Value offset = clamps ? shader.operand(tex, ir::kTexOffset) : ir::Value();
  ir::Operand position = ir::Channels(coordinate, 0, axes);
  if (HasImplicitLod(shader, tex) && !texture.rectangle) MakeBiasedGradients(b, tex, position);
  const ir::Value extent =
      texture.rectangle || offset ? b.Convert(ir::Op::kI2f, BuildBaseExtent(b, tex), 32) : ir::Value();
  if (texture.rectangle) position = b.Fdiv(position, extent);
  if (offset) {
    position = b.Fadd(position, b.Fdiv(b.Convert(ir::Op::kI2f, offset, 32), extent));
    shader.SetSrc(tex, ir::kTexOffset, {});
  }
  std::vector<ir::Operand> parts;
  for (uint32_t c = 0; c < shader.shape(coordinate).components; ++c) {
    parts.push_back(ir::Channel(c < axes ? position : coordinate, c));
    if (c < axes && texture.clamp[c]) parts.back() = b.Fsat(parts.back());
  }
  shader.SetSrc(tex, ir::kTexCoord, b.Vec(parts));
}

void SwizzleTexel(ir::Shader& shader, ir::InstrId tex, const TextureState& texture) {
  ir::Builder b = ir::Builder::Replacing(shader, tex);
  const bool gathers = shader[tex].op == ir::Op::kTexGather;
  const uint32_t gathered = shader[tex].attrs.index;
  ir::CloneMap map;
  const ir::Value texel = CopyInstr(shader, tex, b.cursor, map);
  std::array<ir::Operand, 4> parts;
  for (uint32_t c = 0; c < 4; ++c) {
    const uint32_t wanted = gathers ? gathered : c;
    const ComponentSwizzle swizzle = texture.swizzle[wanted];
    if (swizzle == ComponentSwizzle::kZero || swizzle == ComponentSwizzle::kOne) {
      parts[c] = swizzle == ComponentSwizzle::kZero             ? b.Int(0)
                 : shader[tex].attrs.texel == TexelKind::kFloat ? b.Float(1)
                                                                : b.Int(1);
      continue;
    }
    const uint32_t channel = swizzle == ComponentSwizzle::kIdentity
                                 ? wanted
                                 : std::to_underlying(swizzle) - std::to_underlying(ComponentSwizzle::kR);
    if (gathers) shader[texel].attrs.index = channel;
    parts[c] = ir::Channel(texel, gathers ? c : channel);
  }
  shader.Replace(tex, b.Vec(parts));
}

}  // namespace

bool LowerSamplerState(PassContext& context) {
  ir::Shader& shader = context.shader;
  MarkedHandles handles(shader, context.state->textures);
  bool progress = false;
  for (const ir::InstrId tex : AllInstrs(shader)) {
    const ir::Op op = shader[tex].op;
    const bool writes = op == ir::Op::kImageStore || op == ir::Op::kImageAtomic;
    if (op != ir::Op::kTexSample && op != ir::Op::kTexGather && op != ir::Op::kImageLoad && !writes) continue;
    const TextureState* image = handles.Find(shader.operand(tex, ir::kTexImage));
    const TextureState* sampler = handles.Find(shader.operand(tex, ir::kTexSampler));
    if (sampler != nullptr && sampler->changes_coordinates() && shader[tex].attrs.dim != ImageDim::kCube) {
      if (sampler != image) Unsupported("a rectangle's or clamping sampler with the image of another binding");
      AdjustCoordinate(shader, tex, *sampler);
      progress = true;
    }
    if (image != nullptr && image->swizzles()) {
      if (writes || shader.operand(tex, ir::kTexCompare))
        Unsupported("a write to a swizzled image, or a comparison with one");
      SwizzleTexel(shader, tex, *image);
      progress = true;
    }
  }
  return progress;
}

}  // namespace shrike::passes
