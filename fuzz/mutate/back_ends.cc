#include "fuzz/mutate/back_ends.h"

#include <algorithm>

#include "compiler/backend/vec4/backend.h"
#include "runtime/device/device_state.h"
#include "validate/isolate/blame.h"
#include "validate/judge/job_state.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {

namespace {

namespace subject = validate::subject;

bool IsBackEnd(const validate::SubjectUse& use) { return use.name == subject::kGfx10 || use.name == subject::kVec4; }

// A module on which the front end fails counts as taken, so that a target meets the failure.
bool Vec4Takes(const validate::Job& job) {
  // Blending in the shader reads an image.
  if (FindUse(job.subjects, subject::kSpirvWriter) != nullptr ||
      std::ranges::count(KindsMovedBy(job), StateKind::kAttachments) != 0)
    return false;
  if (const auto* shader = std::get_if<ir::Shader>(&job.program)) return vec4::CheckSupport(*shader).has_value();
  bool taken = true;
  validate::Blame().Catch([&] {
    if (const Result<ir::Shader> shader = validate::ToIr(job.program)) taken = vec4::CheckSupport(*shader).has_value();
  });
  return taken;
}

}  // namespace

bool SuitsBackEnd(const validate::Job& job) {
  return FindUse(job.subjects, subject::kVec4) == nullptr || Vec4Takes(job);
}

bool Retarget(validate::Job& job, std::string_view back_end) {
  if (back_end == subject::kVec4 && !Vec4Takes(job)) return false;
  if (FindUse(job.subjects, back_end) != nullptr) return true;
  DropBackEnd(job);
  job.subjects.insert(std::ranges::find(job.subjects, subject::kSpirvWriter, &validate::SubjectUse::name),
                      {std::string(back_end)});
  return true;
}

// Most programs are beyond vec4, so it gets most of the others.
void ChooseBackEnd(validate::Job& job, Random& random) {
  if (std::ranges::none_of(job.subjects, IsBackEnd)) return;
  if (random.OneIn(3) || !Retarget(job, subject::kVec4)) Retarget(job, subject::kGfx10);
}

void DropBackEnd(validate::Job& job) { std::erase_if(job.subjects, IsBackEnd); }

validate::SubjectOptions& PassesOf(validate::Job& job) {
  if (FindUse(job.subjects, subject::kPasses) == nullptr)
    job.subjects.insert(job.subjects.begin(), validate::PassesUse({}));
  return FindUse(job.subjects, subject::kPasses)->options;
}

}  // namespace shrike::fuzz
