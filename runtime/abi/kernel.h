// The launch ABI of gfx1030 code: all that the back end and the emulator agree on besides the instruction set.
// It is our own, not AMD's. docs/emulator-memory.md explains it.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include "runtime/base/bytes.h"
#include "runtime/device/stage.h"

namespace shrike::abi {

inline constexpr uint32_t kWaveSize = 32;
inline constexpr uint32_t kMaxWorkgroupSize = 1024;
inline constexpr uint32_t kMaxVgprs = 256;
inline constexpr uint32_t kMaxSgprs = 106;
inline constexpr uint32_t kMaxLdsBytes = 64 << 10;
inline constexpr uint32_t kMaxScratchBytes = 256 << 10;

// The numbers are those of the hardware's MODE register.
enum class Rounding : uint8_t { kNearestEven, kUp, kDown, kTowardZero };
enum class Denormals : uint8_t { kFlush, kFlushResults, kFlushSources, kKeep };

struct FloatMode {
  Rounding round32 = Rounding::kNearestEven;
  Rounding round16_64 = Rounding::kNearestEven;
  Denormals denormals32 = Denormals::kKeep;
  Denormals denormals16_64 = Denormals::kKeep;

  bool operator==(const FloatMode&) const = default;
};

struct Binding {
  uint32_t set = 0;
  uint32_t binding = 0;

  auto operator<=>(const Binding&) const = default;
};

// Machine code and its launch descriptor. Execution starts at the first byte.
struct Kernel {
  Bytes code;
  Stage stage = Stage::kCompute;
  // Only in a stage that has workgroups. A patch takes its size from the case.
  std::array<uint32_t, 3> workgroup_size = {1, 1, 1};
  // The code names no register at or above these counts, but for vcc, m0 and exec.
  uint32_t vgprs = 0;
  uint32_t sgprs = 0;
  uint32_t lds_bytes = 0;
  // For each lane.
  uint32_t scratch_bytes = 0;
  // The last `spill_bytes` of scratch belong to the compiler, and start as poison. The rest starts as garbage.
  uint32_t spill_bytes = 0;
  Bytes constant_data;
  // In any order. See DescriptorHandle.
  std::vector<Binding> bindings;
  FloatMode float_mode;

  bool operator==(const Kernel&) const = default;
};

// The parts of the address space that are not a case's memories. Each starts at its WindowAddress.
//
// The waves that share LDS and barriers are a group: a workgroup, a patch in tessellation control, and one wave in
// the other stages. The record windows show the records of the running group alone, kRecordStride bytes apart.
enum class Window : uint32_t {
  kDescriptors = 0xff00,
  kPushConstants,
  kConstantData,
  kInputs,          // Record I belongs to invocation I of the group.
  kVertexInputs,    // See vgpr::kVertexOffset.
  kOutputs,         // Record I belongs to invocation I of the group.
  kPatchOutputs,    // One record.
  kPrintLog,        // As kOutputs. If the case has no log, it reads as zeros and ignores writes.
  kScratch,         // The waves' slices. FLAT_SCRATCH starts as the address of the wave's own.
  kCode,            // For s_getpc_b64 and s_setpc_b64. It cannot be read.
  kMeshVertices,    // Record I is vertex I of the workgroup.
  kMeshPrimitives,  // Record I is its primitive I.
  kPayload,         // The workgroup's payload, which may be longer than kRecordStride.
};

constexpr uint64_t WindowAddress(Window window) { return uint64_t{static_cast<uint32_t>(window)} << 32; }

constexpr bool IsReadOnly(Window window) {
  using enum Window;
  return window == kDescriptors || window == kPushConstants || window == kConstantData || window == kInputs ||
         window == kVertexInputs;
}

inline constexpr uint32_t kRecordShift = 12;
inline constexpr uint32_t kRecordStride = 1 << kRecordShift;

// Byte offsets in a descriptor. One that the case lacks is all zeros, which loads without harm and faults when used.
namespace descriptor {
inline constexpr uint32_t kAddress = 0;   // 2 words: the buffer's first byte.
inline constexpr uint32_t kSize = 8;      // The buffer's size in bytes.
inline constexpr uint32_t kSamples = 12;  // The image's sample count.
inline constexpr uint32_t kSampler = 16;  // The hardware's 4 words.
inline constexpr uint32_t kImage = 32;    // The hardware's 8 words, or the 4 of a texel buffer.
inline constexpr uint32_t kBytes = 64;
}  // namespace descriptor

// A handle is a descriptor's byte offset in Window::kDescriptors. `index` is the binding's place in Kernel::bindings,
// and `count` the length of that list. Code computes this itself for an element that it does not know in advance.
constexpr uint32_t DescriptorHandle(uint32_t index, uint32_t count, uint32_t element) {
  return (element * count + index) * descriptor::kBytes;
}

// The scalar registers at launch. exec holds the lanes that have an invocation; all other registers are poison.
namespace sgpr {
inline constexpr uint32_t kDescriptors = 0;    // A pair: the window's address.
inline constexpr uint32_t kPushConstants = 2;  // A pair: the window's address.
// The stages that have workgroups.
inline constexpr uint32_t kWorkgroupId = 4;     // x, y and z.
inline constexpr uint32_t kSubgroupId = 7;      // The wave's number in its workgroup.
inline constexpr uint32_t kWorkgroupCount = 8;  // x, y and z.
// The other stages.
inline constexpr uint32_t kInputs = 4;   // A pair: the window's address.
inline constexpr uint32_t kOutputs = 6;  // A pair: the window's address.
}  // namespace sgpr

// The vector registers at launch, in the lanes that have an invocation.
namespace vgpr {
// The stages that have workgroups.
inline constexpr uint32_t kLocalId = 0;     // x, y and z.
inline constexpr uint32_t kLocalIndex = 3;  // LocalInvocationIndex.
// The other stages: the invocation's number in its group, times kRecordStride.
inline constexpr uint32_t kRecordOffset = 0;
// If the case has such records: the offset in Window::kVertexInputs of vertex 0 of the invocation's primitive.
inline constexpr uint32_t kVertexOffset = 1;
}  // namespace vgpr

}  // namespace shrike::abi
