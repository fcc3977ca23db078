// Ray queries on scenes with known answers, and the log of a shader's calls.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "runtime/device/ray.h"
#include "tests/oracle/reference/harness.h"

namespace shrike::oracle {
namespace {

// A right triangle with legs of 4, counter-clockwise from above. Its instance lifts it by 1.
ScenePrimitive TriangleAt(float z, bool is_opaque, uint32_t instance) {
  return {.is_opaque = is_opaque,
          .mask = 0x0f,
          .instance = instance,
          .points = {0, 0, z, 4, 0, z, 0, 4, z},
          .object_to_world = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1},
          .world_to_object = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, -1}};
}

// The committed type, instance, distance, barycentrics and facing. `ray` has the arguments from the flags on.
std::string Query(const std::vector<ScenePrimitive>& scene, std::string_view ray,
                  std::string_view at_candidate = "rayQueryConfirmIntersectionEXT(q);") {
  Case launch;
  const MemoryId results = *AddBuffer(launch, 24).memory;
  const size_t bytes = scene.size() * sizeof(ScenePrimitive);
  const MemoryId primitives = *AddBuffer(launch, bytes).memory;
  std::memcpy(launch.contents[primitives].data(), scene.data(), bytes);
  const Ran ran = RunCase(FromGlsl(Stage::kCompute, fmt::format(R"(#extension GL_EXT_ray_query : require
      layout(binding = 0) buffer O {{ uint type; int instance; float t; float u; float v; bool front; }};
      layout(binding = 1) uniform accelerationStructureEXT scene;
      void main() {{
        rayQueryEXT q;
        rayQueryInitializeEXT(q, scene, {});
        while (rayQueryProceedEXT(q)) {{ {} }}
        type = rayQueryGetIntersectionTypeEXT(q, true);
        if (type == 0) return;
        instance = rayQueryGetIntersectionInstanceIdEXT(q, true);
        t = rayQueryGetIntersectionTEXT(q, true);
        if (type == 2) return;
        u = rayQueryGetIntersectionBarycentricsEXT(q, true).x;
        v = rayQueryGetIntersectionBarycentricsEXT(q, true).y;
        front = rayQueryGetIntersectionFrontFaceEXT(q, true);
      }})",
                                                                ray, at_candidate)),
                          launch);
  if (!ran.run.envelope.cause().empty()) return std::string(ran.run.envelope.cause());
  return fmt::format("{} {} {} {} {}", ran.Words(results, 2), ran.Float(results, 8), ran.Float(results, 12),
                     ran.Float(results, 16), ran.Word(results, 20));
}

constexpr std::string_view kUpwards = "0, 0xff, vec3(1, 2, 0), 0, vec3(0, 0, 2), 100";
constexpr std::string_view kMiss = "0 0 0 0 0 0";

TEST(RayQuery, FindsWhereARayMeetsATriangle) {
  const std::vector scene = {TriangleAt(4, true, 7)};
  EXPECT_EQ(Query(scene, kUpwards), "1 7 2.5 0.25 0.5 0");
  EXPECT_EQ(Query(scene, "0, 0xff, vec3(2, 1, 9), 0, vec3(0, 0, -1), 100"), "1 7 4 0.5 0.25 1");
  EXPECT_EQ(Query(scene, "0, 0xff, vec3(3, 2, 0), 0, vec3(0, 0, 2), 100"), kMiss);
  EXPECT_EQ(Query(scene, "0, 0xff, vec3(1, 2, 0), 0, vec3(0, 0, 2), 2"), kMiss);
  EXPECT_EQ(Query(scene, "0, 0xff, vec3(1, 2, 0), 3, vec3(0, 0, 2), 100"), kMiss);
}

TEST(RayQuery, CullsByMaskFacingAndOpacity) {
  const auto hits = [](std::string_view flags_and_mask) {
    return Query({TriangleAt(4, true, 7)}, fmt::format("{}, vec3(1, 2, 0), 0, vec3(0, 0, 2), 100", flags_and_mask)) !=
           kMiss;
  };
  EXPECT_FALSE(hits("0, 0xf0"));
  EXPECT_TRUE(hits("0, 0x18"));
  EXPECT_FALSE(hits("gl_RayFlagsCullBackFacingTrianglesEXT, 0xff"));
  EXPECT_TRUE(hits("gl_RayFlagsCullFrontFacingTrianglesEXT, 0xff"));
  EXPECT_FALSE(hits("gl_RayFlagsCullOpaqueEXT, 0xff"));
  EXPECT_TRUE(hits("gl_RayFlagsCullNoOpaqueEXT, 0xff"));
}

