// Offsets and addresses, seen through additions, multiplications and shifts by constants.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/passes/common/scalar.h"

namespace shrike::passes {

// term * factor + constant, which wraps at the offset's size. A constant has no term.
struct LinearOffset {
  Scalar term;
  uint64_t factor = 0;
  uint64_t constant = 0;
};

class LinearOffsets {
 public:
  explicit LinearOffsets(const ir::Shader& shader);

  LinearOffset Of(ir::Operand offset) const;

 private:
  const ir::Shader& shader_;
  ir::IdMap<ir::Value, std::optional<LinearOffset>> computed_;
};

// Gives a lowered access the address `offset + base`, in which `base` may be any number.
void SetAddress(ir::Shader& shader, ir::InstrId access, ir::Value offset, int64_t base);

}  // namespace shrike::passes
