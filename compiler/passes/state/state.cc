#include "compiler/passes/state/state.h"

#include "compiler/passes/pass.h"
#include "runtime/device/device_state.h"

namespace shrike::passes {
namespace {

// The passes may then rely on having state of their kind.
template <bool (*kRun)(PassContext&), StateKind kKind>
Pass MovingState(std::string_view name, std::string_view summary, const std::vector<Property>& needs = {}) {
  return {
      .name = name,
      .summary = summary,
      .run =
          [](PassContext& context) { return context.state != nullptr && context.state->Has(kKind) && kRun(context); },
      .needs = needs,
      .preserves = kKind == StateKind::kClipPlanes ? analysis::kNoAnalyses : analysis::kDominance,
      .float_exact = false,
      .moves = kKind};
}

}  // namespace

std::vector<Pass> StatePasses() {
  using enum Property;
  using enum StateKind;
  return {
      MovingState<LowerClip, kClipPlanes>(
          "lower_clip", "Computes the distances to user clip planes, or discards the fragments outside them.",
          {kNoReturns, kNoCalls, kNoIoDerefs}),
      MovingState<LowerTwoSidedColor, kTwoSidedColors>(
          "lower_two_sided_color", "Chooses between front and back colour inputs by facing.", {kNoCalls, kNoIoDerefs}),
      MovingState<LowerBlend, kAttachments>(
          "lower_blend", "Applies blending, logic ops and write masks, reading each attachment as an input attachment.",
          {kNoReturns, kNoCalls, kNoInitializers, kNoIoDerefs}),
      MovingState<LowerVertexFormats, kVertexFormats>("lower_vertex_formats",
                                                      "Unpacks vertex attributes from the bytes of their formats.",
                                                      {kNoCalls, kNoIoDerefs}),
      MovingState<RemapIoSlots, kSlotMap>("remap_io_slots",
                                          "Moves attributes and varyings to the slots of a slot map."),
      MovingState<LowerSamplerState, kTextures>(
          "lower_sampler_state", "Normalizes rectangle coordinates, clamps to the edge and swizzles texels.",
          {kNoCalls, kNoImageDerefs, kNoProjectors}),
      MovingState<LowerTxfMs, kMultisampledImages>(
          "lower_txf_ms", "Fetches samples from a single-sampled image, in which each pixel is a tile.",
          {kNoCalls, kNoImageDerefs}),
      MovingState<LowerAtomicCounters, kCounters>("lower_atomic_counters",
                                                  "Turns accesses to atomic counters into accesses to their buffers.",
                                                  {kNoCalls, kNoDerefs}),
      MovingState<ApplyDynamicOffsets, kDynamicBuffers>(
          "apply_dynamic_offsets", "Adds each dynamic buffer's offset to its accesses.", {kNoCalls, kNoDerefs}),
      MovingState<ApplyPipelineLayout, kLayout>("apply_pipeline_layout",
                                                "Turns sets and bindings into places in flat tables."),
      MovingState<LowerPushConstants, kPushConstants>("lower_push_constants",
                                                      "Reads push constants from a uniform buffer."),
  };
}

}  // namespace shrike::passes
