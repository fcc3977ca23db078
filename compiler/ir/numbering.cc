#include "compiler/ir/numbering.h"

#include "compiler/ir/walk.h"

namespace shrike::ir {

Numbering::Numbering(const Shader& shader) {
  // Each table grows once.
  variables[{shader.variables.size()}] = 0;
  blocks[{shader.node_limit()}] = 0;
  values[{shader.instr_limit()}] = 0;

  uint32_t num_variables = 0;
  for (const VarId var : shader.variables.ids()) variables[var] = ++num_variables;
  uint32_t num_functions = 0;
  for (const FunctionId function : shader.functions.ids()) {
    functions[function] = ++num_functions;
    uint32_t num_blocks = 0;
    uint32_t num_values = 0;
    for (const NodeId block : Blocks(shader, shader[function].body)) {
      blocks[block] = ++num_blocks;
      for (const InstrId instr : Instrs(shader, block)) {
        if (shader.shape(instr) != kNoResult) values[instr] = ++num_values;
      }
    }
  }
}

}  // namespace shrike::ir
