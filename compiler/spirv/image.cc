// Sampling, gathering, texel access and queries. Each instruction collects its texture sources, as 32-bit values with
// exactly the components that the image has, and makes one texture op.
#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "compiler/spirv/built_ins.h"
#include "compiler/spirv/families.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/untyped.h"
#include "runtime/base/error.h"
#include "runtime/device/opcodes.h"

namespace shrike::spirv {
namespace {

using enum ir::TexSrc;
using ir::Op;
using ir::Operand;
using ir::Value;
using ImageOperand = spv::ImageOperandsShift;

constexpr uint32_t Mask(std::initializer_list<ImageOperand> operands) {
  uint32_t mask = 0;
  for (const ImageOperand operand : operands) mask |= 1u << std::to_underlying(operand);
  return mask;
}

// The image operands that each kind of instruction takes.
constexpr uint32_t kAnyAccess =
    Mask({ImageOperand::MakeTexelAvailable, ImageOperand::MakeTexelVisible, ImageOperand::NonPrivateTexel,
          ImageOperand::VolatileTexel, ImageOperand::SignExtend, ImageOperand::ZeroExtend, ImageOperand::Nontemporal});
constexpr uint32_t kOffsetAccess = kAnyAccess | Mask({ImageOperand::ConstOffset, ImageOperand::Offset});
constexpr uint32_t kImplicitLod = kOffsetAccess | Mask({ImageOperand::Bias, ImageOperand::MinLod});
constexpr uint32_t kExplicitLod = kOffsetAccess | Mask({ImageOperand::Lod, ImageOperand::Grad, ImageOperand::MinLod});
constexpr uint32_t kGather = kOffsetAccess | Mask({ImageOperand::ConstOffsets, ImageOperand::Offsets});
constexpr uint32_t kRead = kOffsetAccess | Mask({ImageOperand::Lod, ImageOperand::Sample});
constexpr uint32_t kWrite = kAnyAccess | Mask({ImageOperand::Sample});

struct SampleRow {
  spv::Op opcode;
  bool is_explicit;
  bool compares;
  bool projects;
};

constexpr auto kSamples = std::to_array<SampleRow>({
    {spv::Op::OpImageSampleImplicitLod, false, false, false},
    {spv::Op::OpImageSampleExplicitLod, true, false, false},
    {spv::Op::OpImageSampleDrefImplicitLod, false, true, false},
    {spv::Op::OpImageSampleDrefExplicitLod, true, true, false},
    {spv::Op::OpImageSampleProjImplicitLod, false, false, true},
    {spv::Op::OpImageSampleProjExplicitLod, true, false, true},
    {spv::Op::OpImageSampleProjDrefImplicitLod, false, true, true},
    {spv::Op::OpImageSampleProjDrefExplicitLod, true, true, true},
});

const Object& GetHandle(Context& context, Id id, Type::Kind kind) {
  const Object& object = context.Get(id);
  if (object.type->kind != kind) Reject("%{} is not the kind of image or sampler that belongs here", id);
  return object;
}

Op Resizing(const Type& type) {
  return type.kind == Type::Kind::kFloat ? Op::kF2f : type.is_signed ? Op::kI2i : Op::kU2u;
}

// The first `count` components of a vector of `kind`, in 32 bits.
Operand Words(Context& context, const Object& object, Type::Kind kind, uint32_t count) {
  if (object.type->kind != kind) Reject("an operand of the type %{} is not allowed here", object.type->id);
  return context.alu.Components(context.alu.Convert(Resizing(*object.type), context.ValueOf(object), 32), 0, count);
}

uint32_t TexelCoordinates(const Type::Image& image) {
  return ir::SpatialComponents(image.dim) + (image.arrayed && image.dim != ImageDim::kCube ? 1 : 0);
}

// A texel has four components, whatever the format.
Value Padded(const Alu& alu, Operand texel) {
  std::array<Operand, 4> components;
  for (uint32_t i = 0; i < 4; ++i) components[i] = i < alu.Count(texel) ? alu.Component(texel, i) : alu.Int(0);
  return alu.Vec(components);
}

ir::Shape TexelShape(const Type::Image& image) { return image.is_wide ? ir::Shape(64, 1) : ir::Shape(32, 4); }

Value EmitTexture(Context& context, Op op, ir::Shape shape, const ir::TexOperands& sources, ir::Attributes attrs) {
  if (!Info(op).has(ir::Attribute::kTexel)) attrs.texel = {};
  if (!Info(op).has(ir::Attribute::kAccess)) attrs.access = {};
  return context.builder.Emit(op, shape, sources, attrs);
}

// One instruction whose first operand is an image or a sampled image.
class ImageAccess {
 public:
  ImageAccess(Context& context, const Instruction& instruction, Type::Kind kind)
      : context_(context), instruction_(instruction), alu_(context.alu) {
    const Object& handles = GetHandle(context, instruction[0], kind);
    type_ = kind == Type::Kind::kImage ? handles.type : handles.type->element;
    attrs_ = {.dim = image().dim, .arrayed = image().arrayed, .texel = image().texel};
    if (image().usage != ir::ImageUsage::kStorage) {
      attrs_.access = ir::Access::kReadOnly;
    } else if (context.has_volatile_images) {
      attrs_.access = ir::Access::kVolatile;
    }
    const Value value = context.ValueOf(handles);
    sources_[kTexImage] = alu_.Component(value, 0);
    if (kind == Type::Kind::kImage) return;
    if (image().dim == ImageDim::kBuffer || image().multisampled) Reject("this kind of image cannot be sampled");
    if (image().is_wide) Unsupported("a sampler on an image of 64-bit texels");
    sources_[kTexSampler] = alu_.Component(value, 1);
  }

