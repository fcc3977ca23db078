// The stages that work on records, and images.
#include <gtest/gtest.h>

#include <bit>

#include "runtime/image/format.h"
#include "tests/oracle/reference/harness.h"

namespace shrike::oracle {
namespace {

constexpr uint32_t kStride = LocationOffset(2);

RecordTable AddTable(Case& launch, uint32_t records) { return {launch.AddMemory(Bytes(records * kStride)), kStride}; }

void Put(Case& launch, const std::optional<RecordTable>& table, uint32_t record, uint32_t offset, uint32_t word) {
  StoreBits(launch.contents[table->memory], record * table->stride + offset, 4, word);
}

// One float, or with `show` one word, of each record.
std::string Column(const Ran& ran, const std::optional<RecordTable>& table, uint32_t offset,
                   std::string (Ran::*show)(MemoryId, uint32_t) const = &Ran::Float) {
  std::string text;
  for (; offset < ran.launch.contents[table->memory].size(); offset += table->stride) {
    text += (text.empty() ? "" : " ") + (ran.*show)(table->memory, offset);
  }
  return text;
}

// Two quads whose input `x` is 1, 2, 4, 8 and 16, 32, 64, 128. The last fragment is a helper.
Case TwoQuads() {
  Case launch = {.invocations = 8};
  AddBuffer(launch, 32);
  launch.inputs = AddTable(launch, 8);
  launch.outputs = AddTable(launch, 8);
  for (uint32_t i = 0; i < 8; ++i)
    Put(launch, launch.inputs, i, LocationOffset(0), std::bit_cast<uint32_t>(1.0F * (1 << i)));
  Put(launch, launch.inputs, 7, slot::kHelperInvocation, 1);
  return launch;
}

Ran Shade(std::string_view body, std::string_view declarations = "", const Case& launch = TwoQuads()) {
  return RunCase(FromGlsl(Stage::kFragment, fmt::format(R"(
      layout(location = 0) in float x;
      layout(location = 0) out float y;
      layout(binding = 0) buffer O {{ uint o[]; }};
      {}
      void main() {{ {} }})",
                                                        declarations, body)),
                 launch);
}

TEST(Fragment, Outputs) {
  const std::pair<std::string_view, std::string_view> shaders[] = {
      {"y = x;", "1 2 4 8 16 32 64 ?"},
      {"if (x > 2) y = x;", "? ? 4 8 16 32 64 ?"},
      {"y = dFdxFine(x);", "1 1 4 4 16 16 64 ?"},
      {"y = fwidthFine(x);", "4 7 7 10 64 112 112 ?"},
      {"y = dFdy(x);", "~ ~ ~ ~ ~ ~ ~ ?"},
      {"if (x == 2) discard; y = dFdxFine(x);", "? ? ? ? 16 16 64 ?"},
      {"if (x == 2) demote; y = dFdxFine(x);", "1 ? 4 4 16 16 64 ?"},
      {"if (x == 2) demote; y = subgroupBallot(helperInvocationEXT()).x;", "130 ? 130 130 130 130 130 ?"},
      {"y = interpolateAtOffset(x, vec2(0.5, 0.25));", "2.25 4 6.75 11.5 36 64 108 ?"},
      {"y = x; if (x == 4 && maybe) y = 3;", "1 2 ? 8 16 32 64 ?"},
      {"if (x == 4 && maybe) discard; y = x;", "1 2 ? 8 16 32 64 ?"},
      {"if (x == 4 && maybe) discard; y = dFdxFine(x);", "? ? ? ? 16 16 64 ?"},
  };
  for (const auto& [body, expected] : shaders) {
    const Ran ran = Shade(body);
    EXPECT_EQ(Column(ran, ran.launch.outputs, LocationOffset(0)), expected) << body;
    EXPECT_EQ(ran.Word(ran.launch.outputs->memory, LocationOffset(1)), "0") << body;
  }
}

TEST(Fragment, DiscardsAreComparedAndHelpersWriteNothing) {
  const Ran ran = Shade("y = x; if (x == 2 || x == 128) demote; if (x == 4) discard; o[gl_SubgroupInvocationID] = 1;");
  EXPECT_EQ(Column(ran, ran.launch.outputs, slot::kDiscarded, &Ran::Word), "0 1 1 0 0 0 0 0");
  EXPECT_EQ(ran.Words(0, 8), "1 0 0 1 1 1 1 0");
  EXPECT_EQ(ran.run.envelope.compared(), 5 + 5 + 2);
  EXPECT_EQ(ran.run.envelope.unknown(), 0);
}

TEST(Fragment, Images) {
  // Level 0 of the texture is 1, 2, 3, 4, level 1 is 5, 6, and level 2 is 7.
  Case launch = TwoQuads();
  Descriptor& texture = AddBuffer(launch, 28);
  texture.image = {.format = image::FindFormat("R32_SFLOAT")->format, .extent = {4, 1, 1}, .levels = 3};
  texture.sampler = SamplerState();
  for (uint32_t i = 0; i < 7; ++i)
    StoreBits(launch.contents[*texture.memory], 4 * i, 4, std::bit_cast<uint32_t>(i + 1.0F));
  const std::pair<std::string_view, std::string_view> shaders[] = {
      {"y = textureLod(t, vec2(0.125 + x / 4, 0.5), 0).x;", "2 3 1 1 1 1 1 ?"},
      {"y = textureLodOffset(t, vec2(0.125, 0.5), 0, ivec2(2, 0)).x;", "3 3 3 3 3 3 3 ?"},
      {"y = texture(t, vec2(0.125 + x / 128, 0.5)).x;", "1 1 1 1 5 7 6 ?"},
      {"y = texelFetch(t, ivec2(x, 0), 0).x;", "2 3 ? ? ? ? ? ?"},
      {"y = textureGather(t, vec2(0.5)).y + 10 * textureSize(t, 1).x + 100 * textureQueryLevels(t);",
       "323 323 323 323 323 323 323 ?"},
  };
  for (const auto& [body, expected] : shaders) {
    const Ran ran = Shade(body, "layout(binding = 1) uniform sampler2D t;", launch);
    EXPECT_EQ(Column(ran, ran.launch.outputs, LocationOffset(0)), expected) << body;
  }
}

TEST(Compute, PassesAnArrayOfTexturesToAFunction) {
  Case launch;
  AddBuffer(launch, 4);
  for (uint32_t element = 0; element < 2; ++element) {
    Descriptor& texture = AddBuffer(launch, 4);
    texture.binding = 1;
    texture.element = element;
    texture.image = {.format = image::FindFormat("R32_UINT")->format};
    texture.sampler = SamplerState();
    launch.contents[*texture.memory][0] = 10 + element;
  }
  const Ran ran = RunCase(FromGlsl(Stage::kCompute, R"(
      layout(binding = 0) buffer O { uint o; };
      layout(binding = 1) uniform usampler2D textures[2];
      uint second(usampler2D both[2]) { return texelFetch(both[1], ivec2(0), 0).x; }
      void main() { o = second(textures); })"),
                          launch);
  EXPECT_EQ(ran.Words(0, 1), "11");
}

TEST(Compute, StorageImagesInADescriptorArray) {
  Case launch;
  for (uint32_t element = 0; element < 2; ++element) {
    Descriptor& texels = AddBuffer(launch, 16);
    texels.binding = 0;
    texels.element = element;
    texels.image = {.format = image::FindFormat("R32_UINT")->format, .extent = {4, 1, 1}};
  }
  const Ran ran = RunCase(FromGlsl(Stage::kCompute, R"(
      layout(local_size_x = 4) in;
      layout(binding = 0, r32ui) uniform uimage2D images[2];
      void main() {
        uint i = gl_LocalInvocationIndex;
        imageStore(images[nonuniformEXT(i & 1)], ivec2(i / 2, 0), uvec4(i + 1));
        imageAtomicAdd(images[0], ivec2(3, 0), i);
        imageStore(images[1], ivec2(3, 0), uvec4(i));
      })"),
                          launch);
  EXPECT_EQ(ran.Words(0, 4), "1 3 0 6");
  EXPECT_EQ(ran.Words(1, 4), "2 4 0 ?");
}

TEST(Vertex, FinishedSubgroupsSurviveAHangAndPrintsAreLogged) {
  Case launch = {.subgroup_size = 1, .invocations = 3};
  launch.inputs = AddTable(launch, 3);
  launch.outputs = AddTable(launch, 3);
  launch.print_log = {launch.AddMemory(Bytes(3 * kPrintLogBytes)), kPrintLogBytes};
  for (uint32_t i = 0; i < 3; ++i) Put(launch, launch.inputs, i, slot::kVertexIndex, i);
  const Ran ran = RunCase(FromGlsl(Stage::kVertex, R"(
      void main() { gl_PointSize = 2; debugPrintfEXT("%d %lu", 7, 9ul); while (gl_VertexIndex == 1) {} })"),
                          launch, {.fuel = 10});
  EXPECT_EQ(Column(ran, launch.outputs, slot::kPointSize), "2 ? ?");
  EXPECT_EQ(Column(ran, launch.print_log, 0, &Ran::Word), "4 ? ?");
  EXPECT_EQ(Column(ran, launch.print_log, 12, &Ran::Word), "9 ? ?");
}

// Two primitives of two vertices, whose input is 1, 2 and 3, 4.
Case TwoLines(uint32_t invocations_per_primitive) {
  Case launch = {.invocations = 2 * invocations_per_primitive,
                 .invocations_per_primitive = invocations_per_primitive,
                 .vertices_per_primitive = 2};
  launch.inputs = AddTable(launch, launch.invocations);
  launch.outputs = AddTable(launch, launch.invocations);
  launch.vertex_inputs = AddTable(launch, 4);
  for (uint32_t i = 0; i < 4; ++i)
    Put(launch, launch.vertex_inputs, i, LocationOffset(0), std::bit_cast<uint32_t>(i + 1.0F));
  for (uint32_t i = 0; i < launch.invocations; ++i)
    Put(launch, launch.inputs, i, slot::kInvocationId, i % invocations_per_primitive);
  return launch;
}

TEST(Geometry, EmitsVertices) {
  Case launch = TwoLines(1);
  launch.max_emitted_vertices = 3;
  launch.emitted = AddTable(launch, 6);
  const Ran ran = RunCase(FromGlsl(Stage::kGeometry, R"(
      layout(lines) in;
      layout(line_strip, max_vertices = 3) out;
      layout(location = 0) in float x[];
      layout(location = 0) out float y;
      void main() {
        float both[2] = x;
        y = both[0] + 10 * both[1];
        EmitVertex();
        if (x[0] > 1) { EndPrimitive(); EmitVertex(); }
      })"),
                          launch);
  EXPECT_EQ(Column(ran, launch.emitted, LocationOffset(0)), "21 0 0 43 ? 0");
  EXPECT_EQ(Column(ran, launch.emitted, slot::kEndsPrimitive, &Ran::Word), "0 0 0 1 0 0");
  EXPECT_EQ(Column(ran, launch.outputs, slot::kEmittedCount, &Ran::Word), "1 2");
}

TEST(TessControl, SharesOutputsAcrossABarrier) {
  Case launch = TwoLines(2);
  launch.patch_outputs = AddTable(launch, 2);
  for (const auto& [barrier, sums] : {std::pair("barrier();", "6 14"), std::pair("", "? ?")}) {
    const Ran ran = RunCase(FromGlsl(Stage::kTessControl, fmt::format(R"(
        layout(vertices = 2) out;
        layout(location = 0) in float x[];
        layout(location = 0) out float y[];
        void main() {{ y[gl_InvocationID] = 2 * x[gl_InvocationID]; {} gl_TessLevelInner[0] = y[0] + y[1]; }})",
                                                                      barrier)),
                            launch);
    EXPECT_EQ(Column(ran, launch.outputs, LocationOffset(0)), "2 4 6 8");
    EXPECT_EQ(Column(ran, launch.patch_outputs, slot::kTessLevelInner), sums);
  }
}

}  // namespace
}  // namespace shrike::oracle
