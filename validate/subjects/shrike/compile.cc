#include "validate/subjects/shrike/compile.h"

#include "compiler/analysis/analyses.h"
#include "compiler/ir/clone.h"
#include "compiler/spirv/translate.h"
#include "runtime/device/device_state.h"
#include "validate/subjects/shrike/shrike.h"

namespace shrike::validate {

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

void ApplyPassesOf(const Job& job, const ir::Shader& shader, const passes::ApplyStep& apply) {
  for (const SubjectUse& use : job.subjects) OwnSubjects().Find(use.name).lower({job, use.options, shader, apply});
}

Result<Compiled> CompileUnchecked(const Job& job, const CompileHooks& hooks, SharedState state) {
  return Guard([&] {
    hooks.before_step(step::kFrontEnd);
    Compiled compiled{Unwrap(ToIr(job.program))};
    analysis::Analyses analyses(compiled.shader);
    const passes::ApplyStep apply = [&](const passes::Step& step) {
      hooks.before_step(step.pass->name);
      passes::RewriteLog log;
      const bool changed = RunStep(step, compiled.shader, analyses, log, &*state);
      if (const auto kind = step.pass->moves) state = SharedState(state->Without(*kind));
      if (hooks.after_pass) hooks.after_pass(step, changed, compiled.shader);
      if (changed) SweepIfSparse(compiled.shader, analyses);
      return changed;
    };
    for (const SubjectUse& use : job.subjects) {
      const Subject& subject = OwnSubjects().Find(use.name);
      subject.lower({job, use.options, compiled.shader, apply});
      if (subject.emit != nullptr) subject.emit(compiled.shader, use.options, hooks, compiled.emitted);
    }
    return compiled;
  });
}

SpirvProgram AsSpirv(const Program& program, SubjectOptions passes) {
  if (const auto* module = std::get_if<SpirvProgram>(&program)) return *module;
  const Job job = {program, {}, {PassesUse(std::move(passes)), {std::string(subject::kSpirvWriter)}}};
  return *Unwrap(CompileUnchecked(job)).emitted.spirv;
}

}  // namespace shrike::validate
