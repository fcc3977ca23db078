// Which types keep their members and elements apart. In the others, one byte may have two names.
#pragma once

#include <optional>

#include "compiler/ir/type.h"

namespace shrike::passes {

class DisjointTypes {
 public:
  explicit DisjointTypes(const ir::TypeTable& types) : types_(types) {}

  // Also false for parts that interleave, as the columns of a row-major matrix do.
  bool contains(ir::TypeId type);

 private:
  bool Decide(const ir::Type& type);

  const ir::TypeTable& types_;
  ir::IdMap<ir::TypeId, std::optional<bool>> known_;
};

}  // namespace shrike::passes
