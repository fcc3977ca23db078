// The standard pipeline.
#include "compiler/passes/pass.h"

namespace shrike::passes {

void Simplify(const ir::Shader& shader, const ApplyStep& apply) { ApplyUntilStable("opt_dce", shader, apply); }

void Optimize(const ir::Shader& shader, const ApplyStep& apply) { Simplify(shader, apply); }

}  // namespace shrike::passes
