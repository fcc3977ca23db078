// Gives SPIR-V types the offsets and strides that every IR type carries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>

#include "compiler/ir/type.h"
#include "compiler/spirv/decorations.h"
#include "compiler/spirv/type.h"

namespace shrike::spirv {

enum class Layout : uint8_t {
  kNatural,    // Packed, with each part padded and aligned to the size of its largest scalar.
  kExplicit,   // As Offset, ArrayStride, MatrixStride and RowMajor say, and natural where they are missing.
  kLocations,  // In a stage record, from the start of a location.
};

class Layouts {
 public:
  Layouts(ir::TypeTable& types, const Decorations& decorations) : types_(types), decorations_(decorations) {}

  ir::TypeId Lower(const Type& type, Layout layout) { return Find(type, layout, {}).type; }
  // The distance between the elements of an array of `type` that has no ArrayStride.
  uint32_t Stride(const Type& type, Layout layout) { return Find(type, layout, {}).stride; }

 private:
  // What a struct member says about the matrices in it.
  struct MatrixOrder {
    uint32_t stride = 0;
    bool row_major = false;
  };
  struct Lowered {
    ir::TypeId type;
    uint32_t alignment = 1;
    uint32_t stride = 0;
  };

  Lowered Find(const Type& type, Layout layout, MatrixOrder order);
  Lowered LowerLeaf(const Type& type, Layout layout);
  Lowered LowerMatrix(const Type& type, Layout layout, MatrixOrder order);
  Lowered LowerArray(const Type& type, Layout layout, MatrixOrder order);
  Lowered LowerStruct(const Type& type, Layout layout);

  ir::TypeTable& types_;
  const Decorations& decorations_;
  std::map<std::tuple<Id, Layout, uint32_t, bool>, Lowered> known_;
};

}  // namespace shrike::spirv
