#include "validate/subjects/vulkan/client/probes.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "runtime/source/glsl.h"

namespace shrike::validate::vulkan {
namespace {

using ProbeRunner = std::function<bool(Job&)>;
using Shape = std::array<uint32_t, 3>;

// Each invocation of a probe has one word in this buffer.
constexpr std::string_view kProbePrelude = R"(#version 450
  #extension GL_KHR_shader_subgroup_ballot : enable
  layout(binding = 0) buffer Results { uint words[]; };
)";

constexpr std::string_view kComputePrelude = R"(
  layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
  uint Slot() {
    return gl_WorkGroupID.x * gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z + gl_LocalInvocationIndex;
  }
)";

// It reads an image, which holds 0, since a driver may lay a workgroup out in tiles for the sake of images.
constexpr std::string_view kPackingProbe = R"(
  layout(binding = 1, r32ui) uniform readonly uimage2D zero;
  void main() {
    uvec3 id = gl_LocalInvocationID;
    uint index = (id.z * gl_WorkGroupSize.y + id.y) * gl_WorkGroupSize.x + id.x;
    uint place = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint lanes = subgroupBallotBitCount(subgroupBallot(true));
    words[Slot()] = (index == place ? lanes : 0u) + imageLoad(zero, ivec2(id.xy) * int(words[Slot()])).x;
  }
)";

// The buffer gives each invocation its own number, which no compiler can foresee. The result is the least number of
// lanes that were together after any construct. All of it lies in a branch that is uniform only within a subgroup.
constexpr std::string_view kReconvergenceProbe = R"(
  uint least = ~0u;
  void Count() { least = min(least, subgroupBallotBitCount(subgroupBallot(true))); }
  void Work(uint amount) { atomicAdd(words[Slot()], amount); }
  void ReturnEarly(uint n) {
    for (uint i = 0u; i < 4u; ++i) {
      if (i == n % 5u) return;
      Work(i);
    }
  }
  void main() {
    uint n = words[Slot()];
    if (subgroupBroadcastFirst(n) != ~0u) {
      if (n % 2u == 0u) Work(1u); else Work(2u);
      Count();
      for (uint i = 0u; i < n % 7u; ++i) Work(i);
      Count();
      for (uint i = 0u; i < 3u; ++i) {
        Count();
        if ((n + i) % 3u == 0u) continue;
        for (uint j = 0u; ; ++j) {
          if (j >= n % 4u) { Work(j); break; }
        }
      }
      switch (n % 4u) {
        case 0u: Work(3u);
        case 1u: Work(4u); break;
        case 2u: break;
        default: Work(5u);
      }
      Count();
      ReturnEarly(n);
      Count();
    }
    atomicExchange(words[Slot()], least);
  }
)";

constexpr std::string_view kVertexProbe = R"(
  void main() {
    atomicAdd(words[gl_VertexIndex], 1u);
    gl_Position = vec4(0, 0, 0, 1);
    gl_PointSize = 1.0;
  }
)";

SpirvProgram CompileProbe(std::string_view text, Stage stage) {
  const std::string source =
      fmt::format("{}{}{}", kProbePrelude, stage == Stage::kCompute ? kComputePrelude : "", text);
  return {.words = CompileGlsl(source, stage).value(), .entry_point = "main", .stage = stage};
}

std::vector<uint32_t> CountUp(uint32_t count) {
  std::vector<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// The results' buffer is memory 0.
Job StartProbe(const SpirvProgram& program, const std::vector<uint32_t>& words) {
  Job job = {.programs = {program}};
  job.descriptors = {{.memory = job.AddMemory(AsBytes(words)), .size = static_cast<uint32_t>(4 * words.size())}};
  return job;
}

void Dispatch(Job& job, const Shape& shape, uint32_t workgroups, uint32_t subgroup_size) {
  job.programs[0].specialization = {{0, shape[0]}, {1, shape[1]}, {2, shape[2]}};
  job.workgroups = {workgroups, 1, 1};
  job.subgroup_size = subgroup_size;
}

bool Gives(Job& job, const std::vector<uint32_t>& expected, const ProbeRunner& run) {
  return run(job) && std::ranges::equal(job.contents[0], AsBytes(expected));
}

// The shapes are a row and a box that end inside a subgroup, a square, and a cube, within every device's limits.
bool PacksSubgroups(uint32_t subgroup_size, const ProbeRunner& run) {
  constexpr uint32_t kWorkgroups = 2;
  const SpirvProgram program = CompileProbe(kPackingProbe, Stage::kCompute);
  return std::ranges::all_of(
      std::to_array<Shape>({{35, 1, 1}, {3, 5, 7}, {8, 8, 1}, {4, 4, 4}}), [&](const Shape& shape) {
        const uint32_t size = shape[0] * shape[1] * shape[2];
        std::vector<uint32_t> lanes(kWorkgroups * size);
        Job job = StartProbe(program, lanes);
        const ImageState image = {.format = image::FindFormat("R32_UINT")->format, .dim = ImageDim::k2D};
        job.descriptors.push_back({.binding = 1, .memory = job.AddMemory(Bytes(4)), .size = 4, .image = image});
        Dispatch(job, shape, kWorkgroups, subgroup_size);
        for (uint32_t i = 0; i < lanes.size(); ++i) {
          lanes[i] = std::min(subgroup_size, size - i % size / subgroup_size * subgroup_size);
        }
        return Gives(job, lanes, run);
      });
}

// The width is a multiple of every subgroup size, so the subgroups are full however they are packed.
bool Reconverges(uint32_t subgroup_size, const ProbeRunner& run) {
  constexpr uint32_t kWidth = 128;
  Job job = StartProbe(CompileProbe(kReconvergenceProbe, Stage::kCompute), CountUp(kWidth));
  Dispatch(job, {kWidth, 1, 1}, 1, subgroup_size);
  return Gives(job, std::vector(kWidth, subgroup_size), run);
}

// A word past the last vertex shows if a partial batch is filled up with further invocations.
bool ShadesVerticesOnce(const ProbeRunner& run) {
  const SpirvProgram program = CompileProbe(kVertexProbe, Stage::kVertex);
  return std::ranges::all_of(std::array{1u, 35u, 5000u}, [&](uint32_t vertices) {
    std::vector<uint32_t> counts(vertices + 1);
    Job job = StartProbe(program, counts);
    job.geometry.indices = job.AddMemory(AsBytes(CountUp(vertices)));
    std::fill_n(counts.begin(), vertices, 1);
    return Gives(job, counts, run);
  });
}

}  // namespace

ProbedTraits ProbeTraits(uint32_t subgroup_size, const ProbeRunner& run) {
  return {.packs_subgroups = PacksSubgroups(subgroup_size, run),
          .reconverges = Reconverges(subgroup_size, run),
          .shades_vertices_once = ShadesVerticesOnce(run)};
}

}  // namespace shrike::validate::vulkan
