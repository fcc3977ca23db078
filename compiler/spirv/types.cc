// The OpType instructions.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "compiler/spirv/declarations.h"
#include "compiler/spirv/image_formats.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

Type Scalar(Type::Kind kind, uint32_t bits, bool is_signed) {
  if (!ir::IsBitSize(bits) || bits < (kind == Type::Kind::kFloat ? 16 : 8)) Reject("no such type has {} bits", bits);
  return {.kind = kind, .shape = {bits, 1}, .is_signed = is_signed};
}

uint32_t CheckedCount(uint32_t count) {
  if (count < 2 || count > ir::kMaxComponents) Reject("the count {} is not 2, 3 or 4", count);
  return count;
}

Type Vector(const Type& scalar, uint32_t count) {
  if (!scalar.is_numeric() || scalar.is_vector()) Reject("the components are not scalars");
  return {.kind = scalar.kind,
          .depth = 1,
          .shape = {scalar.shape.bits, CheckedCount(count)},
          .is_signed = scalar.is_signed,
          .is_bfloat = scalar.is_bfloat,
          .element = &scalar,
          .length = count};
}

void Contain(Type& whole, const Type& part) {
  if (part.kind == Type::Kind::kVoid || part.kind == Type::Kind::kFunction)
    Reject("the type %{} cannot be part of another", part.id);
  if (part.depth >= ir::kMaxTypeDepth) Unsupported("a type is nested deeper than the limit of {}", ir::kMaxTypeDepth);
  whole.depth = std::max(whole.depth, part.depth + 1);
  whole.unsized |= part.unsized;
}

Type Sequence(Type::Kind kind, const Type& element, uint32_t length) {
  Type type{.kind = kind, .unsized = length == 0, .element = &element, .length = length};
  Contain(type, element);
  return type;
}

Type List(Context& context, Type::Kind kind, std::span<const Id> members) {
  Type type{.kind = kind, .length = static_cast<uint32_t>(members.size())};
  for (const Id member : members) {
    type.members.push_back(&context.TypeOf(member));
    if (kind == Type::Kind::kStruct) Contain(type, *type.members.back());
  }
  return type;
}

Type FloatType(const Instruction& instruction) {
  Type type = Scalar(Type::Kind::kFloat, instruction[0], false);
  type.is_bfloat = instruction.size() > 1;
  if (type.is_bfloat && (instruction.As<spv::FPEncoding>(1) != spv::FPEncoding::BFloat16KHR || type.shape.bits != 16))
    Unsupported("the float encoding {} at {} bits", instruction[1], type.shape.bits);
  return type;
}

Type CooperativeType(Context& context, const Instruction& instruction) {
  const Type& component = context.TypeOf(instruction[0]);
  if ((component.kind != Type::Kind::kInt && component.kind != Type::Kind::kFloat) || component.is_vector())
    Reject("the components are not numbers");
  const CooperativeShape shape = CheckedCooperativeShape(
      context.ConstantWord(instruction[1]), context.ConstantWord(instruction[2]), context.ConstantWord(instruction[3]));
  Type type = Sequence(Type::Kind::kArray, component, shape.components());
  type.cooperative = shape;
  return type;
}

ImageDim DimOf(spv::Dim dim) {
  switch (dim) {
    case spv::Dim::Dim1D:
      return ImageDim::k1D;
    case spv::Dim::Dim2D:
    case spv::Dim::SubpassData:
      return ImageDim::k2D;
    case spv::Dim::Dim3D:
      return ImageDim::k3D;
    case spv::Dim::Cube:
      return ImageDim::kCube;
    case spv::Dim::Buffer:
      return ImageDim::kBuffer;
    default:
      Reject("Vulkan has no image dimension {}", std::to_underlying(dim));
  }
}

