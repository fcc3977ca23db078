// A case: everything that one launch of one shader stage needs, but for the program.
//
// All data lives in numbered memories: buffers, images, push constants and tables of stage records alike. An engine
// takes a Case and a copy of its contents, and changes the copy. So the results of two engines can be compared
// memory by memory, whatever the stage and however far the shader was lowered.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/device/image_state.h"
#include "runtime/device/stage.h"

namespace shrike {

// Values of specialization constants, by SpecId, as bits. Constants not named keep their defaults.
using Specialization = std::map<uint32_t, uint64_t>;

// A SPIR-V module with the choices that make it one program.
struct SpirvProgram {
  std::vector<uint32_t> words;
  std::string entry_point;
  Stage stage = Stage::kCompute;
  Specialization specialization;

  bool operator==(const SpirvProgram&) const = default;
};

using MemoryId = uint32_t;
// The bytes of each memory, indexed by MemoryId.
using Contents = std::vector<Bytes>;

// Every memory has a device address, far from all others. Address 0 is the null pointer.
constexpr uint64_t MemoryAddress(MemoryId memory) { return (uint64_t{memory} + 1) << 32; }

// One element of one binding. Variables of any kind may share a binding, so a descriptor may be used as a buffer, an
// image and a sampler at once. Descriptors may share a memory too.
struct Descriptor {
  uint32_t set = 0;
  uint32_t binding = 0;
  uint32_t element = 0;
  // Absent for a lone sampler. That of an acceleration structure holds a scene (ray.h).
  std::optional<MemoryId> memory;
  // The bytes of the memory that the buffer or image occupies.
  uint32_t offset = 0;
  uint32_t size = 0;
  std::optional<ImageState> image;
  std::optional<SamplerState> sampler;

  bool operator==(const Descriptor&) const = default;
};

// What a shader reaches without a descriptor set has its descriptors in this one.
inline constexpr uint32_t kDeviceSet = 1 << 30;
namespace device_binding {
// Element N of a heap is the descriptor at byte N * kHeapDescriptorBytes.
inline constexpr uint32_t kResourceHeap = 0;
inline constexpr uint32_t kSamplerHeap = 1;
inline constexpr uint32_t kShaderRecord = 2;
}  // namespace device_binding
// For every type of descriptor.
inline constexpr uint32_t kHeapDescriptorBytes = 64;

// A memory made of equal records (see stage.h). A record may stop after the last location in use.
struct RecordTable {
  MemoryId memory = 0;
  uint32_t stride = 0;

  bool operator==(const RecordTable&) const = default;
};

// The record of Case::print_log. Word 0 counts the words logged after it; words that do not fit are dropped. A debug
// printf logs the result id of its format's OpString, then each component of each argument: zero-extended to one word
// (a Boolean is 0 or 1), or as two words, low first.
inline constexpr uint32_t kPrintLogBytes = 256;

// The most that one workgroup of a mesh shader makes.
struct MeshSize {
  uint32_t vertices = 0;
  uint32_t primitives = 0;

  bool operator==(const MeshSize&) const = default;
};

struct DeviceState;

// A case's fixed-function state (device_state.h), which few cases have. Copies share it, and compare by its value.
class SharedState {
 public:
  SharedState() = default;
  explicit SharedState(DeviceState state);

  const DeviceState& operator*() const;
  const DeviceState* operator->() const { return &**this; }
  // Whether the device does nothing around the shader.
  bool empty() const { return state_ == nullptr; }
  bool operator==(const SharedState& other) const;

 private:
  std::shared_ptr<const DeviceState> state_;
};

inline constexpr uint32_t kDefaultSubgroupSize = 32;

// Invocations are numbered from 0, and packed in that order into subgroups, of which the last may be partial.
//   compute,      Each workgroup is packed on its own, by LocalInvocationIndex. Workgroups run with x fastest, and
//   task, mesh    the invocation's number is workgroup * workgroup size + LocalInvocationIndex.
//   tess_control  Each primitive (a patch) is packed on its own, like a workgroup.
//   fragment      Every four invocations are a quad: top left, top right, bottom left, bottom right.
struct Case {
  Stage stage = Stage::kCompute;
  // A power of two. Only the interpreters take another size than the default.
  uint32_t subgroup_size = kDefaultSubgroupSize;

  // The stages that have workgroups.
  std::array<uint32_t, 3> workgroups = {1, 1, 1};

  // The other stages. Invocation I works on primitive I / invocations_per_primitive.
  uint32_t invocations = 0;
  uint32_t invocations_per_primitive = 1;
  uint32_t vertices_per_primitive = 0;
  // Geometry: the shader's OutputVertices. Emitting more is undefined behaviour.
  uint32_t max_emitted_vertices = 0;
  MeshSize mesh_size;

  // A record for each invocation. It also holds a tessellation evaluation shader's per-patch inputs.
  std::optional<RecordTable> inputs;
  // Tessellation, geometry, and fragments with per-vertex inputs: record primitive * vertices_per_primitive + vertex.
  std::optional<RecordTable> vertex_inputs;
  // A record for each invocation. In tessellation control, that is the output vertex with the invocation's number. In
  // geometry it is the vertex under construction: an emit copies it to `emitted` and leaves it undefined.
  std::optional<RecordTable> outputs;
  // Tessellation control: a record for each primitive. Task and mesh: one for each workgroup, with its counts.
  std::optional<RecordTable> patch_outputs;
  // Geometry: record invocation * max_emitted_vertices + the number of vertices emitted before.
  std::optional<RecordTable> emitted;
  // Mesh: record workgroup * mesh_size.vertices + vertex, and likewise for primitives.
  std::optional<RecordTable> mesh_vertices;
  std::optional<RecordTable> mesh_primitives;
  // The payload of each workgroup, or else of each invocation. Its scalars are packed, each aligned to its size.
  std::optional<RecordTable> payloads;
  // Ray tracing stages: a zeroed log (ray.h) for each invocation. Without it, a call is out of bounds.
  std::optional<RecordTable> calls;
  // Zeroed kPrintLogBytes for each invocation. Without it, debug printf does nothing. Helpers never print.
  std::optional<RecordTable> print_log;

  std::optional<MemoryId> push_constants;
  // Sorted by set, binding and element. The elements of a binding are 0 to N - 1.
  std::vector<Descriptor> descriptors;

  SharedState state;
  // Whether the device has Vulkan's robustBufferAccess2 and robustImageAccess2. Our own compiler has neither.
  bool robust = false;

  // The memories at launch. Those that nothing above names are reached by device address alone.
  Contents contents;

  bool operator==(const Case&) const = default;

  MemoryId AddMemory(Bytes bytes);
  // All the tables above.
  static std::span<std::optional<RecordTable> Case::* const> Tables();
  // The index in `descriptors`.
  std::optional<uint32_t> FindDescriptor(uint32_t set, uint32_t binding, uint32_t element) const;
  // Names a place for a person: "set 0 binding 1 offset 16", "output of invocation 3, location 2 component 0".
  std::string DescribePlace(MemoryId memory, uint32_t offset) const;
};

// Why an engine stopped before the end of a launch.
struct Fault {
  enum class Kind {
    kHang,         // Out of fuel, or a barrier that cannot complete.
    kOutOfBounds,  // An access outside its variable, buffer or record, or through a missing descriptor.
    kIllegal,      // Anything else that the program must not do.
  };
  Kind kind = Kind::kIllegal;
  // The rule that was broken, in a few fixed words, so that it can stand in a signature.
  std::string check;
  std::string message;
};

}  // namespace shrike
