#include "compiler/passes/common/tree.h"

#include <algorithm>

#include "compiler/ir/walk.h"

namespace shrike::passes {
namespace {

using ir::NodeId;
using ir::NodeKind;

void CollectInsideOut(const ir::Shader& shader, NodeId parent, std::vector<NodeId>& found) {
  for (uint32_t arm = 0; arm < NumArms(shader[parent]); ++arm) {
    for (const NodeId child : Children(shader, parent, arm)) {
      if (shader[child].kind == NodeKind::kBlock) continue;
      CollectInsideOut(shader, child, found);
      found.push_back(child);
    }
  }
}

}  // namespace

uint32_t Depth(const ir::Shader& shader, NodeId node) {
  uint32_t depth = 0;
  for (node = shader[node].parent; node && shader[node].kind != NodeKind::kBody; node = shader[node].parent) ++depth;
  return depth;
}

uint32_t Height(const ir::Shader& shader, NodeId node) {
  uint32_t height = 0;
  for (uint32_t arm = 0; arm < NumArms(shader[node]); ++arm) {
    for (const NodeId child : Children(shader, node, arm)) {
      if (shader[child].kind != NodeKind::kBlock) height = std::max(height, Height(shader, child) + 1);
    }
  }
  return height;
}

std::vector<NodeId> ConstructsInsideOut(const ir::Shader& shader) {
  std::vector<NodeId> found;
  for (const ir::FunctionId function : shader.functions.ids()) CollectInsideOut(shader, shader[function].body, found);
  return found;
}

}  // namespace shrike::passes
