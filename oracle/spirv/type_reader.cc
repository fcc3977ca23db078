#include "oracle/spirv/type_reader.h"

#include <algorithm>
#include <bit>

#include "runtime/device/ray.h"

namespace shrike::oracle {
namespace {

using enum spv::Op;
using Kind = SpirvType::Kind;

constexpr uint64_t kManyScalars = uint64_t{1} << 32;

SpirvType Number(const Instruction& instruction, Kind kind, uint32_t least_bits) {
  const uint32_t bits = instruction[0];
  if (bits < least_bits || bits > 64 || !std::has_single_bit(bits)) Unsupported("numbers of {} bits", bits);
  const bool is_signed = kind == Kind::kInt && instruction[1] != 0;
  return {.kind = kind, .bits = static_cast<uint8_t>(bits), .is_signed = is_signed, .scalars = 1};
}

SpirvType Sequence(Kind kind, const SpirvType& element, uint32_t length) {
  SpirvType type = {.kind = kind, .element = &element, .length = length, .nesting = element.nesting + 1};
  type.scalars = std::min(element.scalars * length, kManyScalars);
  return type;
}

SpirvType VectorOrMatrix(const SpirvModule& module, const Instruction& instruction, Kind kind) {
  const SpirvType& element = module.Type(instruction[0]);
  const bool fits = kind == Kind::kMatrix ? element.kind == Kind::kVector
                                          : element.kind >= Kind::kBool && element.kind <= Kind::kBfloat;
  if (!fits || instruction[1] < 2 || instruction[1] > 4) Reject("{}: a wrong shape", instruction.Describe());
  SpirvType type = Sequence(kind, element, instruction[1]);
  type.bits = element.bits;
  type.is_signed = element.is_signed;
  return type;
}

SpirvType FloatNumber(const Instruction& instruction) {
  if (instruction.operands.size() == 1) return Number(instruction, Kind::kFloat, 16);
  if (instruction[0] != 16 || spv::FPEncoding{instruction[1]} != spv::FPEncoding::BFloat16KHR)
    Unsupported("the float encoding {} at {} bits", instruction[1], instruction[0]);
  return Number(instruction, Kind::kBfloat, 16);
}

SpirvType CooperativeMatrix(const SpirvModule& module, const Instruction& instruction) {
  const SpirvType& component = module.Type(instruction[0]);
  if (component.kind != Kind::kInt && component.kind != Kind::kFloat && component.kind != Kind::kBfloat)
    Reject("{}: the components are not numbers", instruction.Describe());
  const auto constant = [&](size_t index) { return module.ScalarConstant(instruction[index]).value_or(0); };
  const CooperativeShape shape = CheckedCooperativeShape(constant(1), constant(2), constant(3));
  SpirvType type = Sequence(Kind::kCooperativeMatrix, component, shape.components());
  type.bits = component.bits;
  type.is_signed = component.is_signed;
  type.shape = shape;
  return type;
}

SpirvType Array(const SpirvModule& module, const Instruction& instruction) {
  const uint64_t length = module.ScalarConstant(instruction[1]).value_or(0);
  const SpirvType& counter = module.TypeOf(instruction[1]);
  if (length == 0 || (counter.is_signed && length >> (counter.bits - 1) != 0)) {
    Reject("{}: the length is not positive", instruction.Describe());
  }
  if (length > UINT32_MAX) Unsupported("an array of more than the limit of {} elements", UINT32_MAX);
  return Sequence(Kind::kArray, module.Type(instruction[0]), static_cast<uint32_t>(length));
}

SpirvType Struct(const SpirvModule& module, const Instruction& instruction) {
  SpirvType type = {.kind = Kind::kStruct};
  for (const Id id : instruction.operands) {
    const SpirvType& member = *type.members.emplace_back(&module.Type(id));
    type.scalars = std::min(type.scalars + member.scalars, kManyScalars);
    type.nesting = std::max(type.nesting, member.nesting + 1);
  }
  return type;
}

SpirvType Image(const SpirvModule& module, const Instruction& instruction) {
  const ImageType image = {.dim = static_cast<spv::Dim>(instruction[1]),
                           .depth = instruction[2] == 1,
                           .arrayed = instruction[3] != 0,
                           .multisampled = instruction[4] != 0,
                           .storage = instruction[5] == 2,
                           .format = static_cast<spv::ImageFormat>(instruction[6])};
  return {.kind = Kind::kImage, .bits = 64, .element = &module.Type(instruction[0]), .image = image, .scalars = 1};
}

SpirvType SampledImage(const SpirvModule& module, const Instruction& instruction) {
  const SpirvType& image = module.Type(instruction[0]);
  if (image.kind != Kind::kImage) Reject("{}: %{} is not an image type", instruction.Describe(), image.id);
  return {.kind = Kind::kSampledImage, .bits = 64, .element = &image, .image = image.image, .scalars = 2};
}

SpirvType Pointer(uint32_t storage, const SpirvType& pointee) {
  return {.kind = Kind::kPointer,
          .bits = 64,
          .element = &pointee,
          .storage = static_cast<spv::StorageClass>(storage),
          .scalars = 1};
}

SpirvType Function(const SpirvModule& module, const Instruction& instruction) {
  SpirvType type = {.kind = Kind::kFunction, .element = &module.Type(instruction[0])};
  for (const Id id : instruction.From(1)) type.members.push_back(&module.Type(id));
  return type;
}

}  // namespace

std::optional<SpirvType> ReadType(const SpirvModule& module, const Instruction& instruction) {
  static const SpirvType not_yet_known;
  switch (instruction.op) {
    case OpTypeVoid:
      return SpirvType();
    case OpTypeBool:
      return SpirvType{.kind = Kind::kBool, .bits = 1, .scalars = 1};
    case OpTypeInt:
      return Number(instruction, Kind::kInt, 8);
    case OpTypeFloat:
      return FloatNumber(instruction);
    case OpTypeCooperativeMatrixKHR:
      return CooperativeMatrix(module, instruction);
    case OpTypeVector:
      return VectorOrMatrix(module, instruction, Kind::kVector);
    case OpTypeMatrix:
      return VectorOrMatrix(module, instruction, Kind::kMatrix);
    case OpTypeArray:
      return Array(module, instruction);
    case OpTypeRuntimeArray:
      return Sequence(Kind::kRuntimeArray, module.Type(instruction[0]), 0);
    case OpTypeStruct:
      return Struct(module, instruction);
    case OpTypeImage:
      return Image(module, instruction);
    case OpTypeSampler:
      return SpirvType{.kind = Kind::kSampler, .bits = 64, .scalars = 1};
    case OpTypeSampledImage:
      return SampledImage(module, instruction);
    case OpTypePointer:
      return Pointer(instruction[0], module.Type(instruction[1]));
    case OpTypeForwardPointer:
      return Pointer(instruction[1], not_yet_known);
    case OpTypeUntypedPointerKHR:
      return Pointer(instruction[0], not_yet_known);
    case OpTypeAccelerationStructureKHR:
      return SpirvType{.kind = Kind::kScene, .bits = 64, .scalars = 1};
    case OpTypeBufferEXT:
      return SpirvType{.kind = Kind::kBufferDescriptor};
    case OpTypeRayQueryKHR:
      return SpirvType{.kind = Kind::kRayQuery, .bits = 32, .scalars = kRayQueryWords};
    case OpTypeFunction:
      return Function(module, instruction);
    default:
      return std::nullopt;
  }
}

}  // namespace shrike::oracle