  void Sample(const SampleRow& row) {
    if (row.projects) {
      if (image().arrayed || image().dim == ImageDim::kCube) Reject("this kind of image cannot be projected");
      const Operand coordinate = Floats(instruction_[1], spatial() + 1);
      sources_[kTexCoord] = alu_.Components(coordinate, 0, spatial());
      sources_[kTexProjector] = alu_.Component(coordinate, spatial());
    } else {
      sources_[kTexCoord] = Floats(instruction_[1], spatial() + image().arrayed);
    }
    if (row.compares) ReadReference();
    ReadOperands(row.compares ? 3 : 2, row.is_explicit ? kExplicitLod : kImplicitLod);
    if (!row.is_explicit) {
      context_.RequireStage(Stage::kFragment);
    } else if (has(kTexLod) == has(kTexDdx) || (has(kTexLod) && has(kTexMinLod))) {
      Reject("the level of detail must be given in exactly one way");
    }
    Finish([&] { return Emit(Op::kTexSample, {32, row.compares ? 1U : 4U}); });
  }

  void Gather(bool compares) {
    if (image().dim != ImageDim::k2D && image().dim != ImageDim::kCube) Reject("this kind of image cannot be gathered");
    sources_[kTexCoord] = Floats(instruction_[1], spatial() + image().arrayed);
    if (compares) {
      ReadReference();
    } else {
      attrs_.index = context_.ConstantWord(instruction_[2]);
      if (attrs_.index > 3) Reject("a texel has no component {}", attrs_.index);
    }
    ReadOperands(3, kGather);
    Finish([&] { return GatherTexels(); });
  }

  void Read() {
    sources_[kTexCoord] = Ints(instruction_[1], TexelCoordinates(image()));
    if (image().usage == ir::ImageUsage::kAttachment) {
      context_.RequireStage(Stage::kFragment);
      const Operand position = alu_.Components(LoadBuiltInInput(context_, spv::BuiltIn::FragCoord, {32, 4}), 0, 2);
      sources_[kTexCoord] = alu_.Iadd(alu_.Convert(Op::kF2i, position, 32), sources_[kTexCoord]);
    }
    ReadOperands(2, kRead);
    Finish([&] { return Emit(Op::kImageLoad, TexelShape(image())); });
  }

