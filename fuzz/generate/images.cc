// Sampling, fetches, queries and storage images. Coordinates fit the smallest images that oracle/inputs makes.
#include "fuzz/generate/images.h"

#include <algorithm>
#include <utility>

#include "compiler/spirv/image_formats.h"
#include "runtime/image/format.h"

namespace shrike::fuzz {
namespace {

using ir::Op;
using ir::Shape;
using ir::Value;
using enum ir::TexSrc;

// Each image makes a case larger.
constexpr uint32_t kMaxBindingsBeforeImage = 4;
constexpr uint32_t kMaxImageWorkgroupWidth = 16;
constexpr Format kR32Uint{98};
constexpr Format kR32Sint{99};
constexpr Format kR64Uint{110};
constexpr Format kR64Sint{111};

bool HasRoomForImage(const Site& site) {
  return site.ports != nullptr && site.ports->bindings <= kMaxBindingsBeforeImage;
}

// One that a SPIR-V image type can name.
Format AnyFormatFor(TexelKind texel, Random& random) {
  while (true) {
    const image::FormatInfo* format = image::FindFormat(Format(random.Pick(spirv::kImageFormats)));
    if (format != nullptr && format->kind == texel && format->value_bits == 32) return format->format;
  }
}

Value DeclareImage(Site& site, ir::Variable variable) {
  ir::Builder& b = site.b;
  variable.mode = ir::Mode::kImage;
  variable.type = site.shader.types.Holding(kWordShape);
  const ir::VarId var = AddResource(site, variable);
  // A second declaration of the binding, as where one module was linked from two.
  const bool has_twin = variable.usage != ir::ImageUsage::kStorage && site.random.OneIn(12);
  const ir::VarId twin = has_twin ? site.shader.variables.Add(ir::Variable(site.shader[var])) : var;
  const Value element = variable.count > 1 ? site.pool.Index(variable.count) : b.Int(0);
  const auto handle = [&](Value index) {
    return site.random.OneIn(4) ? HandleOf(site, var, index)
                                : b.LoadDeref(b.DerefVar(site.random.Pick({var, twin}), index));
  };
  if (variable.count == 1 || !site.random.OneIn(4)) return handle(element);
  const Value other = handle(b.Int(1));
  return b.Bcsel(site.pool.Condition(), handle(element), other);
}

ir::Variable AnySampledImage(Site& site, ImageDim dim) {
  Random& random = site.random;
  return {.count = random.OneIn(6) ? 2U : 1U,
          .usage = ir::ImageUsage::kSampled,
          .dim = dim,
          .arrayed = dim != ImageDim::k3D && dim != ImageDim::kBuffer && random.OneIn(3),
          .texel = random.Pick({TexelKind::kFloat, TexelKind::kFloat, TexelKind::kInt, TexelKind::kUint})};
}

Value EmitTexture(Site& site, Op op, uint32_t components, const ir::TexOperands& operands, const ir::Variable& image,
                  ir::Attributes attrs = {}) {
  attrs.dim = image.dim;
  attrs.arrayed = image.arrayed;
  if (Info(op).has(ir::Attribute::kTexel)) attrs.texel = image.texel;
  const bool may_be_sparse = Info(op).has(ir::Attribute::kResidency) && image.usage == ir::ImageUsage::kSampled &&
                             image.dim != ImageDim::kBuffer && image.dim != ImageDim::k1D &&
                             !operands[kTexProjector].value;
  if (may_be_sparse && site.swarm.extensions && site.random.OneIn(2)) {
    ir::Attributes asked = attrs;
    asked.residency = true;
    site.pool.Add(site.b.Emit(op, Shape(32, components), operands, asked), {});
  }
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
    if (random.OneIn(3)) operands[kTexBias] = random.OneIn(6) ? b.Float(0) : level();
  } else if (random.OneIn(3)) {
    const bool has_zeros = random.OneIn(4);
    for (const ir::TexSrc src : {kTexDdx, kTexDdy}) {
      ir::Constant nearly_zero = {};
      nearly_zero[random.Below(axes)] = random.Pick<uint32_t>({0, 0, 0x80000000, 0x3e800000});
      operands[src] = has_zeros && !random.OneIn(4) ? b.Const({32, axes}, nearly_zero)
                                                    : b.Fmul(AnyCoordinate(site, axes), b.Float(0.25));
    }
  } else {
    operands[kTexLod] = random.OneIn(3) ? b.Float(0) : level();
    return;
  }
  if (random.OneIn(6)) operands[kTexMinLod] = level();
}

// Its extent, levels or samples. `operands` holds the image.
void QueryImage(Site& site, ir::TexOperands operands, const ir::Variable& image) {
  const bool has_levels =
      !image.multisampled && image.dim != ImageDim::kBuffer && image.usage != ir::ImageUsage::kStorage;
  if (has_levels ? site.random.OneIn(3) : image.multisampled && !site.random.OneIn(3)) {
    site.pool.Add(EmitTexture(site, has_levels ? Op::kTexLevels : Op::kTexSamples, 1, operands, image));
    return;
  }
  if (has_levels) operands[kTexLod] = site.random.OneIn(3) ? site.b.Int(0) : site.pool.Index(2);
  const uint32_t axes = image.dim == ImageDim::kCube ? 2 : ir::SpatialComponents(image.dim);
  site.pool.Add(EmitTexture(site, Op::kTexSize, axes + image.arrayed, operands, image));
}

// `operands` holds the image, the sampler and a coordinate.
void SampleOnce(Site& site, ir::TexOperands operands, const ir::Variable& image) {
  Random& random = site.random;
  const bool cube = image.dim == ImageDim::kCube;
  const bool implicit = site.stage() == Stage::kFragment && site.converged() && !random.OneIn(3);
  const uint32_t axes = ir::SpatialComponents(image.dim);
  if (implicit && random.OneIn(6)) {
    operands[kTexCoord] = ir::Channels(operands[kTexCoord], 0, axes);
    site.pool.Add(EmitTexture(site, Op::kTexLod, 2, operands, image));
    return;
  }
  if (image.depth) operands[kTexCompare] = AnyCoordinate(site, 1);
  if (!cube && random.OneIn(2)) operands[kTexOffset] = AnyOffset(site, axes, -8, 7);
  if ((cube || image.dim == ImageDim::k2D) && random.OneIn(3)) {
    if (!cube && random.OneIn(4))
      operands[kTexOffset] = site.b.Ishr(site.pool.Computed(Sort::kBits, {32, 2}), site.b.Int(28));
    site.pool.Add(EmitTexture(site, Op::kTexGather, 4, operands, image, {.index = image.depth ? 0 : random.Below(4)}));
    return;
  }
  if (!cube && !image.arrayed && random.OneIn(3)) operands[kTexProjector] = site.b.Float(random.Pick({2.0, -0.5, 4.0}));
  ChooseLod(site, operands, axes, implicit);
  site.pool.Add(EmitTexture(site, Op::kTexSample, image.depth ? 1 : 4, operands, image));
}

}  // namespace

