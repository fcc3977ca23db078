// Seeded images and samplers.
#pragma once

#include <span>

#include "oracle/inputs/builder.h"
#include "oracle/inputs/interface.h"
#include "runtime/device/image_state.h"

namespace shrike::oracle {

// Every FragCoord lies in a square of this many pixels.
inline constexpr uint32_t kFramebufferSide = 8;

// An image of the declared type that has a texel for every FragCoord or GlobalInvocationId.
ImageState ChooseImage(CaseBuilder& builder, const ImageNeed& need);

// Texels are independent of each other, so that a wrong coordinate, layer or level shows.
void FillImage(Numbers& numbers, const ImageState& state, std::span<uint8_t> bytes);

SamplerState ChooseSampler(Numbers& numbers, bool filterable);

}  // namespace shrike::oracle
