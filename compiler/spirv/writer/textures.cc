#include "compiler/spirv/writer/textures.h"

#include <array>
#include <utility>

#include "compiler/ir/atomics.h"
#include "compiler/ir/query.h"
#include "compiler/spirv/writer/access.h"
#include "runtime/base/error.h"
#include "runtime/device/opcodes.h"

namespace shrike::spirv::writer {
namespace {

using enum spv::Op;
using ir::ImageUsage;
using ir::Op;
using ir::ScalarKind;
using spv::Capability;
using ImageOperand = spv::ImageOperandsMask;

// Whether the scalar is this component of FragCoord.
bool IsFragCoord(const Context& context, Scalar scalar, uint32_t component) {
  const ir::Shader& shader = context.shader;
  const ir::Instr& load = shader[scalar.value];
  const auto number = [&](ir::Value value) {
    return context.terms[value].constant.value_or(ir::Constant{UINT32_MAX})[0];
  };
  uint64_t word = scalar.component;
  if (load.op == Op::kLoad) {
    return load.attrs.mode == ir::Mode::kInput &&
           word + (number(shader.operand(scalar.value, 0)) + load.attrs.base) / 4 == component;
  }
  if (load.op != Op::kLoadDeref) return false;
  ir::Value deref = shader.operand(scalar.value, 0);
  if (shader[deref].op == Op::kDerefArray) {
    word += number(shader.operand(deref, 1));
    deref = shader.operand(deref, 0);
  }
  if (shader[deref].op != Op::kDerefVar) return false;
  const ir::Variable& variable = shader[shader[deref].attrs.var];
  return variable.mode == ir::Mode::kInput && variable.offset == slot::kPosition && word == component;
}

// Whether the coordinate is the fragment's own pixel, the only one that an input attachment gives.
bool IsOwnPixel(const Context& context, ir::Value coordinate) {
  const Origins& origins = context.origins;
  for (uint32_t i = 0; i < 2; ++i) {
    Scalar scalar = origins.Resolve({coordinate, i});
    if (context.shader[scalar.value].op == Op::kIadd) {
      const Scalar addend = origins.Source(scalar, 1);
      if (AsConstant(context.shader, addend.value, addend.component) != 0) return false;
      scalar = origins.Source(scalar, 0);
    }
    if (context.shader[scalar.value].op != Op::kF2i || !IsFragCoord(context, origins.Source(scalar, 0), i))
      return false;
  }
  return true;
}

class TextureWriter {
 public:
  TextureWriter(Context& context, Images& images, ir::InstrId id)
      : context_(context),
        code_(context.code),
        images_(images),
        id_(id),
        instr_(context.shader[id]),
        image_(images.ImageOf(id)),
        texel_{KindOf(image_.variable.texel), instr_.shape} {}

  Term Write() {
    switch (instr_.op) {
      case Op::kTexSample:
        return Sample();
      case Op::kTexGather:
        return Gather();
      case Op::kImageLoad:
      case Op::kImageStore:
      case Op::kImageAtomic:
        return AccessTexel();
      default:
        context_.module.Require(Capability::ImageQuery);
        return Query();
    }
  }

 private:
  bool has(ir::TexSrc source) const { return static_cast<bool>(context_.shader.operand(id_, source)); }
  ImageUsage usage() const { return image_.variable.usage; }
  Term Floats(ir::TexSrc source) { return context_.Read(id_, source, ScalarKind::kFloat); }
  Term Ints(ir::TexSrc source) { return context_.Read(id_, source, ScalarKind::kInt); }
  void Refuse(bool condition, std::string_view what) const {
    if (condition) Unsupported("a {} {}", instr_.info().name, what);
  }

  // Must be called in the order of the bits.
  void AddOption(ImageOperand bit, const Operands& values) {
    mask_ = mask_ | bit;
    options_.insert(options_.end(), values.begin(), values.end());
  }

  Operands WithOptions(Operands operands) {
    if (instr_.attrs.texel != image_.variable.texel) {
      context_.module.RequireVersion(4);
      AddOption(instr_.attrs.texel == TexelKind::kInt ? ImageOperand::SignExtend : ImageOperand::ZeroExtend, {});
    }
    if (mask_ != ImageOperand::MaskNone) operands.emplace_back(mask_);
    operands.insert(operands.end(), options_.begin(), options_.end());
    return operands;
  }

