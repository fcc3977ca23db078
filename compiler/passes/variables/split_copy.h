// What split_var_copies and lower_var_copies share.
#pragma once

#include <cstdint>
#include <functional>

#include "compiler/ir/builder.h"
#include "compiler/passes/common/growth.h"

namespace shrike::passes {

// Whether a copy of this type is taken apart: it is a struct, or an array of at most `max_scalars` scalars.
inline bool IsSplit(const ir::Type& type, uint32_t max_scalars) {
  return type.kind == ir::Type::Kind::kStruct || (type.kind == ir::Type::Kind::kArray && type.scalars <= max_scalars);
}

using CopyPart = std::function<void(ir::Value to, ir::Value from, const ir::Type& type)>;

// Builds derefs to the parts of two places that are not split further, and calls `copy` on each pair.
void SplitCopy(ir::Builder& builder, ir::Value to, ir::Value from, uint32_t max_scalars, const GrowthLimit& limit,
               const CopyPart& copy);

}  // namespace shrike::passes
