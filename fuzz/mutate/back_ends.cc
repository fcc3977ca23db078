#include "fuzz/mutate/back_ends.h"

#include <algorithm>

#include "compiler/backend/vec4/backend.h"
#include "runtime/device/device_state.h"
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

// Blending in the shader reads an image.
bool Takes(Isa isa, const validate::Job& job) {
  const auto blends = [](const passes::Step& step) { return step.pass->moves == StateKind::kAttachments; };
  const validate::Recipe& recipe = job.recipe;
  if (isa == Isa::kVec4 && (recipe.write_spirv || (recipe.passes && std::ranges::any_of(*recipe.passes, blends))))
    return false;
  return Takes(isa, job.program);
}

bool Retarget(validate::Job& job, Isa isa) {
  if (!Takes(isa, job)) return false;
  if (!job.recipe.backend) job.recipe.backend.emplace();
  job.recipe.isa = isa;
  return true;
}

// Most programs are beyond vec4, so it gets most of the others.
void ChooseBackEnd(validate::Job& job, Random& random) {
  const bool vec4 = job.recipe.backend && !random.OneIn(3) && Takes(Isa::kVec4, job);
  job.recipe.isa = vec4 ? Isa::kVec4 : Isa::kGfx10;
}

}  // namespace shrike::fuzz
