// What the text and binary readers share: building a function's body, in order, from input that may say anything.
// Whatever would make the tree unsound abandons the enclosing Guard; other mistakes are left to the validator.
#pragma once

#include <cstdint>
#include <string_view>

#include "compiler/ir/shader.h"

namespace shrike::ir {

Shape ReadShape(uint64_t bits, uint64_t components);
Op ReadOp(std::string_view name);
Attribute ReadAttribute(Op op, std::string_view name);
uint32_t ReadAttributeValue(Attribute attribute, std::string_view name);
uint32_t ReadAttributeValue(Attribute attribute, uint64_t number);

// Whether the op's result has a shape to be stated: it has a result, and that is not a deref.
inline bool HasStatedShape(const OpInfo& info) { return info.result.sizes != 0; }

class BodyReader {
 public:
  BodyReader(Shader& shader, FunctionId function);

  NodeId block() const { return block_; }

  // `shape` is ignored unless the op has a stated one. `num_srcs` counts the sources given, up to the last one present.
  InstrId Append(Op op, Shape shape, uint32_t num_srcs);
  void BeginIf(Value condition);
  void BeginLoop();
  // Ends the list that is open: a then-arm gives way to its else-arm. Returns false at the end of the body.
  bool EndList();

 private:
  Cursor End() const;
  void Enter(NodeId construct);

  Shader& shader_;
  NodeId block_;
  uint32_t depth_ = 0;
};

}  // namespace shrike::ir
