// What a device does where Vulkan promises nothing, as small shaders show it.
//
// No feature or property states these. The extensions for reconvergence bind only the shaders that ask for it.
#pragma once

#include <cstdint>
#include <functional>

#include "validate/subjects/vulkan/client/job.h"

namespace shrike::validate::vulkan {

// Each is true only if all of its probes ran and showed it.
struct ProbedTraits {
  // A workgroup fills its subgroups in the order of LocalInvocationIndex, and only the last may be partial.
  bool packs_subgroups = false;
  // Once all of a subgroup's lanes have left divergent control flow, they run together again.
  bool reconverges = false;
  // In the launch of a vertex case, the shader runs exactly once for each vertex.
  bool shades_vertices_once = false;

  bool operator==(const ProbedTraits&) const = default;
};

// `run` leaves a job's results in its contents, or returns false.
ProbedTraits ProbeTraits(uint32_t subgroup_size, const std::function<bool(Job&)>& run);

}  // namespace shrike::validate::vulkan
