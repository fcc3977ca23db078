// The values that new code may use at one place, and ways to get one of any shape from them.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/ir/builder.h"
#include "runtime/base/random.h"

namespace shrike::fuzz {

// A number that compilers tend to treat specially.
uint64_t EdgeInteger(Random& random, uint32_t bits);
// The bits of a float: mostly a small dyadic number, which keeps results exact.
uint64_t EdgeFloat(Random& random, uint32_t bits);

// Whether the value is a handle or an address, whose bits differ from engine to engine.
bool IsOpaque(const ir::Shader& shader, ir::Value value);

class ValuePool {
 public:
  ValuePool(ir::Builder& builder, Random& random) : b_(builder), random_(random) {}

  // Adds the nearest values that dominate the builder's cursor.
  void AddDominating();
  ir::Value Add(ir::Value value);
  // For leaving a scope: drops all but the first `size` values.
  size_t size() const { return values_.size(); }
  void Shrink(size_t size) { values_.resize(size); }

  // These may build conversions and constants.
  ir::Operand Integer(ir::Shape shape);
  ir::Operand Float(ir::Shape shape);
  ir::Operand Condition() { return Integer({1, 1}); }
  // A word below `limit`, which is a power of two.
  ir::Value Index(uint32_t limit);

 private:
  // Favours recent values. None if there is no value of this size and sort.
  ir::Value Pick(uint32_t bits, bool floating);
  ir::Operand Swizzled(ir::Value value, uint32_t components);
  ir::Value Constant(ir::Shape shape, bool floating);

  ir::Builder& b_;
  Random& random_;
  std::vector<ir::Value> values_;
};

}  // namespace shrike::fuzz
