// The types of variables and derefs. SSA values have only a Shape.
//
// Every type carries its layout, so any variable can be seen as bytes and any deref as an offset. That makes a matrix
// an array of vectors (if it is row-major, the vectors have the large stride), and a stage input a type whose offsets
// and strides follow the record layout of runtime/device/stage.h.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "compiler/ir/id.h"
#include "compiler/ir/pool.h"
#include "runtime/base/limits.h"

namespace shrike::ir {

inline constexpr uint32_t kMaxComponents = 4;

// What there is to know of an SSA value: 1 to 4 components of 1, 8, 16, 32 or 64 bits.
struct Shape {
  uint8_t bits = 0;
  uint8_t components = 0;

  constexpr Shape() = default;
  constexpr Shape(uint32_t bit_size, uint32_t count) : bits(bit_size), components(count) {}
  bool operator==(const Shape&) const = default;
};

// The shape of an instruction that has no result.
inline constexpr Shape kNoResult;
// The shape of a deref. Only derefs, calls and the intrinsics that say so can take one.
inline constexpr Shape kPointer(0, 1);

constexpr bool IsBitSize(uint32_t bits) { return bits == 1 || bits == 8 || bits == 16 || bits == 32 || bits == 64; }
// The bytes that one component takes in memory. A Boolean is a word: 0 or 1 when stored, true when it is not 0.
constexpr uint32_t MemoryBytes(uint32_t bits) { return bits == 1 ? 4 : bits / 8; }
constexpr uint64_t BitMask(uint32_t bits) { return bits >= 64 ? UINT64_MAX : (uint64_t{1} << bits) - 1; }

// How a scalar's bits are meant. This guides the making of inputs; it changes no instruction's meaning.
enum class ScalarKind : uint8_t { kUint, kInt, kFloat, kBool };

struct Member {
  uint32_t offset = 0;
  TypeId type;

  auto operator<=>(const Member&) const = default;
};

struct Type {
  enum class Kind : uint8_t { kScalar, kVector, kArray, kStruct };
  Kind kind = Kind::kScalar;
  // Scalars and vectors.
  ScalarKind scalar = ScalarKind::kUint;
  uint8_t bits = 0;
  // Vectors and arrays. A runtime array has length 0.
  TypeId element;
  uint32_t length = 0;
  uint32_t stride = 0;
  // Structs.
  std::vector<Member> members;

  // The bytes from the start to the end of the last scalar, and the number of scalars. A runtime array has none.
  uint32_t size = 0;
  uint32_t scalars = 0;
  uint32_t depth = 0;
  // Offsets and strides are multiples of this: the size of the largest scalar, or 4 if that is less.
  uint32_t alignment = 1;
  // Whether a runtime array is part of the type.
  bool unsized = false;

  // Whether load_deref and store_deref can move a whole value of this type, and that value's shape.
  bool is_leaf() const { return kind == Kind::kScalar || kind == Kind::kVector; }
  Shape shape() const { return {bits, kind == Kind::kVector ? length : 1}; }

  // Members, elements and components alike.
  uint32_t num_children() const { return kind == Kind::kStruct ? static_cast<uint32_t>(members.size()) : length; }
  Member child(uint32_t index) const {
    return kind == Kind::kStruct ? members[index] : Member{index * stride, element};
  }

  auto operator<=>(const Type&) const = default;
};

// Equal types get equal handles. Making a type that is malformed or past a limit abandons the enclosing Guard.
class TypeTable {
 public:
  TypeId Scalar(ScalarKind kind, uint32_t bits);
  // Stride 0 stands for the element's size, aligned. One component gives the scalar itself.
  TypeId Vector(TypeId scalar, uint32_t components, uint32_t stride = 0);
  TypeId Array(TypeId element, uint32_t length, uint32_t stride = 0);
  TypeId Struct(std::vector<Member> members);
  // Unsigned or Boolean storage for a value of this shape.
  TypeId Holding(Shape shape);

  const Type& operator[](TypeId id) const { return types_[id]; }
  bool alive(TypeId id) const { return types_.alive(id); }

 private:
  TypeId Sequence(Type::Kind kind, TypeId element, uint32_t length, uint32_t stride);
  TypeId Intern(Type type, uint64_t size, uint64_t scalars);

  Pool<Type, 16> types_;
  std::map<Type, TypeId> ids_;
};

// Whether copy_deref can copy between the types: they differ at most in layout and scalar kinds, and have a size.
bool HaveSameStructure(const TypeTable& types, TypeId a, TypeId b);

}  // namespace shrike::ir
