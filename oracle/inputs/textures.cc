#include "oracle/inputs/textures.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "runtime/image/format.h"
#include "runtime/image/layout.h"

namespace shrike::oracle {
namespace {

using Names = std::span<const std::string_view>;

// The first of each list is the most forgiving.
constexpr auto kSampledFloats = std::to_array<std::string_view>(
    {"R32G32B32A32_SFLOAT", "R16G16B16A16_SFLOAT", "R8G8B8A8_UNORM", "B8G8R8A8_UNORM", "R8G8B8A8_SRGB",
     "R8G8B8A8_SNORM", "A2B10G10R10_UNORM_PACK32", "B10G11R11_UFLOAT_PACK32", "E5B9G9R9_UFLOAT_PACK32"});
constexpr auto kStorageFloats =
    std::to_array<std::string_view>({"R32G32B32A32_SFLOAT", "R16G16B16A16_SFLOAT", "R8G8B8A8_UNORM"});
constexpr auto kDepths = std::to_array<std::string_view>({"D32_SFLOAT", "D16_UNORM"});
constexpr auto kInts = std::to_array<std::string_view>({"R32G32B32A32_SINT", "R16G16B16A16_SINT", "R8G8B8A8_SINT"});
constexpr auto kUints = std::to_array<std::string_view>({"R32G32B32A32_UINT", "R16G16B16A16_UINT", "R8G8B8A8_UINT"});
constexpr auto kLongInts = std::to_array<std::string_view>({"R64_SINT"});
constexpr auto kLongUints = std::to_array<std::string_view>({"R64_UINT"});

Names CandidateFormats(const ImageNeed& need) {
  if (need.kind == TexelKind::kFloat) {
    if (need.storage || need.dim == ImageDim::kBuffer) return kStorageFloats;
    return need.depth ? Names(kDepths) : kSampledFloats;
  }
  if (need.bits == 64) return need.kind == TexelKind::kInt ? kLongInts : kLongUints;
  // A store of an integer that its channel cannot hold is undefined.
  const Names names = need.kind == TexelKind::kInt ? kInts : kUints;
  return need.storage ? names.first(1) : names;
}

Format ChooseFormat(Numbers& numbers, const ImageNeed& need) {
  if (image::FindFormat(need.format) != nullptr) return need.format;
  const Names names = CandidateFormats(need);
  return image::FindFormat(numbers.recipe().varied ? numbers.random().Pick(names) : names[0])->format;
}

// The invocations' coordinates along an axis are all below this.
uint32_t LaunchExtent(CaseBuilder& builder, uint32_t axis) {
  const Case& launch = builder.launch();
  if (kRayStages.contains(launch.stage))
    return axis == 1 ? (launch.invocations + kFramebufferSide - 1) / kFramebufferSide : 1;
  if (!TraitsOf(launch.stage).has_workgroups) return 1;
  return builder.launch().workgroups[axis] * builder.interface().workgroup_size[axis];
}

std::array<uint32_t, 3> ChooseExtent(CaseBuilder& builder, const ImageNeed& need) {
  const Recipe& recipe = builder.recipe();
  if (need.dim == ImageDim::kBuffer) {
    return {static_cast<uint32_t>(builder.InvocationCount()) * recipe.elements_per_invocation + recipe.spare_elements,
            1, 1};
  }
  const bool flat = need.dim == ImageDim::k1D || need.dim == ImageDim::k2D;
  // Only a flat image is worth the room for coordinates well past the launch, and sooner if it can be written.
  const uint32_t scale = flat ? std::clamp(recipe.elements_per_invocation / (need.storage ? 1 : 2), 1U, 4U) : 1;
  std::array<uint32_t, 3> extent = {1, 1, 1};
  for (uint32_t axis = 0; axis < image::AxisCount(need.dim); ++axis) {
    const uint32_t least = flat || need.storage ? std::max(kFramebufferSide, LaunchExtent(builder, axis)) : 4;
    extent[axis] = std::max(least * scale, flat ? recipe.wishes.image_side : 0) +
                   (recipe.varied ? builder.random().Pick({0, 0, 1, 2, 4}) : 0);
  }
  if (need.dim == ImageDim::kCube) extent[0] = extent[1] = std::max(extent[0], extent[1]);
  return extent;
}

}  // namespace

ImageState ChooseImage(CaseBuilder& builder, const ImageNeed& need) {
  ImageState state = {.format = ChooseFormat(builder.numbers(), need), .dim = need.dim};
  state.extent = ChooseExtent(builder, need);
  if (need.dim == ImageDim::kBuffer) return state;
  state.unbound = builder.interface().asks_residency && !need.storage && builder.random().OneIn(3);
  if (need.dim == ImageDim::kCube) {
    state.layers = need.arrayed ? 12 : 6;
  } else if (need.dim != ImageDim::k3D && need.arrayed) {
    state.layers = std::max(4U, LaunchExtent(builder, 2));
  }
  if (need.multisampled && need.dim == ImageDim::k2D) {
    state.samples = 8;
  } else if (!need.storage && !need.input_attachment) {
    const auto all = static_cast<uint32_t>(std::bit_width(std::ranges::max(state.extent)));
    state.levels = builder.recipe().varied && builder.random().OneIn(4) ? all - 1 : all;
  }
  return state;
}

void FillImage(Numbers& numbers, const ImageState& state, std::span<uint8_t> bytes) {
  const image::FormatInfo& format = *image::FindFormat(state.format);
  const bool is_signed = format.channels[0].numeric == image::Numeric::kSfloat && !format.depth;
  const auto next = [&]() -> uint64_t {
    if (format.kind != TexelKind::kFloat) return numbers.Integer(format.value_bits, format.kind == TexelKind::kInt);
    // Depths fall between the small floats, so that comparisons with them are seldom ties.
    if (format.depth) return FloatBits((2 * numbers.random().Below(64) + 1) / 128.0, format.value_bits);
    return FloatBits(is_signed ? numbers.SmallFloat() : numbers.random().Between(2, 32) / 32.0, format.value_bits);
  };
  const uint32_t size = image::ImageBytes(state);
  for (uint32_t offset = 0; offset < size; offset += format.bytes) {
    image::Texel texel = {};
    std::generate_n(texel.begin(), format.channel_count, next);
    image::EncodeTexel(format, texel, bytes.subspan(offset));
  }
}

// A linear filter is continuous, so an inexact coordinate gives a narrow result even at the edge of a texel.
SamplerState ChooseSampler(Numbers& numbers, bool filterable) {
  Random& random = numbers.random();
  const bool varied = numbers.recipe().varied;
  const auto filter = [&] { return !filterable || (varied && random.OneIn(4)) ? Filter::kNearest : Filter::kLinear; };
  SamplerState sampler = {.mag_filter = filter(), .min_filter = filter(), .mip_filter = filter()};
  if (!varied) return sampler;
  using enum AddressMode;
  for (AddressMode& mode : sampler.address) {
    mode = random.Pick({kRepeat, kRepeat, kMirroredRepeat, kMirroredRepeat, kClampToEdge, kClampToBorder});
  }
  sampler.border = random.Pick({BorderColor::kTransparentBlack, BorderColor::kOpaqueBlack, BorderColor::kOpaqueWhite});
  sampler.compare =
      random.Pick({CompareOp::kLess, CompareOp::kLessOrEqual, CompareOp::kGreater, CompareOp::kGreaterOrEqual});
  sampler.lod_bias = random.Pick({0.0F, 0.0F, -0.375F, 0.625F, 1.25F});
  if (random.OneIn(8)) sampler.min_lod = 0.75F;
  if (random.OneIn(8)) sampler.max_lod = 1.25F;
  return sampler;
}

}  // namespace shrike::oracle
