#include "oracle/inputs/make_case.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <set>

#include "runtime/image/format.h"
#include "runtime/store/check_case.h"

namespace shrike::oracle {
namespace {

using enum DataType::Kind;
using ::testing::HasSubstr;

constexpr std::array kStages = {Stage::kVertex,   Stage::kTessControl, Stage::kTessEval,
                                Stage::kGeometry, Stage::kFragment,    Stage::kCompute};

uint32_t WordAt(const Case& launch, MemoryId memory, uint32_t offset) {
  return static_cast<uint32_t>(LoadBits(launch.contents.at(memory), offset, 4));
}
uint32_t InputWord(const Case& launch, uint32_t record, uint32_t slot) {
  return WordAt(launch, launch.inputs->memory, record * launch.inputs->stride + slot);
}
float InputFloat(const Case& launch, uint32_t record, uint32_t slot) {
  return std::bit_cast<float>(InputWord(launch, record, slot));
}

// Two float inputs, of which the second is flat, an output, a buffer with a runtime array, and some images.
Interface Typical(Stage stage) {
  Interface interface = {.stage = stage,
                         .workgroup_size = {5, 2, 1},
                         .invocations_per_primitive = 3,
                         .vertices_per_primitive = 3,
                         .max_emitted_vertices = 4,
                         .prints = true};
  const DataTypeId vector = interface.AddType({.kind = kFloat, .count = 4});
  const DataTypeId array = interface.AddType({.kind = kArray, .count = 0, .stride = 16, .element = vector});
  interface.inputs = interface.vertex_inputs = {{LocationOffset(0), vector}, {LocationOffset(1), vector, true}};
  interface.outputs = interface.patch_outputs = {{LocationOffset(2), vector}};
  interface.push_constants = {vector};
  interface.resources = {
      {.binding = 4, .buffer = interface.AddType({.kind = kStruct, .fields = {{32, array}}})},
      {.binding = 1, .count = 0, .image = ImageNeed{.arrayed = true}},
      {.binding = 1, .sampler = true},
      {.set = 1, .image = ImageNeed{.dim = ImageDim::kCube, .depth = true}, .sampler = true},
      {.set = 2, .image = ImageNeed{.multisampled = true, .kind = TexelKind::kInt, .input_attachment = true}},
  };
  return interface;
}

TEST(MakeCaseTest, EveryStageAndStyleGivesAWellFormedCase) {
  for (const Stage stage : kStages) {
    for (const InputStyle style : kInputStyles) {
      for (uint64_t seed = 0; seed < 4; ++seed) {
        const Case launch = MakeCase(Typical(stage), seed, style).value();
        const Result<void> checked = CheckCase(launch);
        ASSERT_TRUE(checked) << checked.error().message;
        EXPECT_TRUE(launch == MakeCase(Typical(stage), seed, style).value());
        EXPECT_FALSE(launch == MakeCase(Typical(stage), seed + 4, style).value());
      }
    }
  }
}

TEST(MakeCaseTest, DescriptorsServeAllVariablesOfTheirBinding) {
  const Case launch = MakeCase(Typical(Stage::kCompute), 0, InputStyle::kMixed).value();
  const auto descriptor = [&](uint32_t set, uint32_t binding, uint32_t element) {
    return launch.descriptors[launch.FindDescriptor(set, binding, element).value()];
  };
  EXPECT_TRUE(descriptor(0, 1, 7).sampler);
  EXPECT_GT(descriptor(0, 1, 7).image->layers, 1);
  EXPECT_GT(descriptor(0, 1, 7).image->levels, 1);
  EXPECT_TRUE(image::FindFormat(descriptor(1, 0, 0).image->format)->depth);
  EXPECT_EQ(image::FindFormat(descriptor(2, 0, 0).image->format)->kind, TexelKind::kInt);
  const uint32_t invocations = launch.workgroups[0] * launch.workgroups[1] * 10;
  EXPECT_GT(invocations, 10);
  EXPECT_GE(descriptor(0, 4, 0).size, 32 + 16 * invocations);
}

TEST(MakeCaseTest, QuadsAreAffineAndCoverDistinctPixels) {
  uint32_t helpers = 0;
  uint32_t slopes = 0;
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Case launch = MakeCase(Typical(Stage::kFragment), seed, InputStyle::kMixed).value();
    EXPECT_GT(launch.invocations, kDefaultSubgroupSize);
    std::set<std::pair<float, float>> pixels;
    for (uint32_t i = 0; i < launch.invocations; ++i) {
      const uint32_t first = i & ~3U;
      pixels.emplace(InputFloat(launch, i, 0), InputFloat(launch, i, 4));
      EXPECT_EQ(InputFloat(launch, i, 0), InputFloat(launch, first, 0) + (i & 1));
      EXPECT_EQ(InputFloat(launch, i, 4), InputFloat(launch, first, 4) + (i >> 1 & 1));
      EXPECT_EQ(InputWord(launch, i, LocationOffset(1, 2)), InputWord(launch, first, LocationOffset(1, 2)));
      helpers += InputWord(launch, i, slot::kHelperInvocation);
      const auto smooth = [&](uint32_t lane) { return InputFloat(launch, first + lane, LocationOffset(0, i & 3)); };
      if (!std::isfinite(smooth(0))) continue;
      EXPECT_EQ(smooth(1) - smooth(0), smooth(3) - smooth(2));
      slopes += smooth(1) != smooth(0) ? 1 : 0;
    }
    EXPECT_EQ(pixels.size(), launch.invocations);
  }
  EXPECT_GT(helpers, 0);
  EXPECT_GT(slopes, 100);
}

TEST(MakeCaseTest, PatchesShareTheirInputs) {
  const Case launch = MakeCase(Typical(Stage::kTessEval), 0, InputStyle::kMixed).value();
  for (uint32_t i = 0; i < launch.invocations; ++i) {
    const uint32_t patch = i / launch.invocations_per_primitive;
    EXPECT_EQ(InputWord(launch, i, slot::kPrimitiveId), patch);
    EXPECT_EQ(InputWord(launch, i, slot::kPatchVertices), launch.vertices_per_primitive);
    EXPECT_EQ(InputWord(launch, i, LocationOffset(0)),
              InputWord(launch, patch * launch.invocations_per_primitive, LocationOffset(0)));
    const auto weight = [&](uint32_t axis) { return InputFloat(launch, i, slot::kTessCoord + 4 * axis); };
    EXPECT_EQ(weight(0) + weight(1) + weight(2), 1);
    EXPECT_GE(weight(2), 0);
  }
}

TEST(MakeCaseTest, EmittedVerticesStartAsTheirInvocationsOutputs) {
  const Case launch = MakeCase(Typical(Stage::kGeometry), 0, InputStyle::kMixed).value();
  const uint32_t stride = launch.outputs->stride;
  const uint32_t pattern = WordAt(launch, launch.outputs->memory, stride + slot::kLayer);
  EXPECT_NE(pattern, WordAt(launch, launch.outputs->memory, slot::kLayer));
  EXPECT_EQ(pattern, WordAt(launch, launch.emitted->memory, 7 * stride + slot::kLayer));
}

TEST(MakeCaseTest, TameMatricesAreDiagonallyDominant) {
  Interface interface;
  const DataTypeId column = interface.AddType({.kind = kFloat, .count = 4});
  interface.push_constants = {interface.AddType({.kind = kMatrix, .count = 4, .stride = 16, .element = column})};
  const Case launch = MakeCase(interface, 3, InputStyle::kSmall).value();
  for (uint32_t i = 0; i < 4; ++i) {
    float margin = 0;
    for (uint32_t j = 0; j < 4; ++j) {
      const auto entry = std::bit_cast<float>(WordAt(launch, *launch.push_constants, 16 * i + 4 * j));
      margin += i == j ? entry : -std::abs(entry);
    }
    EXPECT_GT(margin, 0);
  }
}

TEST(MakeCaseTest, ALinkedListEndsInNull) {
  Interface interface;
  const DataTypeId pointer = interface.AddType({.kind = kPointer, .element = 2});
  const DataTypeId integer = interface.AddType({.kind = kUint});
  interface.AddType({.kind = kStruct, .fields = {{0, integer}, {8, pointer}}});
  interface.push_constants = {pointer};
  const Case launch = MakeCase(interface, 0, InputStyle::kSmall).value();
  std::set<uint64_t> nodes;
  for (uint64_t address = LoadBits(launch.contents[*launch.push_constants], 0, 8); address != 0;) {
    ASSERT_TRUE(nodes.insert(address).second);
    const Bytes& node = launch.contents.at((address >> 32) - 1);
    EXPECT_THAT(LoadBits(node, 0, 4), ::testing::AnyOf(1, 2, 3));
    address = LoadBits(node, 8, 8);
  }
  EXPECT_GT(nodes.size(), 1);
}

TEST(MakeCaseTest, IndicesRespectTheLimit) {
  const Case launch = MakeCase({.stage = Stage::kVertex, .index_limit = 3}, 0, InputStyle::kMixed).value();
  std::set<uint32_t> indices;
  for (uint32_t i = 0; i < launch.invocations; ++i) indices.insert(InputWord(launch, i, slot::kVertexIndex));
  EXPECT_THAT(indices, ::testing::ElementsAre(0, 1, 2));
}

TEST(MakeCaseTest, GenerosityGivesWayToTheLimits) {
  const Interface interface = {.resources = {{.count = 0, .image = ImageNeed{.storage = true}}},
                               .workgroup_size = {32, 32, 1}};
  EXPECT_EQ(MakeCase(interface, 0, InputStyle::kOneInvocation).value().descriptors.at(0).image->extent[0], 32);
}

TEST(MakeCaseTest, RefusesWhatPassesALimit) {
  const auto message = [](const Interface& interface) {
    return MakeCase(interface, 0, InputStyle::kMixed).error().message;
  };
  EXPECT_THAT(message({.workgroup_size = {1U << 31, 1U << 31, 4}}), HasSubstr("invocations"));
  EXPECT_THAT(message({.resources = {{.count = 1U << 30, .sampler = true}}}), HasSubstr("descriptors"));
  EXPECT_THAT(message({.types = {{.kind = kArray}}}), HasSubstr("before defining"));
  EXPECT_THAT(message({.types = {{}, {.kind = kArray, .count = ~0U, .stride = ~0U}}, .push_constants = {1}}),
              HasSubstr("MiB"));
  EXPECT_THAT(message({.stage = Stage::kVertex, .types = {{}}, .outputs = {{1U << 20, 0}}}), HasSubstr("locations"));
}

}  // namespace
}  // namespace shrike::oracle
