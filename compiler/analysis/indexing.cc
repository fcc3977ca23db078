#include "compiler/analysis/indexing.h"

#include "compiler/ir/walk.h"

namespace shrike::analysis {

Indexing::Indexing(const ir::Shader& shader) {
  for (const ir::FunctionId function : shader.functions.ids()) Visit(shader, shader[function].body);
}

uint32_t Indexing::Next(uint32_t handle) {
  order_.push_back(handle);
  return order_.size();
}

void Indexing::Visit(const ir::Shader& shader, ir::NodeId node) {
  nodes_[node].begin = Next(node.index);
  for (const ir::InstrId instr : Instrs(shader, node)) {
    positions_[instr] = Next(instr.index);
    if (shader.shape(instr) != ir::kNoResult) values_.push_back(instr);
  }
  if (const ir::NodeId next = shader[node].next; next && shader[next].condition) {
    positions_[shader[next].condition] = Next(shader[next].condition.index);
  }
  for (uint32_t arm = 0; arm < NumArms(shader[node]); ++arm) {
    for (const ir::NodeId child : Children(shader, node, arm)) Visit(shader, child);
  }
  nodes_[node].end = Next(node.index);
}

}  // namespace shrike::analysis