// Several instructions on one image, which may differ in one operand alone.
bool SampleImage(Site& site) {
  if (!HasRoomForImage(site)) return false;
  Random& random = site.random;
  ir::Variable image =
      AnySampledImage(site, random.Pick({ImageDim::k1D, ImageDim::k2D, ImageDim::k2D, ImageDim::k3D, ImageDim::kCube}));
  const bool floats = image.texel == TexelKind::kFloat;
  image.depth = floats && image.dim != ImageDim::k3D && random.OneIn(2);
  // A sampler of its own may filter, which integers forbid.
  image.sampler = !floats || !random.OneIn(4);
  ir::TexOperands operands;
  operands[kTexImage] = DeclareImage(site, image);
  if (random.OneIn(4)) QueryImage(site, operands, image);
  operands[kTexSampler] =
      image.sampler ? operands[kTexImage] : DeclareImage(site, {.count = random.OneIn(4) ? 2U : 1U, .sampler = true});
  for (int count = random.Between(1, 3); count > 0; --count) {
    if (!operands[kTexCoord].value || random.OneIn(2))
      operands[kTexCoord] = AnyCoordinate(site, ir::SpatialComponents(image.dim) + image.arrayed);
    SampleOnce(site, operands, image);
  }
  return true;
}

bool FetchTexel(Site& site) {
  if (!HasRoomForImage(site)) return false;
  Random& random = site.random;
  ir::Builder& b = site.b;
  ir::Variable image = AnySampledImage(
      site, random.Pick({ImageDim::k1D, ImageDim::k2D, ImageDim::k2D, ImageDim::k3D, ImageDim::kBuffer}));
  image.multisampled = image.dim == ImageDim::k2D && image.count == 1 && random.Below(8) < (image.arrayed ? 1 : 5);
  const bool has_levels = !image.multisampled && image.dim != ImageDim::kBuffer;
  const bool may_offset = image.multisampled && random.OneIn(3);
  const uint32_t axes = ir::SpatialComponents(image.dim);
  ir::TexOperands operands;
  operands[kTexImage] = DeclareImage(site, image);
  if (random.OneIn(2)) QueryImage(site, operands, image);
  for (int count = random.Between(1, 2); count > 0; --count) {
    if (!operands[kTexCoord].value || random.OneIn(2)) {
      const int mask = has_levels || may_offset ? 1 : image.arrayed ? 3 : 7;
      operands[kTexCoord] = b.Iand(site.pool.Integer({32, axes + image.arrayed}), b.Int(mask));
    }
    // A volume's second level has no room for an offset.
    const bool offsets = (has_levels || may_offset) && random.OneIn(2);
    const bool first_level = random.OneIn(4) || (offsets && image.dim == ImageDim::k3D);
    if (has_levels) operands[kTexLod] = first_level ? b.Int(0) : site.pool.Index(2);
    operands[kTexOffset] = offsets ? AnyOffset(site, axes, 0, 2) : Value{};
    if (image.multisampled) operands[kTexSample] = site.pool.Index(8);
    site.pool.Add(EmitTexture(site, Op::kImageLoad, 4, operands, image, {.access = ir::Access::kReadOnly}));
  }
  return true;
}