  void Write() {
    if (image().usage != ir::ImageUsage::kStorage) Reject("the image is not a storage image");
    sources_[kTexCoord] = Ints(instruction_[1], TexelCoordinates(image()));
    ReadOperands(3, kWrite);
    const Value texel = alu_.Convert(TexelResizing(), context_.Number(instruction_[2]), TexelShape(image()).bits);
    sources_[kTexData] = image().is_wide ? alu_.Component(texel, 0) : Padded(alu_, texel);
    Emit(Op::kImageStore, ir::kNoResult);
  }

  void QuerySize(bool of_level) {
    if (of_level) sources_[kTexLod] = Ints(instruction_[1], 1);
    Query(Op::kTexSize, (image().dim == ImageDim::kCube ? 2 : spatial()) + image().arrayed);
  }

  void QueryLod() {
    context_.RequireStage(Stage::kFragment);
    sources_[kTexCoord] = Floats(instruction_[1], spatial());
    Query(Op::kTexLod, 2);
  }

  void Query(Op op, uint32_t components) {
    const Type& type = context_.ResultType(instruction_);
    context_.Define(instruction_, alu_.Convert(Resizing(type), Emit(op, {32, components}), type.shape.bits));
  }

 private:
  const Type::Image& image() const { return type_->image; }
  uint32_t spatial() const { return ir::SpatialComponents(image().dim); }
  bool has(ir::TexSrc source) const { return static_cast<bool>(sources_[source].value); }
  Operand Floats(Id id, uint32_t count) { return Words(context_, context_.Get(id), Type::Kind::kFloat, count); }
  Operand Ints(Id id, uint32_t count) { return Words(context_, context_.Get(id), Type::Kind::kInt, count); }

  Op TexelResizing() const {
    return attrs_.texel == TexelKind::kFloat ? Op::kF2f : attrs_.texel == TexelKind::kInt ? Op::kI2i : Op::kU2u;
  }

  void ReadReference() {
    sources_[kTexCompare] = Floats(instruction_[2], 1);
    context_.compared_images.push_back(type_->id);
  }

  void SetOffset(const Object& offset) {
    if (image().dim == ImageDim::kCube) Reject("a cube takes no offset");
    sources_[kTexOffset] = Words(context_, offset, Type::Kind::kInt, spatial());
  }

  // The mask at `position`, if there is one, and the operands that follow it in the order of their bits.
  void ReadOperands(uint32_t position, uint32_t allowed) {
    uint32_t mask = position < instruction_.size() ? instruction_[position] : 0;
    if ((mask & ~allowed) != 0) Reject("the image operands {:#x} are not allowed here", mask & ~allowed);
    for (; mask != 0; mask &= mask - 1) ReadOperand(static_cast<ImageOperand>(std::countr_zero(mask)), position);
    if (has(kTexSample) != image().multisampled) Reject("a sample must be given exactly if the image has several");
  }

  void ReadOperand(ImageOperand operand, uint32_t& position) {
    const auto next = [&] { return instruction_[++position]; };
    switch (operand) {
      case ImageOperand::Bias:
        sources_[kTexBias] = Floats(next(), 1);
        break;
      case ImageOperand::Lod:
        sources_[kTexLod] = has(kTexSampler) ? Floats(next(), 1) : Ints(next(), 1);
        break;
      case ImageOperand::Grad:
        sources_[kTexDdx] = Floats(next(), spatial());
        sources_[kTexDdy] = Floats(next(), spatial());
        break;
      case ImageOperand::ConstOffset:
      case ImageOperand::Offset:
        SetOffset(context_.Get(next()));
        break;
      case ImageOperand::ConstOffsets:
      case ImageOperand::Offsets:
        gather_offsets_ = &context_.Get(next());
        break;
      case ImageOperand::Sample:
        sources_[kTexSample] = Ints(next(), 1);
        break;
      case ImageOperand::MinLod:
        sources_[kTexMinLod] = Floats(next(), 1);
        break;
      case ImageOperand::MakeTexelAvailable:
      case ImageOperand::MakeTexelVisible:
        next();
        [[fallthrough]];
      case ImageOperand::NonPrivateTexel:
      case ImageOperand::VolatileTexel:
        if (attrs_.access == ir::Access::kPlain) attrs_.access = ir::Access::kVolatile;
        break;
      case ImageOperand::SignExtend:
        attrs_.texel = TexelKind::kInt;
        break;
      case ImageOperand::ZeroExtend:
        attrs_.texel = TexelKind::kUint;
        break;
      default:
        break;
    }
  }

