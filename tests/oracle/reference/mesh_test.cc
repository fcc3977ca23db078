// What a workgroup of a mesh shader makes.
#include <gtest/gtest.h>

#include "tests/oracle/reference/harness.h"

namespace shrike::oracle {
namespace {

constexpr uint32_t kMeshStride = LocationOffset(1);

// Two workgroups of three invocations, each with room for three vertices and two lines.
Ran RunMesh(std::string_view body) {
  Case launch = {.stage = Stage::kMesh, .workgroups = {2, 1, 1}, .mesh_size = {3, 2}};
  const auto table = [&](uint32_t records) {
    return RecordTable{launch.AddMemory(Bytes(records * kMeshStride)), kMeshStride};
  };
  launch.inputs = table(6);
  launch.patch_outputs = table(2);
  launch.mesh_vertices = table(6);
  launch.mesh_primitives = table(4);
  return RunCase(FromGlsl(Stage::kMesh, fmt::format(R"(#extension GL_EXT_mesh_shader : require
      layout(local_size_x = 3) in;
      layout(lines, max_vertices = 3, max_primitives = 2) out;
      layout(location = 0) out uint mark[];
      void main() {{
        const uint i = gl_LocalInvocationIndex;
        const uint group = gl_WorkGroupID.x;
        {}
      }})",
                                                    body)),
                 launch);
}

std::string WordOfEach(const Ran& ran, const std::optional<RecordTable>& table, uint32_t offset) {
  std::string text;
  for (; offset < ran.launch.contents[table->memory].size(); offset += kMeshStride)
    text += (text.empty() ? "" : " ") + ran.Word(table->memory, offset);
  return text;
}

TEST(Mesh, CountsVerticesAndPrimitivesAreResults) {
  const Ran ran = RunMesh(R"(
      SetMeshOutputsEXT(2 + group, 1 + group + 100 * i);
      if (i < 2 + group) mark[i] = 10 * group + i;
      if (i < 1 + group) gl_PrimitiveLineIndicesEXT[i] = uvec2(i, i + 1);)");
  EXPECT_EQ(ran.run.envelope.cause(), "");
  EXPECT_EQ(WordOfEach(ran, ran.launch.patch_outputs, slot::kGroupCounts), "2 3");
  EXPECT_EQ(WordOfEach(ran, ran.launch.patch_outputs, slot::kGroupCounts + 4), "1 2");
  EXPECT_EQ(WordOfEach(ran, ran.launch.mesh_vertices, LocationOffset(0)), "0 1 ? 10 11 12");
  EXPECT_EQ(WordOfEach(ran, ran.launch.mesh_primitives, slot::kPrimitiveIndices + 4), "1 ? 1 2");
}

TEST(Mesh, MisuseOfTheCountsIsUndefined) {
  const auto cause = [](std::string_view body) { return std::string(RunMesh(body).run.envelope.cause()); };
  EXPECT_EQ(cause("SetMeshOutputsEXT(3, 1); SetMeshOutputsEXT(3, 1);"), "repeated mesh counts");
  EXPECT_EQ(cause("if (i == 0) SetMeshOutputsEXT(3, 1);"), "divergent mesh counts");
  EXPECT_EQ(cause("SetMeshOutputsEXT(4 + group, 1);"), "too many vertices");
  EXPECT_EQ(cause("SetMeshOutputsEXT(2, 1); mark[i] = 1;"), "out of bounds");
}

}  // namespace
}  // namespace shrike::oracle
