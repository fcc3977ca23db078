// A load, store, atomic or interpolation, apart from the place that it goes to.
#pragma once

#include <cstdint>

#include "compiler/spirv/writer/context.h"

namespace shrike::spirv::writer {

struct Access {
  enum class Kind : uint8_t { kLoad, kStore, kAtomic, kInterpolate };
  Kind kind = Kind::kLoad;
  ir::Shape shape;
  // Its `access` and `atomic`.
  ir::Attributes attrs;
  // For an interpolation, the offset in pixels.
  Term data;
  Term comparand;

  bool is_atomic() const { return kind == Kind::kAtomic || attrs.access == ir::Access::kAtomic; }
};

// A pointer to a scalar or a vector.
struct Cell {
  Id pointer = 0;
  Form form;
  spv::StorageClass storage = spv::StorageClass::Function;
};

// The cell has the access's shape, except that either may have words for the other's Booleans.
Term Perform(Context& context, const Cell& cell, const Access& access);

// Performs the access one component at a time, and joins the results.
Term ByComponent(Code& code, const Access& access, const std::function<Term(uint32_t, const Access&)>& perform);

}  // namespace shrike::spirv::writer