bool ReadAttachment(Site& site) {
  if (!HasRoomForImage(site) || site.stage() != Stage::kFragment || !site.random.OneIn(3)) return false;
  const ir::Variable image = {.usage = ir::ImageUsage::kAttachment,
                              .dim = ImageDim::k2D,
                              .multisampled = site.random.OneIn(4),
                              .texel = site.random.Pick({TexelKind::kFloat, TexelKind::kInt, TexelKind::kUint})};
  ir::TexOperands operands;
  operands[kTexImage] = DeclareImage(site, image);
  operands[kTexCoord] = OwnPixel(site);
  if (image.multisampled) operands[kTexSample] = site.pool.Index(2);
  site.pool.Add(EmitTexture(site, Op::kImageLoad, 4, operands, image, {.access = ir::Access::kReadOnly}));
  return true;
}

std::optional<StorageTexels> StorageTexels::Declare(Site& site, TexelKind texel) {
  if (!HasRoomForImage(site) || site.stage() != Stage::kCompute) return std::nullopt;
  Random& random = site.random;
  const auto [width, height, depth] = site.shader.info.workgroup_size;
  ir::Variable image = {.usage = ir::ImageUsage::kStorage, .texel = texel};
  image.dim =
      random.Pick({ImageDim::k1D, ImageDim::k2D, ImageDim::k2D, ImageDim::k3D, ImageDim::kCube, ImageDim::kBuffer});
  if (image.dim == ImageDim::k1D ? height > 1 : width > kMaxImageWorkgroupWidth) image.dim = ImageDim::kBuffer;
  image.arrayed = (image.dim == ImageDim::k1D || image.dim == ImageDim::k2D) && random.OneIn(4);
  // Images of several layers are large enough with one channel.
  const bool layered = image.arrayed || image.dim == ImageDim::k3D || image.dim == ImageDim::kCube;
  if (layered && texel == TexelKind::kFloat) image.texel = TexelKind::kUint;
  if (layered || (texel != TexelKind::kFloat && random.OneIn(2)))
    image.format = image.texel == TexelKind::kInt ? kR32Sint : kR32Uint;
  else if (texel != TexelKind::kFloat && random.OneIn(2))
    image.format = AnyFormatFor(texel, random);
  return StorageTexels(site, std::move(image));
}

StorageTexels::StorageTexels(Site& site, ir::Variable image)
    : site_(site), image_(std::move(image)), handle_(DeclareImage(site, image_)), layer_(site.random.Below(4)) {
  if (site.random.OneIn(6)) QueryImage(site, {handle_}, image_);
}

bool StorageTexels::has_one_channel() const { return image_.format == kR32Uint || image_.format == kR32Sint; }

