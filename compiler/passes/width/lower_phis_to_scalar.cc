// Each vector phi becomes scalar phis and a vec after them. The predecessors pick the components with movs.
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/width/width.h"

namespace shrike::passes {
namespace {

using ir::Value;

// A vec of new phis, which have no sources yet.
Value BuildScalarPhis(ir::Builder& builder, Value phi) {
  ir::Shader& shader = builder.shader;
  std::vector<ir::Operand> scalars;
  for (uint32_t i = 0; i < shader.shape(phi).components; ++i) {
    scalars.emplace_back(shader.Create(ir::Op::kPhi, {shader.shape(phi).bits, 1}, 0));
    shader.Place(scalars.back().value, Before(shader, phi));
  }
  return builder.Vec(scalars);
}

void AddSources(ir::Shader& shader, Value phi, Value vec) {
  for (uint32_t component = 0; component < shader.shape(phi).components; ++component) {
    for (uint32_t i = 0; i < shader[phi].num_srcs; ++i) {
      const ir::Src& src = shader.src(phi, i);
      const Value picked = ir::Builder(shader, EndOf(shader, src.predecessor)).Mov(Channel(src.value, component));
      shader.AddPhiSrc(shader.operand(vec, component), src.predecessor, picked);
    }
  }
}

bool LowerBlock(ir::Shader& shader, ir::NodeId block) {
  std::vector<Value> phis = Phis(shader, block);
  std::erase_if(phis, [&](Value phi) { return shader.shape(phi).components == 1; });
  // All vecs come first: the block may be its own predecessor, whose movs then read them.
  ir::Builder builder(shader, StartOf(shader, block));
  std::vector<Value> vecs;
  vecs.reserve(phis.size());
  for (const Value phi : phis) vecs.push_back(BuildScalarPhis(builder, phi));
  for (size_t i = 0; i < phis.size(); ++i) {
    AddSources(shader, phis[i], vecs[i]);
    shader.Replace(phis[i], vecs[i]);
  }
  return !phis.empty();
}

}  // namespace

bool LowerPhisToScalar(PassContext& context) {
  ir::Shader& shader = context.shader;
  bool changed = false;
  for (const ir::FunctionId function : shader.functions.ids()) {
    for (const ir::NodeId block : Blocks(shader, shader[function].body)) changed |= LowerBlock(shader, block);
  }
  return changed;
}

}  // namespace shrike::passes
