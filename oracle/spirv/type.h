// SPIR-V types, and layouts: where the parts of a type lie in one kind of memory.
#pragma once

#include <cstdint>
#include <vector>

#include "oracle/spirv/instruction.h"
#include "runtime/device/cooperative_matrix.h"
#include "runtime/device/image_state.h"

namespace shrike::oracle {

// The operands of OpTypeImage.
struct ImageType {
  spv::Dim dim = spv::Dim::Dim2D;
  bool depth = false;
  bool arrayed = false;
  bool multisampled = false;
  bool storage = false;  // Sampled is 2: a storage image, storage texel buffer or input attachment.
  spv::ImageFormat format = spv::ImageFormat::Unknown;

  // An input attachment has two dimensions. Unsupported for those that Vulkan lacks.
  ImageDim Dim() const;
};

struct SpirvType {
  enum class Kind : uint8_t {
    kVoid,
    kBool,
    kInt,
    kFloat,
    kBfloat,
    kVector,
    kMatrix,
    kCooperativeMatrix,  // The sequence of the components that one lane holds.
    kArray,
    kRuntimeArray,
    kStruct,
    kPointer,
    kImage,
    kSampler,
    kSampledImage,
    kScene,  // An acceleration structure.
    kBufferDescriptor,
    kRayQuery,
    kFunction,
  };

  Id id = 0;
  Kind kind = Kind::kVoid;
  // Of a scalar, or of the scalars in a vector or matrix. A Boolean has 1, and a pointer, image or sampler 64.
  uint8_t bits = 0;
  bool is_signed = false;
  // A vector's component, a matrix's column, an array's element, a pointer's pointee, an image's sampled type, a
  // sampled image's image, a function's result.
  const SpirvType* element = nullptr;
  // Of a vector, matrix or array.
  uint32_t length = 0;
  // Of a struct, or a function's parameters.
  std::vector<const SpirvType*> members;
  // Of a pointer.
  spv::StorageClass storage = spv::StorageClass::Function;
  // Of an image or sampled image.
  ImageType image;
  // Of a cooperative matrix.
  CooperativeShape shape;

  // How many scalars a value flattens to, at most 2^32. A pointer, image or sampler is one, a sampled image two (the
  // image, then the sampler), a ray query those of its state, and a runtime array none.
  uint64_t scalars = 0;
  uint32_t nesting = 0;

  bool IsSequence() const { return kind >= Kind::kVector && kind <= Kind::kRuntimeArray; }
  bool IsArray() const { return kind == Kind::kArray || kind == Kind::kRuntimeArray; }
  bool IsOpaque() const {
    return kind == Kind::kImage || kind == Kind::kSampler || kind == Kind::kSampledImage || kind == Kind::kScene;
  }
  // Its pointee is void.
  bool IsUntypedPointer() const { return kind == Kind::kPointer && element->kind == Kind::kVoid; }
  bool IsPhysicalPointer() const {
    return kind == Kind::kPointer && storage == spv::StorageClass::PhysicalStorageBuffer;
  }
  // The innermost element of a vector, matrix or array; otherwise the type itself.
  const SpirvType& Scalar() const { return IsSequence() ? element->Scalar() : *this; }
  // The bytes of a scalar or pointer in memory. A Boolean takes a word.
  uint32_t ScalarBytes() const { return bits < 8 ? 4 : bits / 8; }
};

// The type of each scalar of a value. Unsupported past kMaxValueScalars.
std::vector<const SpirvType*> Flatten(const SpirvType& type);

// A part of a composite value: its type, and the index of its first scalar in the flattened whole.
struct Part {
  const SpirvType* type = nullptr;
  uint32_t first = 0;
};

// Follows literal indices, as OpCompositeExtract does. Rejects an index that is out of range.
Part FindPart(const SpirvType& composite, std::span<const uint32_t> indices);

// One type in one kind of memory. Offsets count bytes, or scalars in an invocation's own variables.
struct Layout {
  struct Field {
    uint64_t offset = 0;
    const Layout* layout = nullptr;
  };

  const SpirvType* type = nullptr;
  // A vector, matrix or array: element I starts at I * stride. So a row-major matrix has the stride of a scalar, and
  // its columns have the MatrixStride.
  const Layout* element = nullptr;
  uint64_t stride = 0;
  // A struct's members.
  std::vector<Field> fields;
  // The end of the last scalar. A runtime array counts as empty.
  uint64_t size = 0;
};

// A scalar or pointer in a layout.
struct Leaf {
  uint64_t offset = 0;
  const SpirvType* type = nullptr;
};

// The leaves in the order of the flattened value, without those of runtime arrays. Unsupported past kMaxValueScalars.
std::vector<Leaf> Leaves(const Layout& layout);

}  // namespace shrike::oracle
