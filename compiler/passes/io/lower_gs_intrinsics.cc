// A geometry shader counts its vertices, of all streams together, and emits none past its declared maximum. So hardware
// that sets room aside for that many is safe from a shader that emits more.
#include <algorithm>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/ir/walk.h"
#include "compiler/passes/io/io.h"

namespace shrike::passes {

bool LowerGsIntrinsics(PassContext& context) {
  // No source language can spell this name, so it marks a shader that is lowered already.
  constexpr std::string_view kCounterName = "emitted vertices";
  ir::Shader& shader = context.shader;
  std::vector<ir::InstrId> emits = AllInstrs(shader);
  std::erase_if(emits, [&](ir::InstrId instr) { return shader[instr].op != ir::Op::kEmitVertex; });
  const auto is_counter = [&](ir::VarId var) { return shader[var].name == kCounterName; };
  if (emits.empty() || std::ranges::any_of(shader.variables.ids(), is_counter)) return false;

  const ir::VarId counter =
      shader.variables.Add({.name = std::string(kCounterName), .type = shader.types.Holding({32, 1})});
  ir::Builder builder(shader, StartOf(shader, FirstBlock(shader, shader[shader.entry].body)));
  builder.StoreVar(counter, builder.Int(0));
  // Backwards, so that an if splits only a short block.
  for (const ir::InstrId emit : std::views::reverse(emits)) {
    builder.cursor = Before(shader, emit);
    const ir::Value count = builder.LoadVar(counter);
    builder.PushIf(builder.Ult(count, builder.Int(shader.info.output_vertices)));
    shader.Place(emit, builder.cursor);
    builder.StoreVar(counter, builder.Iadd(count, builder.Int(1)));
  }
  return true;
}

}  // namespace shrike::passes
