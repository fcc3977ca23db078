// SPIR-V's types. layout.h turns them into IR types.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/ir/declarations.h"
#include "compiler/spirv/instruction.h"
#include "runtime/device/cooperative_matrix.h"

namespace shrike::spirv {

struct Type {
  enum class Kind : uint8_t {
    // Leaves, which one IR value holds: a pointer as its address, an image, a sampler or a scene as its handle, and a
    // sampled
    // image as both handles.
    kBool,
    kInt,
    kFloat,
    kPointer,
    kImage,
    kSampler,
    kScene,
    kSampledImage,
    // Composites.
    kMatrix,
    kArray,
    kStruct,
    // Types without values.
    kRayQuery,
    kBufferDescriptor,
    kVoid,
    kFunction,
  };

  struct Image {
    ImageDim dim = ImageDim::k1D;
    ir::ImageUsage usage = ir::ImageUsage::kNone;
    bool depth = false;
    bool arrayed = false;
    bool multisampled = false;
    TexelKind texel = TexelKind::kFloat;
    // Whether a texel is one integer of 64 bits.
    bool is_wide = false;
    Format format = Format::kUndefined;
  };

  Kind kind = Kind::kVoid;
  Id id = 0;
  // Equal for types that differ only in signedness, decorations, or what their pointers and handles refer to.
  uint32_t form = 0;
  uint32_t depth = 0;
  // Whether a runtime array is part of the type.
  bool unsized = false;

  // Leaves. A vector has the kind of its components.
  ir::Shape shape;
  bool is_signed = false;
  // The IR sees only the bits of such a float. It is converted to be computed on.
  bool is_bfloat = false;
  // The component, column, element, pointee or image. Null for a pointer that is only declared forward so far.
  const Type* element = nullptr;
  // The number of components, columns, elements or members. 0 for a scalar and a runtime array.
  uint32_t length = 0;
  // A struct's members; a function's result and then its parameters.
  std::vector<const Type*> members;
  spv::StorageClass storage = {};
  Image image;
  // A cooperative matrix is the array of the components that one lane holds.
  std::optional<CooperativeShape> cooperative;

  bool is_leaf() const { return kind <= Kind::kSampledImage; }
  bool is_numeric() const { return kind <= Kind::kFloat; }
  bool is_vector() const { return is_numeric() && length != 0; }
  bool is_opaque() const { return kind >= Kind::kImage && kind <= Kind::kSampledImage; }
  bool is_composite() const { return kind >= Kind::kMatrix && kind <= Kind::kStruct; }
  // Its pointee is void.
  bool is_untyped() const { return kind == Kind::kPointer && element != nullptr && element->kind == Kind::kVoid; }
  const Type& without_arrays() const { return kind == Kind::kArray ? element->without_arrays() : *this; }
  const Type& child(uint32_t index) const { return kind == Kind::kStruct ? *members[index] : *element; }
};

}  // namespace shrike::spirv
