// The compiler without checks: the path that `shrike compile` and `shrike run` take, and that the checked pipeline
// must match.
#pragma once

#include <functional>

#include "compiler/ir/shader.h"
#include "compiler/passes/pass.h"
#include "runtime/base/error.h"
#include "validate/job/job.h"
#include "validate/subjects/subject.h"

namespace shrike::validate {

// Gives `apply` each pass that the job's subjects run, with prerequisites and lowerings.
void ApplyPassesOf(const Job& job, const ir::Shader& shader, const passes::ApplyStep& apply);

// Runs a step on its own: with fresh analyses, and without device state. Returns whether the shader changed.
bool RunAlone(const passes::Step& step, ir::Shader& shader);

// Whether the step has any of this state to take from the device.
bool MovesState(const passes::Step& step, const SharedState& state);

// For use between steps. Walks over a large shader wait for memory, and less so when its nodes lie close and in order.
void SweepIfSparse(ir::Shader& shader, analysis::Analyses& analyses);

struct Compiled {
  ir::Shader shader;
  Emitted emitted = {};
};

// The job's subjects must be our own.
Result<Compiled> CompileUnchecked(const Job& job, const CompileHooks& hooks = {}, SharedState state = {});

// A SPIR-V program itself, or IR written as SPIR-V after these passes. A failure abandons the enclosing Guard.
SpirvProgram AsSpirv(const Program& program, SubjectOptions passes = {});

// The front end's result, or a copy of an IR program.
Result<ir::Shader> ToIr(const Program& program);

}  // namespace shrike::validate