Value StorageTexels::CoordinateOf(Value index) const {
  ir::Builder& b = site_.b;
  if (image_.dim == ImageDim::kBuffer) return b.Iadd(FirstOfWorkgroup(site_), index);
  const std::array<uint32_t, 3> size = site_.shader.info.workgroup_size;
  std::vector<ir::Operand> axes;
  for (uint32_t axis = 0; axis < (image_.dim == ImageDim::k1D ? 1 : 2); ++axis) {
    const Value corner = b.Imul(b.LoadSystemValue(ir::SystemValue::kWorkgroupId, axis), b.Int(size[axis]));
    axes.emplace_back(b.Iadd(corner, b.Alu(axis == 0 ? Op::kUmod : Op::kUdiv, {{index, b.Int(size[0])}})));
  }
  if (axes.size() < ir::SpatialComponents(image_.dim) + image_.arrayed) axes.emplace_back(b.Int(layer_));
  return b.Vec(axes);
}

Value StorageTexels::Access(Op op, Value index, ir::Operand data, ir::AtomicOp atomic) const {
  ir::TexOperands operands;
  operands[kTexImage] = handle_;
  operands[kTexCoord] = CoordinateOf(index);
  // A number that a channel cannot hold would be undefined.
  if (op == Op::kImageStore && image_.format != Format::kUndefined && !has_one_channel())
    data = site_.b.Iand(data, site_.b.Int(3));
  const bool repeats = op == Op::kImageStore && site_.b.shape(data).components == 1;
  operands[kTexData] = repeats ? ir::Operand(data.value, {}, 4) : data;
  if (atomic == ir::AtomicOp::kCompareExchange) operands[kTexComparand] = site_.pool.Index(4);
  const uint32_t components = op == Op::kImageLoad ? 4 : op == Op::kImageAtomic ? 1 : 0;
  return EmitTexture(site_, op, components, operands, image_, {.atomic = atomic});
}

// Each invocation has one texel of 64 bits.
bool WideTexel(Site& site) {
  if (!HasRoomForImage(site) || site.stage() != Stage::kCompute) return false;
  Random& random = site.random;
  ir::Builder& b = site.b;
  const bool is_signed = random.OneIn(2);
  const ir::Variable image = {.usage = ir::ImageUsage::kStorage,
                              .dim = ImageDim::kBuffer,
                              .texel = is_signed ? TexelKind::kInt : TexelKind::kUint,
                              .format = is_signed ? kR64Sint : kR64Uint};
  const ir::TexOperands place = [&] {
    ir::TexOperands operands;
    operands[kTexImage] = DeclareImage(site, image);
    operands[kTexCoord] = site.ports->invocation;
    return operands;
  }();
  for (int count = random.Between(2, 4); count > 0; --count) {
    const Op op = random.Pick({Op::kImageLoad, Op::kImageStore, Op::kImageAtomic});
    ir::TexOperands operands = place;
    ir::Attributes attrs = {.dim = image.dim};
    if (op != Op::kImageLoad) operands[kTexData] = site.pool.Integer({64, 1});
    if (op == Op::kImageAtomic) {
      attrs.atomic = AnyIntegerAtomic(random);
      if (attrs.atomic == ir::AtomicOp::kCompareExchange) operands[kTexComparand] = site.pool.Integer({64, 1});
    } else {
      attrs.texel = image.texel;
    }
    const Value result = b.Emit(op, op == Op::kImageStore ? ir::kNoResult : Shape(64, 1), operands, attrs);
    if (op != Op::kImageStore) site.pool.Add(result, {});
  }
  return true;
}

bool StorageImage(Site& site) {
  Random& random = site.random;
  const TexelKind texel = random.Pick({TexelKind::kUint, TexelKind::kUint, TexelKind::kInt, TexelKind::kFloat});
  const std::optional<StorageTexels> image = StorageTexels::Declare(site, texel);
  if (!image) return false;
  const Value own = site.b.LoadSystemValue(ir::SystemValue::kLocalInvocationIndex);
  const Sort sort = texel == TexelKind::kFloat && !image->has_one_channel() ? Sort::kDyadic : Sort::kBits;
  for (int count = random.Between(2, 4); count > 0; --count) {
    if (random.OneIn(2)) {
      site.pool.Add(image->Access(Op::kImageLoad, own));
    } else if (image->has_one_channel() && random.OneIn(2)) {
      const auto op = AnyIntegerAtomic(random);
      site.pool.Add(image->Access(Op::kImageAtomic, own, site.pool.Integer(), op), {});
    } else {
      image->Access(Op::kImageStore, own, site.pool.Get(sort, {32, 4}));
    }
  }
  return true;
}

}  // namespace shrike::fuzz
