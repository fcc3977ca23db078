// The compiler without checks: the path that `shrike compile` and `shrike run` take, and that the checked pipeline
// must match.
#pragma once

#include <functional>

#include "compiler/backend/backend.h"
#include "compiler/ir/shader.h"
#include "compiler/passes/pass.h"
#include "runtime/base/error.h"
#include "validate/finding/finding.h"
#include "validate/job/job.h"

namespace shrike::validate {

// Gives `apply` each step of the recipe, with prerequisites and the lowerings that its outputs need.
void FollowRecipe(const Recipe& recipe, const ir::Shader& shader, const passes::ApplyStep& apply);

// Runs a step on its own: with fresh analyses, and without device state. Returns whether the shader changed.
bool RunAlone(const passes::Step& step, ir::Shader& shader);

// Whether the step has any of this state to take from the device.
bool MovesState(const passes::Step& step, const SharedState& state);

// For use between steps. Walks over a large shader wait for memory, and less so when its nodes lie close and in order.
void SweepIfSparse(ir::Shader& shader, analysis::Analyses& analyses);

struct CompileHooks {
  StageListener before_stage = [](std::string_view) {};
  std::function<void(const passes::Step& step, bool changed, const ir::Shader& shader)> after_step = {};
};

struct Compiled {
  ir::Shader shader;
  // If the recipe has a back end.
  std::optional<backend::Output> machine = {};
  // If the recipe writes it.
  std::optional<SpirvProgram> spirv = {};
};

Result<Compiled> CompileUnchecked(const Program& program, const Recipe& recipe, const CompileHooks& hooks = {},
                                  SharedState state = {});

// The front end's result, or a copy of an IR program.
Result<ir::Shader> ToIr(const Program& program);

}  // namespace shrike::validate
