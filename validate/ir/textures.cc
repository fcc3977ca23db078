// Which sources each texture op takes, and which of them go together.
#include <initializer_list>

#include "compiler/ir/walk.h"
#include "validate/ir/checks.h"

namespace shrike::validate {
namespace {

using ir::InstrId;
using ir::Op;
using enum ir::TexSrc;

constexpr uint32_t Mask(std::initializer_list<ir::TexSrc> srcs) {
  uint32_t mask = 0;
  for (const ir::TexSrc src : srcs) mask |= 1u << src;
  return mask;
}

struct Signature {
  uint32_t required = 0;
  uint32_t optional = 0;
};

Signature SignatureOf(const ir::Instr& instr) {
  constexpr uint32_t kSampling = Mask({kTexImage, kTexSampler, kTexCoord});
  constexpr uint32_t kTexel = Mask({kTexImage, kTexCoord});
  switch (instr.op) {
    case Op::kTexSample:
      return {kSampling,
              Mask({kTexProjector, kTexCompare, kTexBias, kTexLod, kTexMinLod, kTexDdx, kTexDdy, kTexOffset})};
    case Op::kTexGather:
      return {kSampling, Mask({kTexCompare, kTexOffset})};
    case Op::kTexLod:
      return {kSampling};
    case Op::kTexSize:
      return {Mask({kTexImage}), Mask({kTexLod})};
    case Op::kImageLoad:
      return {kTexel, Mask({kTexLod, kTexOffset, kTexSample})};
    case Op::kImageStore:
      return {kTexel | Mask({kTexData}), Mask({kTexSample})};
    case Op::kImageAtomic:
      return {kTexel | Mask({kTexData}) |
                  (instr.attrs.atomic == ir::AtomicOp::kCompareExchange ? Mask({kTexComparand}) : 0),
              Mask({kTexSample})};
    default:
      return {Mask({kTexImage})};
  }
}

uint32_t WordsOfSrc(const ir::Instr& instr, uint32_t position) {
  const uint32_t spatial = ir::SpatialComponents(instr.attrs.dim);
  const bool takes_layer = instr.op == Op::kTexSample || instr.op == Op::kTexGather ||
                           (instr.op != Op::kTexLod && instr.attrs.dim != ImageDim::kCube);
  switch (position) {
    case kTexCoord:
      return spatial + (instr.attrs.arrayed && takes_layer ? 1 : 0);
    case kTexDdx:
    case kTexDdy:
    case kTexOffset:
      return spatial;
    case kTexData:
      return instr.op == Op::kImageStore ? 4 : 1;
    default:
      return 1;
  }
}

// The data of a 64-bit texel is one integer.
ir::Shape ShapeOfSrc(const ir::Shader& shader, InstrId id, uint32_t position) {
  const bool is_data = position == kTexData || position == kTexComparand;
  const ir::Value decisive = shader[id].op == Op::kImageStore ? shader.operand(id, position) : id;
  return is_data && shader.shape(decisive).bits == 64 ? ir::Shape(64, 1)
                                                      : ir::Shape(32, WordsOfSrc(shader[id], position));
}

void CheckTexture(const ir::Shader& shader, InstrId id, ErrorList& errors) {
  const ir::Instr& instr = shader[id];
  const auto has = [&](uint32_t position) { return static_cast<bool>(shader.operand(id, position)); };
  const Signature signature = SignatureOf(instr);
  for (uint32_t i = 0; i < kNumTexSrcs; ++i) {
    const bool required = (signature.required >> i & 1) != 0;
    if (!has(i)) {
      errors.Require(!required, id, "the source '{}' is missing", ir::TexSrcName(i));
    } else if (errors.Require(required || (signature.optional >> i & 1) != 0, {id, i},
                              "this op takes no such source")) {
      const ir::Shape shape = ShapeOfSrc(shader, id, i);
      errors.Require(shader.shape(shader.operand(id, i)) == shape, {id, i}, "this source must be {}x{}", shape.bits,
                     shape.components);
    }
  }

  const ImageDim dim = instr.attrs.dim;
  const bool implicit = instr.op == Op::kTexLod || (instr.op == Op::kTexSample && !has(kTexLod) && !has(kTexDdx));
  errors.Require(!implicit || shader.info.stage == Stage::kFragment, id, "only a fragment shader has an implicit LOD");
  errors.Require(has(kTexDdx) == has(kTexDdy) && has(kTexBias) + has(kTexLod) + has(kTexDdx) <= 1 &&
                     !(has(kTexLod) && has(kTexMinLod)),
                 id, "the LOD is given in two ways, or by half a gradient");
  errors.Require(!instr.attrs.arrayed || (dim != ImageDim::k3D && dim != ImageDim::kBuffer), id,
                 "this kind of image has no layers");
  errors.Require(dim != ImageDim::kBuffer || !has(kTexSampler), id, "a texel buffer cannot be sampled");
  errors.Require(dim != ImageDim::kCube || !has(kTexOffset), id, "a cube takes no offset");
  errors.Require(!has(kTexProjector) || (dim != ImageDim::kCube && !instr.attrs.arrayed), id,
                 "cubes and arrays take no projector");
  errors.Require(!has(kTexSample) || dim == ImageDim::k2D, id, "only a 2D image has samples");
  errors.Require(instr.op != Op::kImageStore || instr.attrs.access != ir::Access::kReadOnly, id,
                 "this memory is read-only");
  errors.Require(
      instr.op != Op::kTexGather || (instr.attrs.index < 4 && (dim == ImageDim::k2D || dim == ImageDim::kCube)), id,
      "a gather takes one of four channels from a 2D image or a cube");

  errors.Require(instr.op != Op::kImageLoad || instr.shape == ir::Shape(32, 4) || instr.shape == ir::Shape(64, 1), id,
                 "a texel is 32x4 or 64");
  errors.Require(!instr.attrs.residency || (!has(kTexProjector) && dim != ImageDim::kBuffer), id,
                 "neither a projected sample nor a texel buffer has a residency");
  const uint32_t size_components =
      (dim == ImageDim::kCube ? 2 : ir::SpatialComponents(dim)) + (instr.attrs.arrayed ? 1 : 0);
  const uint32_t components = instr.op == Op::kTexSize ? size_components : has(kTexCompare) ? 1 : 4;
  errors.Require((instr.op != Op::kTexSize && instr.op != Op::kTexSample) || instr.shape.components == components, id,
                 "the result must have {} components", components);
}

}  // namespace

void CheckTextures(const ir::Shader& shader, const Outline& outline, ErrorList& errors) {
  for (const Outline::Instr& instr : outline.instrs) {
    if (instr.node->kind() == ir::OpKind::kTexture) CheckTexture(shader, instr.id, errors);
  }
}

}  // namespace shrike::validate