  Value Emit(Op op, ir::Shape shape) { return EmitTexture(context_, op, shape, sources_, attrs_); }

  Value GatherTexels() {
    if (gather_offsets_ == nullptr) return Emit(Op::kTexGather, {32, 4});
    // Each offset names the texel (i0, j0) of its own footprint, which a gather gives last.
    std::array<Operand, 4> texels;
    for (uint32_t i = 0; i < 4; ++i) {
      SetOffset(context_.PartOf(*gather_offsets_, i));
      texels[i] = alu_.Component(Emit(Op::kTexGather, {32, 4}), 3);
    }
    return alu_.Vec(texels);
  }

  Value AsResult(const Type& type, Value texel) {
    if (!type.is_numeric()) Reject("the result is not a scalar or a vector");
    if (image().is_wide) texel = alu_.Vec4(texel, alu_.Int(0, 64), alu_.Int(0, 64), alu_.Int(1, 64));
    return alu_.Convert(TexelResizing(), alu_.Components(texel, 0, type.shape.components), type.shape.bits);
  }

  // A sparse instruction makes its access twice, the second time for the residency.
  void Finish(const std::function<Value()>& access) {
    const Type& type = context_.ResultType(instruction_);
    if (WithoutResidency(instruction_.opcode) == instruction_.opcode)
      return context_.Define(instruction_, AsResult(type, access()));
    if (type.kind != Type::Kind::kStruct || type.length != 2 || image().dim == ImageDim::kBuffer)
      Reject("the result is not a residency and a texel");
    const Value texel = AsResult(type.child(1), access());
    attrs_.residency = true;
    const Value parts = access();
    Operand resident = alu_.Component(parts, 0);
    for (uint32_t i = 1; gather_offsets_ != nullptr && i < 4; ++i)
      resident = alu_.Iand(resident, alu_.Component(parts, i));
    context_.DefinePair(instruction_, alu_.Convert(Op::kU2u, resident, type.child(0).shape.bits), texel);
  }

