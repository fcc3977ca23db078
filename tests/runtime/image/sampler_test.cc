#include "runtime/image/sampler.h"

#include <gtest/gtest.h>

#include <bit>

#include "runtime/base/random.h"
#include "runtime/image/layout.h"

namespace shrike::image {
namespace {

constexpr SamplerState kNearest;
constexpr SamplerState kLinear = {Filter::kLinear, Filter::kLinear, Filter::kLinear};

float AsFloat(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

// An R32_SFLOAT image in which each texel holds its own index.
struct Ramp {
  explicit Ramp(const ImageState& shape) : state(shape) {
    state.format = FindFormat("R32_SFLOAT")->format;
    bytes.resize(ImageBytes(state));
    for (uint32_t i = 0; i < bytes.size() / 4; ++i) {
      StoreBits(bytes, 4 * i, 4, std::bit_cast<uint32_t>(static_cast<float>(i)));
    }
  }

  float Red(const SamplerState& sampler, const SampleRequest& request) const {
    return AsFloat(Sample(state, bytes, sampler, request).value()[0]);
  }

  ImageState state;
  Bytes bytes;
};

TEST(LayoutTest, PacksByLevelLayerAndPosition) {
  Ramp ramp({.extent = {4, 2, 1}, .layers = 3, .levels = 3});
  EXPECT_EQ(ramp.bytes.size(), (24 + 6 + 3) * 4);
  EXPECT_EQ(TexelOffset(ramp.state, 132, {.position = {1, 0}, .layer = 2, .level = 1}), (24 + 4 + 1) * 4);
  EXPECT_EQ(QuerySize(ramp.state, 1), (std::array<uint32_t, 4>{2, 1, 3, 0}));
  EXPECT_FALSE(QuerySize(ramp.state, 3));
  EXPECT_TRUE(Store(ramp.state, ramp.bytes, {.position = {3, 1}}, {7}));
  EXPECT_EQ(Fetch(ramp.state, ramp.bytes, {.position = {3, 1}}).value()[0], 7);

  const Ramp multisampled({.extent = {2, 2, 1}, .samples = 4});
  EXPECT_EQ(TexelOffset(multisampled.state, 64, {.position = {0, 1}, .sample = 3}), 11 * 4);
}

TEST(LayoutTest, RefusesWhatIsOutOfRange) {
  Ramp ramp({.extent = {4, 2, 1}, .levels = 2});
  for (const TexelAddress& address : std::to_array<TexelAddress>({{.position = {-1, 0}},
                                                                  {.position = {0, 2}},
                                                                  {.position = {2, 0}, .level = 1},
                                                                  {.layer = 1},
                                                                  {.level = 2},
                                                                  {.sample = 1}})) {
    EXPECT_FALSE(Fetch(ramp.state, ramp.bytes, address));
    EXPECT_FALSE(Store(ramp.state, ramp.bytes, address, {}));
  }
  EXPECT_FALSE(TexelOffset(ramp.state, 7, {.position = {1, 0}}));
  ramp.state.dim = ImageDim::kCube;
  EXPECT_EQ(CheckImage(ramp.state).error().message, "the image has faces that do not make cubes");
}

TEST(SamplerTest, AppliesEachAddressMode) {
  const Ramp ramp({.dim = ImageDim::k1D, .extent = {4, 1, 1}});
  // The texels at indices -6, -1, 4 and 9. The border is white.
  for (const auto& [mode, expected] : std::to_array<std::pair<AddressMode, std::array<float, 4>>>({
           {AddressMode::kRepeat, {2, 3, 0, 1}},
           {AddressMode::kMirroredRepeat, {2, 0, 3, 1}},
           {AddressMode::kClampToEdge, {0, 0, 3, 3}},
           {AddressMode::kClampToBorder, {1, 1, 1, 1}},
           {AddressMode::kMirrorClampToEdge, {3, 0, 3, 3}},
       })) {
    const SamplerState sampler = {.address = {mode}, .border = BorderColor::kOpaqueWhite};
    const auto at = [&](int32_t index) { return ramp.Red(sampler, {.offset = {index}}); };
    EXPECT_EQ((std::array{at(-6), at(-1), at(4), at(9)}), expected);
  }
}

TEST(SamplerTest, FiltersAlongEveryAxis) {
  const Ramp ramp({.dim = ImageDim::k3D, .extent = {2, 2, 2}});
  const SampleRequest request = {.coordinate = {0.375F, 0.5F, 0.625F}};
  EXPECT_EQ(ramp.Red(kLinear, request), 0.25F + 2 * 0.5F + 4 * 0.75F);
  EXPECT_EQ(ramp.Red(kNearest, request), 6);
  EXPECT_EQ(ramp.Red({.unnormalized = true}, {.coordinate = {1.5F, 0.5F, 1}}), 5);
}

TEST(SamplerTest, ChoosesLevelsAndLayers) {
  const Ramp ramp({.extent = {4, 4, 1}, .levels = 3});  // The levels start at 0, 16 and 20.
  EXPECT_EQ(ramp.Red(kNearest, {.lod = 0.5F}), 0);
  EXPECT_EQ(ramp.Red(kNearest, {.lod = 0.75F}), 16);
  EXPECT_EQ(ramp.Red(kNearest, {.lod = 9}), 20);
  EXPECT_EQ(ramp.Red({.mip_filter = Filter::kLinear}, {.lod = 1.25F}), 17);
  EXPECT_EQ(ramp.Red({.lod_bias = 3}, {.bias = -2}), 16);
  EXPECT_EQ(ramp.Red({.max_lod = 1}, {.lod = 2}), 16);
  EXPECT_EQ(ramp.Red(kNearest, {.min_lod = 2}), 20);
  const SampleRequest graded = {.gradients = Gradients{.dx = {0.25F, 0}, .dy = {0, -0.5F}}, .bias = 2};
  EXPECT_EQ(QueryLod(ramp.state, kLinear, graded), (std::array<float, 2>{2, 3}));

  const Ramp layers({.layers = 4});
  EXPECT_EQ(layers.Red(kNearest, {.layer = 1.5F}), 2);
  EXPECT_EQ(layers.Red(kNearest, {.layer = 2.5F}), 2);
  EXPECT_EQ(layers.Red(kNearest, {.layer = 7}), 3);
}

TEST(SamplerTest, ComparesBeforeFiltering) {
  const Ramp ramp({.extent = {2, 2, 1}});
  EXPECT_EQ(ramp.Red(kLinear, {.coordinate = {0.5F, 0.5F}, .reference = 1}), 0.75F);
  EXPECT_EQ(ramp.Red({.compare = CompareOp::kGreater}, {.coordinate = {0.5F, 0.5F}, .reference = 3.5F}), 1);
}

TEST(SamplerTest, GathersInVulkansOrder) {
  const Ramp ramp({.extent = {4, 4, 1}});
  const Texel texel = Gather(ramp.state, ramp.bytes, kNearest, {.coordinate = {0.5F, 0.5F}, .offset = {1}}, 0).value();
  EXPECT_EQ((std::array{AsFloat(texel[0]), AsFloat(texel[1]), AsFloat(texel[2]), AsFloat(texel[3])}),
            (std::array<float, 4>{10, 11, 7, 6}));
}

TEST(SamplerTest, SelectsCubeFaces) {
  const Ramp ramp({.dim = ImageDim::kCube, .extent = {2, 2, 1}, .layers = 12});
  // Each direction points at the top right texel of its face.
  const auto directions =
      std::to_array<std::array<float, 3>>({{2, 1, -1}, {-2, 1, 1}, {1, 2, -1}, {1, -2, 1}, {1, 1, 2}, {-1, 1, -2}});
  for (uint32_t face = 0; face < 6; ++face) {
    EXPECT_EQ(ramp.Red(kNearest, {.coordinate = directions[face], .layer = 1}), 24 + 4 * face + 1);
  }
  // The corner where texel 0 of +X, texel 3 of +Y and texel 1 of +Z meet.
  EXPECT_EQ(ramp.Red(kLinear, {.coordinate = {1, 1, 1}}), (0 + 11 + 17) / 3.0F);
  const SampleRequest graded = {.coordinate = {0, 0, -2}, .gradients = Gradients{.dx = {8, 0, 0}}};
  EXPECT_EQ(QueryLod(ramp.state, kLinear, graded).value()[1], 2);
}

TEST(SamplerTest, CubesHaveNoSeams) {
  const Ramp ramp({.dim = ImageDim::kCube, .extent = {4, 4, 1}, .layers = 6});
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const uint32_t axis = random.Below(3);
    SampleRequest request = {
        .coordinate = {random.Pick({-1.0F, 1.0F}), random.Pick({-1.0F, 1.0F}), random.Pick({-1.0F, 1.0F})}};
    request.coordinate[axis] = static_cast<float>(random.Between(-16, 16)) / 16;
    SampleRequest across = request;
    request.coordinate[(axis + 1) % 3] *= 1.00001F;
    across.coordinate[(axis + 2) % 3] *= 1.00001F;
    ASSERT_NEAR(ramp.Red(kLinear, request), ramp.Red(kLinear, across), 0.01);
  }
}

TEST(SamplerTest, AnyRequestGivesAMixOfTheTexels) {
  Random random(2);
  const auto any = [&] { return AsFloat(random.Pick<uint64_t>({random.Next(), 0, 0x7f800000, 0xffc00000, 1})); };
  const auto mode = [&] { return static_cast<AddressMode>(random.Below(5)); };
  const auto ramps =
      std::to_array<Ramp>({Ramp({.dim = ImageDim::k3D, .extent = {3, 2, 5}, .levels = 3}),
                           Ramp({.dim = ImageDim::kCube, .extent = {3, 3, 1}, .layers = 6, .levels = 2})});
  for (int i = 0; i < 4000; ++i) {
    const Ramp& ramp = ramps[i % 2];
    SamplerState sampler = random.Pick({kNearest, kLinear});
    sampler.address = {mode(), mode(), mode()};
    sampler.min_lod = any();
    sampler.max_lod = any();
    SampleRequest request = {.coordinate = {any(), any(), any()}, .layer = any(), .lod = any(), .bias = any()};
    request.offset[0] = static_cast<int32_t>(random.Next());
    if (random.OneIn(2)) request.gradients = {{any(), any(), any()}, {any(), any(), any()}};
    const float red = ramp.Red(sampler, request);
    ASSERT_GE(red, 0);
    ASSERT_LT(4 * red, ramp.bytes.size());
  }
  EXPECT_FALSE(Sample(ramps[0].state, ByteSpan(ramps[0].bytes).subspan(1), kNearest, {}));
  EXPECT_FALSE(Sample({}, ramps[0].bytes, kNearest, {}));
}

}  // namespace
}  // namespace shrike::image
