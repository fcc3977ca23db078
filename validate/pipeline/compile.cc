#include "validate/pipeline/compile.h"

#include "compiler/analysis/analyses.h"
#include "compiler/ir/clone.h"
#include "compiler/spirv/translate.h"
#include "compiler/spirv/writer/write.h"
#include "runtime/device/device_state.h"
#include "validate/pipeline/machine.h"

namespace shrike::validate {

void FollowRecipe(const Recipe& recipe, const ir::Shader& shader, const passes::ApplyStep& apply) {
  if (recipe.passes) {
    for (const passes::Step& step : *recipe.passes) ApplyWithPrerequisites(step, shader, apply);
  } else {
    passes::Optimize(shader, apply);
  }
  if (recipe.backend) LowerForMachine(shader, recipe, apply);
  if (recipe.write_spirv) spirv::PrepareForWriting(shader, apply);
}

bool RunAlone(const passes::Step& step, ir::Shader& shader) {
  analysis::Analyses analyses(shader);
  passes::RewriteLog log;
  return RunStep(step, shader, analyses, log);
}

bool MovesState(const passes::Step& step, const SharedState& state) {
  return step.pass->moves && state->Has(*step.pass->moves);
}

void SweepIfSparse(ir::Shader& shader, analysis::Analyses& analyses) {
  constexpr uint32_t kLarge = 10'000;
  if (shader.instr_limit() < kLarge) return;
  uint32_t erased = 0;
  for (ir::InstrId instr = {0}; instr.index < shader.instr_limit(); ++instr.index)
    erased += shader.alive(instr) ? 0 : 1;
  if (erased < shader.instr_limit() / 3) return;
  Sweep(shader);
  analyses.Invalidate();
}

Result<ir::Shader> ToIr(const Program& program) {
  if (const auto* module = std::get_if<SpirvProgram>(&program)) return spirv::Translate(*module);
  return std::get<ir::Shader>(program);
}

Result<Compiled> CompileUnchecked(const Program& program, const Recipe& recipe, const CompileHooks& hooks,
                                  SharedState state) {
  return Guard([&] {
    hooks.before_stage(stage::kFrontEnd);
    Compiled compiled{Unwrap(ToIr(program))};
    analysis::Analyses analyses(compiled.shader);
    FollowRecipe(recipe, compiled.shader, [&](const passes::Step& step) {
      hooks.before_stage(step.pass->name);
      passes::RewriteLog log;
      const bool changed = RunStep(step, compiled.shader, analyses, log, &*state);
      if (const auto kind = step.pass->moves) state = SharedState(state->Without(*kind));
      if (hooks.after_step) hooks.after_step(step, changed, compiled.shader);
      if (changed) SweepIfSparse(compiled.shader, analyses);
      return changed;
    });
    if (recipe.backend) compiled.machine = Unwrap(CompileToMachine(compiled.shader, recipe, hooks.before_stage));
    if (recipe.write_spirv) {
      hooks.before_stage(stage::kSpirvWriter);
      compiled.spirv = Unwrap(spirv::Write(compiled.shader));
    }
    return compiled;
  });
}

}  // namespace shrike::validate