  Context& context_;
  const Instruction& instruction_;
  const Alu& alu_;
  const Type* type_;
  ir::Attributes attrs_;
  ir::TexOperands sources_;
  const Object* gather_offsets_ = nullptr;
};

// `instruction` is an OpImageTexelPointer, whose first operand gives `pointer`.
const Object& TexelPointer(Context& context, const Instruction& instruction, const Pointer& pointer) {
  const Object& image = Load(context, pointer);
  const Type& type = context.ResultType(instruction);
  const Type::Image& kind = image.type->image;
  if (image.type->kind != Type::Kind::kImage) Reject("the pointer is not to an image");
  const Type& texel =
      type.is_untyped() ? context.TypeOf(context.module.DefinitionOf(image.type->id)[0]) : PointeeOf(type);
  if (texel.shape != ir::Shape(TexelShape(kind).bits, 1)) Reject("the pointer is not to a texel of the image");
  const auto words = [&](uint32_t position, uint32_t count) {
    return context.builder.Materialize(Words(context, context.Get(instruction[position]), Type::Kind::kInt, count));
  };
  return context.MakePointer(type, {.pointee = &texel,
                                    .storage = spv::StorageClass::Image,
                                    .image = image.type,
                                    .handle = context.ValueOf(image),
                                    .coordinate = words(1, TexelCoordinates(kind)),
                                    .sample = kind.multisampled ? words(2, 1) : Value{}});
}

}  // namespace

Value AccessTexel(Context& context, const Pointer& texel, Op op, Value data, Value comparand, ir::AtomicOp atomic) {
  const Type::Image& image = texel.image->image;
  ir::TexOperands sources;
  sources[kTexImage] = texel.handle;
  sources[kTexCoord] = texel.coordinate;
  sources[kTexSample] = texel.sample;
  sources[kTexData] = op == Op::kImageStore && !image.is_wide ? Padded(context.alu, data) : data;
  sources[kTexComparand] = comparand;
  const ir::Shape shape = op == Op::kImageLoad     ? TexelShape(image)
                          : op == Op::kImageAtomic ? ir::Shape(TexelShape(image).bits, 1)
                                                   : ir::kNoResult;
  const Value result = EmitTexture(context, op, shape, sources,
                                   {.access = ir::Access::kAtomic,
                                    .atomic = atomic,
                                    .dim = image.dim,
                                    .arrayed = image.arrayed,
                                    .texel = image.texel});
  return op == Op::kImageLoad ? context.alu.Mov(context.alu.Component(result, 0)) : result;
}

bool TranslateImage(Context& context, const Instruction& instruction) {
  using enum Type::Kind;
  const auto access = [&](Type::Kind kind) { return ImageAccess(context, instruction, kind); };
  const auto handle = [&](uint32_t position, Type::Kind kind) {
    return context.ValueOf(GetHandle(context, instruction[position], kind));
  };
  const spv::Op opcode = WithoutResidency(instruction.opcode);
  switch (opcode) {
    using enum spv::Op;
    case OpImageSparseTexelsResident:
      context.Define(instruction, context.alu.Ine(context.Int(instruction[0], 1), 0));
      return true;
    case OpUntypedImageTexelPointerEXT:
      context.Define(instruction, TexelPointer(context, WithoutType(instruction),
                                               GetPointerTo(context, instruction[1], context.TypeOf(instruction[0]))));
      return true;
    case OpSampledImage:
      context.Define(instruction, context.alu.Vec2(handle(0, kImage), handle(1, kSampler)));
      // The result's type may say that an image is compared where the image's own type does not.
      if (context.ResultType(instruction).image.depth)
        context.compared_images.push_back(context.Get(instruction[0]).type->id);
      return true;
    case OpImage:
      context.Define(instruction, context.alu.Mov(context.alu.Component(handle(0, kSampledImage), 0)));
      return true;
    case OpImageTexelPointer:
      context.Define(instruction, TexelPointer(context, instruction, GetPointer(context, instruction[0])));
      return true;
    case OpImageGather:
    case OpImageDrefGather:
      access(kSampledImage).Gather(opcode == OpImageDrefGather);
      return true;
    case OpImageFetch:
    case OpImageRead:
      access(kImage).Read();
      return true;
    case OpImageWrite:
      access(kImage).Write();
      return true;
    case OpImageQuerySize:
    case OpImageQuerySizeLod:
      access(kImage).QuerySize(instruction.opcode == OpImageQuerySizeLod);
      return true;
    case OpImageQueryLod:
      access(kSampledImage).QueryLod();
      return true;
    case OpImageQueryLevels:
    case OpImageQuerySamples:
      access(kImage).Query(instruction.opcode == OpImageQueryLevels ? Op::kTexLevels : Op::kTexSamples, 1);
      return true;
    default:
      const auto* row = std::ranges::find(kSamples, opcode, &SampleRow::opcode);
      if (row != kSamples.end()) access(kSampledImage).Sample(*row);
      return row != kSamples.end();
  }
}

}  // namespace shrike::spirv
