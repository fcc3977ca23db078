// The options and the outcome of a tracked run, in either interpreter.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "oracle/envelope/envelope.h"
#include "oracle/value/context.h"
#include "runtime/device/case.h"

namespace shrike::oracle {

// What a device does beyond Vulkan's promises. Under Precision::kVulkan the envelope relies only on those that are
// true.
struct DeviceTraits {
  // Subgroups are filled in the order of LocalInvocationIndex, or of the case's invocations in other stages.
  bool packs_subgroups = true;
  // A subgroup whose lanes have all come back to one block runs together again.
  bool reconverges = true;
  // Each invocation of a vertex, tessellation or geometry shader runs once, and so do its stores and atomics.
  bool shades_vertices_once = true;
  // Quads whose flat inputs differ are drawn as different primitives, and so are different derivative groups.
  bool separates_primitives = true;
  // A cube's implicit LOD comes from the differences of a quad's directions, and not of their places on a face.
  bool subtracts_directions = true;
  // Vulkan's quadDivergentImplicitLod: an implicit LOD is defined even if the image or sampler differs within the quad.
  bool mixes_images_in_quads = true;
};

using WriteObserver = std::function<void(uint32_t invocation, MemoryId memory, uint32_t offset, uint32_t bytes)>;

struct RunOptions {
  // For the whole launch. A loop's back edge or a call costs 1 for each subgroup that takes it.
  uint64_t fuel = 100'000;
  // Gives undefined values their nominal bits. With 0 they are zero. Any other seed marks a later run, which under
  // Precision::kVulkan also cuts RelaxedPrecision results to 16 bits.
  uint64_t garbage_seed = 0;
  // In a later run, the bits of every undefined value, in place of random ones.
  std::optional<uint64_t> garbage_fill;
  Precision precision = Precision::kOurs;
  DeviceTraits device;
  // Holds another compiler to IEEE infinities where ours always is, though the shader has no float controls.
  bool keeps_infinities = false;
  // If set, it is told of each write to a memory.
  const WriteObserver* wrote = nullptr;
  // Makes a division by zero undefined behaviour under Precision::kOurs too, for a module that our compiler wrote.
  bool traps_division = false;
};

struct FirstRun {
  Contents nominal;
  Envelope envelope;
  // The first thing that the nominal run did wrong. It goes on past anything but a hang.
  std::optional<Fault> fault;
  uint64_t fuel_used = 0;
  // For each block that the entry point can reach, but for those that only say they are unreachable: whether it ran.
  std::vector<bool> blocks;
  // Whether a branch or an address was undecided, whatever the envelope names as its cause.
  bool imprecise = false;
  // Whether this run compared nothing or was undecided, and would not with RunOptions::keeps_infinities.
  bool needs_infinities = false;
  // Under Precision::kVulkan, whether two invocations store to one place in no order. If they store the same value no
  // work is lost, but it is still a data race, which a compiler must not bring in.
  bool stores_overlap = false;
  // Whether it lost work to a race, in which no read took part.
  bool only_stores_race = false;
  // Whether all those stores had the same nominal bits, so that they race only because their values are not exact.
  bool racing_stores_agree = false;
  // Whether it loaded a float of the case that IsExtreme. A formula that a compiler has
  // rearranged may then overflow, though the program's own does not.
  bool extreme_floats = false;
};

}  // namespace shrike::oracle
