#include "fuzz/mutate/back_ends.h"

#include "compiler/backend/vec4/backend.h"
#include "validate/pipeline/compile.h"
#include "validate/pipeline/report.h"

namespace shrike::fuzz {

using validate::Isa;

// A module on which the front end fails counts as taken, so that a target meets the failure.
bool Takes(Isa isa, const validate::Program& program) {
  if (isa == Isa::kGfx10) return true;
  if (const auto* shader = std::get_if<ir::Shader>(&program)) return vec4::CheckSupport(*shader).has_value();
  bool taken = true;
  validate::Blame().Catch([&] {
    if (const Result<ir::Shader> shader = validate::ToIr(program)) taken = vec4::CheckSupport(*shader).has_value();
  });
  return taken;
}

bool Retarget(validate::Job& job, Isa isa) {
  if (!Takes(isa, job.program)) return false;
  if (!job.recipe.backend) job.recipe.backend.emplace();
  job.recipe.isa = isa;
  return true;
}

// Most programs are beyond vec4, so it gets most of the others.
void ChooseBackEnd(validate::Job& job, Random& random) {
  const bool vec4 = job.recipe.backend && !random.OneIn(3) && Takes(Isa::kVec4, job.program);
  job.recipe.isa = vec4 ? Isa::kVec4 : Isa::kGfx10;
}

}  // namespace shrike::fuzz
