#include "compiler/passes/common/counted_loop.h"

#include "compiler/ir/walk.h"

namespace shrike::passes {

void BuildCountedLoop(ir::Builder& builder, uint32_t count, const std::function<void(ir::Value index)>& body) {
  ir::Shader& shader = builder.shader;
  const ir::Value zero = builder.Int(0);
  const ir::NodeId loop = builder.PushLoop();
  // The index becomes a phi once the loop's last block is known.
  const ir::Value placeholder = builder.Undef({32, 1});
  body(placeholder);
  const ir::Value next = builder.Iadd(placeholder, builder.Int(1));
  builder.PushIf(builder.Uge(next, builder.Int(count)));
  builder.Jump(ir::Op::kBreak);

  const ir::Value index = builder.Phi(FirstBlock(shader, loop), {32, 1});
  shader.AddPhiSrc(index, shader[loop].previous, zero);
  shader.AddPhiSrc(index, LastBlock(shader, loop), next);
  shader.Replace(placeholder, index);
  builder.Pop(loop);
}

}  // namespace shrike::passes