Type Image(Context& context, const Instruction& instruction) {
  const Type& sampled = context.TypeOf(instruction[0]);
  if (sampled.kind != Type::Kind::kInt && sampled.kind != Type::Kind::kFloat)
    Reject("the sampled type is not a number");
  if (sampled.shape.bits == 64 && sampled.kind == Type::Kind::kFloat) Reject("no image has texels of doubles");
  if (instruction[6] >= kImageFormats.size()) Unsupported("the image format {}", instruction[6]);
  const auto dim = instruction.As<spv::Dim>(1);
  Type::Image image{.dim = DimOf(dim),
                    .usage = instruction[5] == 2 ? ir::ImageUsage::kStorage : ir::ImageUsage::kSampled,
                    .depth = instruction[2] == 1,
                    .arrayed = instruction[3] != 0,
                    .multisampled = instruction[4] != 0,
                    .format = static_cast<Format>(kImageFormats[instruction[6]])};
  if ((image.arrayed && (image.dim == ImageDim::k3D || image.dim == ImageDim::kBuffer)) ||
      (image.multisampled && image.dim != ImageDim::k2D)) {
    Reject("an image of this dimension cannot have layers or samples");
  }
  if (dim == spv::Dim::SubpassData) image.usage = ir::ImageUsage::kAttachment;
  if (sampled.kind == Type::Kind::kInt) image.texel = sampled.is_signed ? TexelKind::kInt : TexelKind::kUint;
  image.is_wide = sampled.shape.bits == 64;
  if (image.is_wide) {
    // Vulkan has no other formats for such an image.
    const spv::ImageFormat format = sampled.is_signed ? spv::ImageFormat::R64i : spv::ImageFormat::R64ui;
    image.format = static_cast<Format>(kImageFormats[std::to_underlying(format)]);
  }
  return {.kind = Type::Kind::kImage, .shape = {32, 1}, .image = image};
}

Type PointerTo(spv::StorageClass storage, const Type* pointee) {
  return {.kind = Type::Kind::kPointer, .shape = {64, 1}, .element = pointee, .storage = storage};
}

std::optional<Type> ReadType(Context& context, const Instruction& instruction) {
  switch (instruction.opcode) {
    using enum spv::Op;
    case OpTypeVoid:
      return Type{};
    case OpTypeBool:
      return Type{.kind = Type::Kind::kBool, .shape = {1, 1}};
    case OpTypeInt:
      return Scalar(Type::Kind::kInt, instruction[0], instruction[1] != 0);
    case OpTypeFloat:
      return FloatType(instruction);
    case OpTypeCooperativeMatrixKHR:
      return CooperativeType(context, instruction);
    case OpTypeVector:
      return Vector(context.TypeOf(instruction[0]), instruction[1]);
    case OpTypeMatrix: {
      const Type& column = context.TypeOf(instruction[0]);
      if (column.kind != Type::Kind::kFloat || !column.is_vector()) Reject("the columns are not vectors of floats");
      return Sequence(Type::Kind::kMatrix, column, CheckedCount(instruction[1]));
    }
    case OpTypeArray: {
      const uint32_t length = context.ConstantWord(instruction[1]);
      if (length == 0) Reject("the array's length is 0");
      return Sequence(Type::Kind::kArray, context.TypeOf(instruction[0]), length);
    }
    case OpTypeRuntimeArray:
      return Sequence(Type::Kind::kArray, context.TypeOf(instruction[0]), 0);
    case OpTypeStruct:
      return List(context, Type::Kind::kStruct, instruction.operands);
    case OpTypeFunction:
      return List(context, Type::Kind::kFunction, instruction.operands);
    case OpTypePointer:
      return PointerTo(instruction.As<spv::StorageClass>(0), &context.TypeOf(instruction[1]));
    case OpTypeForwardPointer:
      return PointerTo(instruction.As<spv::StorageClass>(1), nullptr);
    case OpTypeUntypedPointerKHR: {
      static const Type nothing;
      return PointerTo(instruction.As<spv::StorageClass>(0), &nothing);
    }
    case OpTypeAccelerationStructureKHR:
      return Type{.kind = Type::Kind::kScene, .shape = {32, 1}};
    case OpTypeRayQueryKHR:
      return Type{.kind = Type::Kind::kRayQuery, .shape = {32, 1}};
    case OpTypeBufferEXT:
      return Type{.kind = Type::Kind::kBufferDescriptor};
    case OpTypeImage:
      return Image(context, instruction);
    case OpTypeSampler:
      return Type{.kind = Type::Kind::kSampler, .shape = {32, 1}};
    case OpTypeSampledImage: {
      const Type& image = context.TypeOf(instruction[0]);
      if (image.kind != Type::Kind::kImage) Reject("%{} is not an image type", image.id);
      return Type{.kind = Type::Kind::kSampledImage, .shape = {32, 2}, .element = &image, .image = image.image};
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

bool DeclareType(Context& context, const Instruction& instruction) {
  std::optional<Type> type = ReadType(context, instruction);
  if (!type) return false;
  type->id = instruction.result;
  if (instruction.opcode == spv::Op::OpTypeForwardPointer) {
    type->id = instruction[0];
    if (context.module.DefinitionOf(type->id).opcode != spv::Op::OpTypePointer)
      Reject("%{} is no pointer type", type->id);
  }
  context.DefineType(*std::move(type));
  return true;
}

}  // namespace shrike::spirv