TEST(RayQuery, ACandidateCountsOnlyIfItIsCommitted) {
  EXPECT_EQ(Query({TriangleAt(4, false, 7)}, kUpwards), "1 7 2.5 0.25 0.5 0");
  EXPECT_EQ(Query({TriangleAt(4, false, 7)}, kUpwards, ""), kMiss);
  ScenePrimitive box = TriangleAt(0, false, 3);
  box.is_box = 1;
  box.points = {0, 0, 2, 4, 4, 6};
  EXPECT_EQ(Query({box}, kUpwards, "rayQueryGenerateIntersectionEXT(q, 1.75);"), "2 3 1.75 0 0 0");
  EXPECT_EQ(Query({box}, kUpwards), "misused ray query");
}

TEST(RayQuery, WhatDependsOnTheOrderOfTraversalIsUnknown) {
  const std::vector opaque = {TriangleAt(6, true, 1), TriangleAt(2, true, 2), TriangleAt(4, true, 3)};
  EXPECT_EQ(Query(opaque, kUpwards), "1 2 1.5 0.25 0.5 0");
  EXPECT_EQ(Query(opaque, "gl_RayFlagsTerminateOnFirstHitEXT, 0xff, vec3(1, 2, 0), 0, vec3(0, 0, 2), 100"),
            "1 ? ? ? ? ~");
  EXPECT_EQ(Query({TriangleAt(4, true, 1), TriangleAt(4, true, 2)}, kUpwards), "1 ? ? ? ? ~");
  EXPECT_EQ(Query({TriangleAt(6, false, 1), TriangleAt(2, false, 2)}, kUpwards), "undecided branch");
}

TEST(RayQuery, AnInvalidRayIsUndefined) {
  EXPECT_EQ(Query({TriangleAt(4, true, 7)}, "0, 0xff, vec3(1, 2, 0), 5, vec3(0, 0, 2), 4"), "invalid ray");
}

TEST(RayCalls, ArgumentsAreLoggedAndDecideTheReply) {
  constexpr uint32_t kLogBytes = call_log::RecordBytes(1);
  const auto call = [&](uint32_t callee, uint32_t passed) {
    Case launch = {.stage = Stage::kRayGeneration, .invocations = 1};
    AddBuffer(launch, 32);
    launch.inputs = {launch.AddMemory(Bytes(slot::kHitAttributes)), slot::kHitAttributes};
    launch.outputs = {launch.AddMemory(Bytes(slot::kHitAttributes)), slot::kHitAttributes};
    launch.calls = {launch.AddMemory(Bytes(kLogBytes)), kLogBytes};
    return RunCase(FromGlsl(Stage::kRayGeneration, fmt::format(R"(#extension GL_EXT_ray_tracing : require
        layout(binding = 0) buffer O {{ uint o[]; }};
        layout(location = 0) callableDataEXT uint data;
        void main() {{
          for (int i = 0; i < 8; ++i) {{
            data = {1};
            executeCallableEXT({0}, 0);
            o[i] = data;
          }}
        }})",
                                                               callee, passed)),
                   launch);
  };
  const Ran ran = call(5, 77);
  const MemoryId log = ran.launch.calls->memory;
  EXPECT_EQ(ran.Word(log, call_log::kCount), "8");
  EXPECT_EQ(ran.Word(log, call_log::kHeaderBytes + 4), "5");
  EXPECT_EQ(ran.Word(log, call_log::kHeaderBytes + call_log::kData), "77");
  EXPECT_THAT(ran.Words(0, 8), ::testing::MatchesRegex("[0-3]( [0-3]){7}"));
  EXPECT_EQ(ran.Words(0, 8), call(5, 77).Words(0, 8));
  EXPECT_NE(ran.Words(0, 8), call(6, 77).Words(0, 8));
}

}  // namespace
}  // namespace shrike::oracle