  // SPIR-V reads four components of a 64-bit texel too.
  Term ReadTexel(spv::Op op, const Operands& operands) {
    const Form read = {texel_.kind, texel_.shape.bits == 64 ? ir::Shape(64, 4) : texel_.shape};
    if (!instr_.attrs.residency) {
      const Term texel = code_.Emit(op, read, operands);
      return read.shape == texel_.shape ? texel : code_.Component(texel, 0);
    }
    Refuse(usage() == ImageUsage::kAttachment, "that asks for the residency of an input attachment");
    Module& module = context_.module;
    module.Require(Capability::SparseResidency);
    const Id pair = code_.Make(WithResidency(op).value(),
                               module.Type(OpTypeStruct, {module.TypeOf(kWord), module.TypeOf(read)}), operands);
    const Term resident =
        code_.Emit(OpImageSparseTexelsResident, kTruth, {code_.Emit(OpCompositeExtract, kWord, {pair, 0u})});
    const Form integer = FormOf(texel_.shape).scalar();
    const Term answer = code_.Select(resident, Splat(integer, 1), Splat(integer, 0));
    return code_.Vector(std::vector(texel_.shape.components, answer));
  }

  void AddOffset() {
    if (!has(ir::kTexOffset)) return;
    const Term offset = Ints(ir::kTexOffset);
    if (!offset.constant) {
      Refuse(instr_.op != Op::kTexGather, "with an offset that is no constant");
      context_.module.Require(Capability::ImageGatherExtended);
    }
    AddOption(offset.constant ? ImageOperand::ConstOffset : ImageOperand::Offset, {offset});
  }

  Term SampleCoordinate() {
    const Term coordinate = Floats(ir::kTexCoord);
    if (!has(ir::kTexProjector)) return coordinate;
    const Form projected = {ScalarKind::kFloat, {32, coordinate.shape.components + 1u}};
    return code_.Emit(OpCompositeConstruct, projected, {coordinate, Floats(ir::kTexProjector)});
  }

  void CheckComparison() const {
    Refuse(instr_.attrs.dim == ImageDim::k3D || texel_.kind != ScalarKind::kFloat, "that compares in such an image");
  }

  // The eight opcodes count in binary: projected, compared, explicit.
  Term Sample() {
    if (has(ir::kTexBias)) AddOption(ImageOperand::Bias, {Floats(ir::kTexBias)});
    if (has(ir::kTexLod)) AddOption(ImageOperand::Lod, {Floats(ir::kTexLod)});
    if (has(ir::kTexDdx)) AddOption(ImageOperand::Grad, {Floats(ir::kTexDdx), Floats(ir::kTexDdy)});
    AddOffset();
    if (has(ir::kTexMinLod)) {
      context_.module.Require(Capability::MinLod);
      AddOption(ImageOperand::MinLod, {Floats(ir::kTexMinLod)});
    }
    Operands operands = {images_.LoadSampledImage(image_, id_), SampleCoordinate()};
    if (has(ir::kTexCompare)) {
      CheckComparison();
      operands.emplace_back(Floats(ir::kTexCompare));
    }
    const uint32_t variant =
        4 * has(ir::kTexProjector) + 2 * has(ir::kTexCompare) + (has(ir::kTexLod) || has(ir::kTexDdx));
    return ReadTexel(static_cast<spv::Op>(std::to_underlying(OpImageSampleImplicitLod) + variant),
                     WithOptions(operands));
  }

  Term Gather() {
    if (has(ir::kTexCompare)) CheckComparison();
    AddOffset();
    return ReadTexel(has(ir::kTexCompare) ? OpImageDrefGather : OpImageGather,
                     WithOptions({images_.LoadSampledImage(image_, id_), Floats(ir::kTexCoord),
                                  has(ir::kTexCompare) ? Floats(ir::kTexCompare) : Number(instr_.attrs.index)}));
  }

  bool has_levels() const {
    return usage() == ImageUsage::kSampled && !image_.variable.multisampled && instr_.attrs.dim != ImageDim::kBuffer;
  }

  // None for an image without levels.
  Term Level() {
    const Term level = has(ir::kTexLod) ? Ints(ir::kTexLod) : Number(0);
    Refuse(!has_levels() && !level.Is(0), "at a level of an image that has none");
    return has_levels() ? level : Term{};
  }

  Term Query() {
    const Form integers = FormOf(instr_.shape);
    Refuse(usage() == ImageUsage::kAttachment, "of an input attachment");
    switch (instr_.op) {
      case Op::kTexLod:
        return code_.Emit(OpImageQueryLod, {ScalarKind::kFloat, instr_.shape},
                          {images_.LoadSampledImage(image_, id_), Floats(ir::kTexCoord)});
      case Op::kTexLevels:
        Refuse(!has_levels(), "of an image that has no levels");
        return code_.Emit(OpImageQueryLevels, integers, {images_.LoadImage(image_)});
      case Op::kTexSamples:
        Refuse(!image_.variable.multisampled, "of an image that is not multisampled");
        return code_.Emit(OpImageQuerySamples, integers, {images_.LoadImage(image_)});
      default:
        const Term level = Level();
        return level ? code_.Emit(OpImageQuerySizeLod, integers, {images_.LoadImage(image_), level})
                     : code_.Emit(OpImageQuerySize, integers, {images_.LoadImage(image_)});
    }
  }

