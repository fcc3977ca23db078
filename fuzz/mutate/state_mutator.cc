#include "fuzz/mutate/state_mutator.h"

#include <algorithm>

#include "fuzz/mutate/back_ends.h"
#include "fuzz/mutate/job_mutator.h"
#include "runtime/state/check_state.h"
#include "validate/judge/job_state.h"

namespace shrike::fuzz {
namespace {

template <typename Enum>
void RedrawEnum(Enum& value, Enum last, Random& random) {
  value = static_cast<Enum>(random.Below(std::to_underlying(last) + 1));
}

void VaryAttachment(Attachment& attachment, Random& random) {
  BlendEquation& equation = (random.OneIn(2) ? attachment.color : attachment.alpha).emplace();
  RedrawEnum(equation.op, BlendOp::kMax, random);
  RedrawEnum(equation.src, BlendFactor::kOneMinusSrc1Alpha, random);
  RedrawEnum(equation.dst, BlendFactor::kSrcAlphaSaturate, random);
  attachment.logic.reset();
  if (random.OneIn(4)) RedrawEnum(attachment.logic.emplace(), LogicOp::kSet, random);
  if (random.OneIn(4)) attachment.masked = random.Below(16);
}

// Changes choices that need no other data. Returns whether the case could take that.
bool VaryState(Case& launch, Random& random) {
  const SharedState old = launch.state;
  DeviceState state = *old;
  if (state.clip_planes != 0) state.clip_planes = random.Between(1, (1 << kMaxClipPlanes) - 1);
  if (!state.attachments.empty()) VaryAttachment(state.attachments[random.Below(state.attachments.size())], random);
  for (VertexFormat& attribute : state.vertex_formats) {
    if (random.OneIn(state.vertex_formats.size()))
      attribute = {attribute.location, random.Pick(image::AllFormats()).format};
  }
  for (TextureState& texture : state.textures) {
    if (texture.swizzles()) RedrawEnum(texture.swizzle[random.Below(4)], ComponentSwizzle::kA, random);
  }
  for (MultisampledImage& image : state.multisampled_images) std::swap(image.tile_width, image.tile_height);
  launch.state = SharedState(std::move(state));
  if (!state::CheckState(launch)) launch.state = old;
  return launch.state != old;
}

}  // namespace

void MutateState(validate::Job& job, Random& random) {
  if (job.cases.size() == 1 && !random.OneIn(4) && VaryState(job.cases.front(), random)) return;
  if (!RenewCase(job, random)) return;
  std::vector<StateKind> kinds = validate::AllStateKinds();
  std::erase_if(kinds, [&](StateKind) { return random.OneIn(3); });
  if (!validate::AddState(job.program, kinds, random.Next(), job.cases)) return;

  validate::SubjectOptions& steps = PassesOf(job);
  std::erase_if(steps, [](const std::string& text) {
    const Result<passes::Step> step = passes::ParseStep(text);
    return !step || step->pass->moves.has_value();
  });
  // Now and then some state stays with the device.
  for (const passes::Pass& pass : passes::AllPasses()) {
    if (!pass.moves || !job.cases.front().state->Has(*pass.moves) || random.OneIn(8)) continue;
    steps.insert(steps.begin() + random.Below(steps.size() + 1), std::string(pass.name));
  }
}

bool HoldsDynamicOffsets(const Case& launch, const Descriptor& descriptor) {
  return !launch.state->dynamic_buffers.empty() && descriptor.set == launch.state->driver_set &&
         descriptor.binding == driver_binding::kDynamicOffsets;
}

}  // namespace shrike::fuzz
