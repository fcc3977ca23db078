// The numbers by which the text and binary forms name functions, variables, blocks and values.
#pragma once

#include <cstdint>

#include "compiler/ir/shader.h"

namespace shrike::ir {

// Numbers that depend only on order of appearance, unlike handles. Each counts from 1, so that 0 stands for none, and
// for anything that is not part of the shader. Values and blocks are counted function by function.
struct Numbering {
  explicit Numbering(const Shader& shader);

  IdMap<FunctionId, uint32_t> functions;
  IdMap<VarId, uint32_t> variables;
  IdMap<NodeId, uint32_t> blocks;
  IdMap<Value, uint32_t> values;
};

}  // namespace shrike::ir
