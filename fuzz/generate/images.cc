// Sampling, fetches, queries and storage images. Coordinates fit the smallest images that oracle/inputs makes.
#include "fuzz/generate/site.h"

namespace shrike::fuzz {
namespace {

using ir::Op;
using ir::Shape;
using ir::Value;
using enum ir::TexSrc;

// Each image makes a case larger.
constexpr uint32_t kMaxBindingsBeforeImage = 4;
constexpr Format kR32Uint{98};

bool HasRoomForImage(const Site& site) {
  return site.ports != nullptr && site.ports->bindings <= kMaxBindingsBeforeImage;
}

Value DeclareImage(Site& site, ir::Variable variable) {
  ir::Builder& b = site.b;
  variable.mode = ir::Mode::kImage;
  variable.type = site.shader.types.Holding(kWordShape);
  const ir::VarId var = AddResource(site, variable);
  const Value element = variable.count > 1 ? site.pool.Index(variable.count) : b.Int(0);
  return site.random.OneIn(4) ? HandleOf(site, var, element) : b.LoadDeref(b.DerefVar(var, element));
}

ir::Variable AnySampledImage(Site& site, ImageDim dim) {
  Random& random = site.random;
  return {.count = random.OneIn(6) ? 2U : 1U,
          .usage = ir::ImageUsage::kSampled,
          .dim = dim,
          .arrayed = dim != ImageDim::k3D && dim != ImageDim::kBuffer && random.OneIn(4),
          .texel = random.Pick({TexelKind::kFloat, TexelKind::kFloat, TexelKind::kInt, TexelKind::kUint})};
}

Value EmitTexture(Site& site, Op op, uint32_t components, const ir::TexOperands& operands, const ir::Variable& image,
                  ir::Attributes attrs = {}) {
  attrs.dim = image.dim;
  attrs.arrayed = image.arrayed;
  if (Info(op).has(ir::Attribute::kTexel)) attrs.texel = image.texel;
  return site.b.Emit(op, components == 0 ? ir::kNoResult : Shape(32, components), operands, attrs);
}

// Off the edges of texels and of a cube's faces, where the result would be only bounded.
Value AnyCoordinate(Site& site, uint32_t components) {
  ir::Builder& b = site.b;
  const Value nudge = b.Const({32, components}, {0x3c000000, 0x3cc00000, 0x3d200000, 0x3d600000});
  return b.Ffma(site.pool.Computed(Sort::kDyadic, {32, components}), b.Float(0.25), nudge);
}

Value AnyOffset(Site& site, uint32_t components, int32_t low, int32_t high) {
  ir::Constant offset;
  for (uint64_t& component : offset) component = site.random.Between(low, high);
  return site.b.Const({32, components}, offset);
}

void ChooseLod(Site& site, ir::TexOperands& operands, uint32_t axes, bool implicit) {
  ir::Builder& b = site.b;
  Random& random = site.random;
  const auto level = [&] {
    return b.Ffma(b.Convert(Op::kU2f, site.pool.Index(4), 32), b.Float(0.75), b.Float(-0.375));
  };
  if (implicit) {
    if (random.OneIn(3)) operands[kTexBias] = level();
  } else if (random.OneIn(3)) {
    for (const ir::TexSrc src : {kTexDdx, kTexDdy}) operands[src] = b.Fmul(AnyCoordinate(site, axes), b.Float(0.25));
  } else {
    operands[kTexLod] = random.OneIn(3) ? b.Float(0) : level();
    return;
  }
  if (random.OneIn(6)) operands[kTexMinLod] = level();
}

}  // namespace

bool SampleImage(Site& site) {
  if (!HasRoomForImage(site)) return false;
  Random& random = site.random;
  ir::Variable image =
      AnySampledImage(site, random.Pick({ImageDim::k1D, ImageDim::k2D, ImageDim::k2D, ImageDim::k3D, ImageDim::kCube}));
  const bool cube = image.dim == ImageDim::kCube;
  const bool floats = image.texel == TexelKind::kFloat;
  const bool implicit = site.stage() == Stage::kFragment && site.converged() && !random.OneIn(3);
  const uint32_t axes = ir::SpatialComponents(image.dim);
  image.depth = floats && image.dim != ImageDim::k3D && random.OneIn(3);
  // A sampler of its own may filter, which integers forbid.
  image.sampler = !floats || !random.OneIn(4);
  ir::TexOperands operands;
  operands[kTexImage] = DeclareImage(site, image);
  operands[kTexSampler] = image.sampler ? operands[kTexImage] : DeclareImage(site, {.sampler = true});
  if (implicit && random.OneIn(6)) {
    operands[kTexCoord] = AnyCoordinate(site, axes);
    site.pool.Add(EmitTexture(site, Op::kTexLod, 2, operands, image));
    return true;
  }
  operands[kTexCoord] = AnyCoordinate(site, axes + image.arrayed);
  if (image.depth) operands[kTexCompare] = AnyCoordinate(site, 1);
  if (!cube && random.OneIn(3)) operands[kTexOffset] = AnyOffset(site, axes, -8, 7);
  if ((cube || image.dim == ImageDim::k2D) && random.OneIn(4)) {
    site.pool.Add(EmitTexture(site, Op::kTexGather, 4, operands, image, {.index = image.depth ? 0 : random.Below(4)}));
    return true;
  }
  if (!cube && !image.arrayed && random.OneIn(3)) operands[kTexProjector] = site.b.Float(random.Pick({2.0, -0.5, 4.0}));
  ChooseLod(site, operands, axes, implicit);
  site.pool.Add(EmitTexture(site, Op::kTexSample, image.depth ? 1 : 4, operands, image));
  return true;
}

bool FetchTexel(Site& site) {
  if (!HasRoomForImage(site)) return false;
  Random& random = site.random;
  ir::Builder& b = site.b;
  ir::Variable image = AnySampledImage(
      site, random.Pick({ImageDim::k1D, ImageDim::k2D, ImageDim::k2D, ImageDim::k3D, ImageDim::kBuffer}));
  image.multisampled = image.dim == ImageDim::k2D && !image.arrayed && image.count == 1 && random.OneIn(2);
  const bool has_levels = !image.multisampled && image.dim != ImageDim::kBuffer;
  const uint32_t axes = ir::SpatialComponents(image.dim);
  ir::TexOperands operands;
  operands[kTexImage] = DeclareImage(site, image);
  if (image.dim != ImageDim::kBuffer && random.OneIn(4))
    site.pool.Add(EmitTexture(site, has_levels ? Op::kTexLevels : Op::kTexSamples, 1, operands, image));
  if (has_levels) operands[kTexLod] = site.pool.Index(2);
  if (random.OneIn(3)) site.pool.Add(EmitTexture(site, Op::kTexSize, axes + image.arrayed, operands, image));
  operands[kTexCoord] = b.Iand(site.pool.Integer({32, axes + image.arrayed}), b.Int(has_levels ? 1 : 7));
  if (has_levels && image.dim != ImageDim::k3D && random.OneIn(3)) operands[kTexOffset] = AnyOffset(site, axes, 0, 2);
  if (image.multisampled) operands[kTexSample] = site.pool.Index(8);
  site.pool.Add(EmitTexture(site, Op::kImageLoad, 4, operands, image, {.access = ir::Access::kReadOnly}));
  return true;
}

// Each invocation has a texel of its own.
bool StorageImage(Site& site) {
  if (!HasRoomForImage(site) || site.stage() != Stage::kCompute) return false;
  Random& random = site.random;
  ir::Builder& b = site.b;
  const ir::Variable image = {.usage = ir::ImageUsage::kStorage,
                              .dim = random.Pick({ImageDim::k2D, ImageDim::kBuffer}),
                              .texel = TexelKind::kUint,
                              .format = random.OneIn(2) ? kR32Uint : Format::kUndefined};
  const auto axis = [&](uint32_t index) { return b.LoadSystemValue(ir::SystemValue::kGlobalInvocationId, index); };
  ir::TexOperands place;
  place[kTexImage] = DeclareImage(site, image);
  place[kTexCoord] = image.dim == ImageDim::kBuffer ? site.ports->invocation : b.Vec2(axis(0), axis(1));
  for (int count = random.Between(2, 4); count > 0; --count) {
    ir::TexOperands operands = place;
    if (random.OneIn(2)) {
      site.pool.Add(EmitTexture(site, Op::kImageLoad, 4, operands, image));
    } else if (image.format == kR32Uint && random.OneIn(2)) {
      const auto op = static_cast<ir::AtomicOp>(random.Below(Info(ir::Attribute::kAtomic).max + 1));
      operands[kTexData] = site.pool.Integer();
      if (op == ir::AtomicOp::kCompareExchange) operands[kTexComparand] = site.pool.Index(4);
      site.pool.Add(EmitTexture(site, Op::kImageAtomic, 1, operands, image, {.atomic = op}), {});
    } else {
      operands[kTexData] = site.pool.Integer({32, 4});
      EmitTexture(site, Op::kImageStore, 0, operands, image);
    }
  }
  return true;
}

}  // namespace shrike::fuzz