  // With the offset added.
  Term TexelCoordinate() {
    if (usage() == ImageUsage::kAttachment) {
      Refuse(has(ir::kTexOffset) || !IsOwnPixel(context_, context_.shader.operand(id_, ir::kTexCoord)),
             "of another pixel of an input attachment");
      return Splat({ScalarKind::kInt, {32, 2}}, 0);
    }
    const Term coordinate = Ints(ir::kTexCoord);
    if (!has(ir::kTexOffset)) return coordinate;
    Term offset = Ints(ir::kTexOffset);
    if (instr_.attrs.arrayed)
      offset = code_.Emit(OpCompositeConstruct, coordinate, {offset, Splat(offset.scalar(), 0)});
    return code_.Emit(OpIAdd, coordinate, {coordinate, offset});
  }

  Term AccessAtomically(const Term& coordinate) {
    const Form form = {texel_.kind, {TexelBitsOf(image_.variable), 1}};
    const Id type = context_.module.PointerTo(spv::StorageClass::Image, context_.module.TypeOf(form));
    const Id pointer =
        code_.Make(OpImageTexelPointer, type,
                   {images_.PointerTo(image_), coordinate, has(ir::kTexSample) ? Ints(ir::kTexSample) : Number(0)});
    images_.MarkNonUniform(pointer, image_);
    Access access{.shape = form.shape, .attrs = instr_.attrs, .comparand = context_.Read(id_, ir::kTexComparand)};
    if (has(ir::kTexData)) {
      access.kind = instr_.op == Op::kImageStore ? Access::Kind::kStore : Access::Kind::kAtomic;
      access.data = code_.Component(context_.Read(id_, ir::kTexData), 0);
    }
    const Term result = Perform(context_, {pointer, form, spv::StorageClass::Image}, access);
    return instr_.op == Op::kImageLoad && form.shape.bits == 32
               ? code_.Vector(std::array{result, Number(0), Number(0), Number(1)})
               : result;
  }

  Term AccessTexel() {
    const Term coordinate = TexelCoordinate();
    if (const Term level = Level()) AddOption(ImageOperand::Lod, {level});
    const spv::ImageFormat format = SpirvFormatOf(image_.variable);
    const bool holds_integers =
        format == spv::ImageFormat::R32i || format == spv::ImageFormat::R32ui || TexelBitsOf(image_.variable) == 64;
    if (instr_.op == Op::kImageAtomic) {
      const ir::AtomicOp atomic = instr_.attrs.atomic;
      const bool suits = format == spv::ImageFormat::R32f ? IsFloatAtomic(atomic) || atomic == ir::AtomicOp::kExchange
                                                          : holds_integers && !IsFloatAtomic(atomic);
      Refuse(usage() != ImageUsage::kStorage || !suits, "in a format that lacks this atomic");
      return AccessAtomically(coordinate);
    }
    if (usage() == ImageUsage::kStorage && holds_integers && instr_.attrs.access == ir::Access::kAtomic &&
        !instr_.attrs.residency) {
      return AccessAtomically(coordinate);
    }
    if (has(ir::kTexSample)) AddOption(ImageOperand::Sample, {Ints(ir::kTexSample)});
    const Id image = images_.LoadImage(image_);
    if (usage() == ImageUsage::kStorage && format == spv::ImageFormat::Unknown) {
      context_.module.Require(has(ir::kTexData) ? Capability::StorageImageWriteWithoutFormat
                                                : Capability::StorageImageReadWithoutFormat);
    }
    if (has(ir::kTexData)) {
      code_.Do(OpImageWrite, WithOptions({image, coordinate, context_.Read(id_, ir::kTexData, texel_.kind)}));
      return {};
    }
    const bool fetches = usage() == ImageUsage::kSampled;
    Refuse(fetches && instr_.attrs.dim == ImageDim::kCube, "of a sampled cube");
    return ReadTexel(fetches ? OpImageFetch : OpImageRead, WithOptions({image, coordinate}));
  }

  Context& context_;
  Code& code_;
  Images& images_;
  const ir::InstrId id_;
  const ir::Instr& instr_;
  const ImageRef image_;
  const Form texel_;
  ImageOperand mask_ = ImageOperand::MaskNone;
  Operands options_;
};

}  // namespace

Term WriteTexture(Context& context, Images& images, ir::InstrId id) {
  return TextureWriter(context, images, id).Write();
}

}  // namespace shrike::spirv::writer
