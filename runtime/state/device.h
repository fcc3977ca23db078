// The fixed-function hardware around a shader, after the Vulkan and OpenGL specifications. It judges the passes that
// move state into the shader, so it shares no arithmetic with them. Every case must have passed CheckCase.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/device/case.h"
#include "runtime/device/device_state.h"

namespace shrike::state {

// The case without state that the shader sees: attributes fetched, colours chosen, fragments clipped, descriptors
// completed. Memories keep their numbers, and new ones may follow them.
Case BeforeShader(Case launch);

// The same work as a case for the shader that has taken over one kind of state.
Case MoveState(Case launch, StateKind kind);

// A word of the results as the shader left it. Nothing if the shader left it undefined, or if it is not known.
using ReadResult = std::function<std::optional<uint32_t>(MemoryId memory, uint32_t offset)>;

// A word that the device computes, and that a shader must write in its place.
struct DeviceWord {
  MemoryId memory = 0;
  uint32_t offset = 0;
  // Nothing if any value will do.
  std::optional<uint32_t> bits = {};
  // If it is not 0, the word is a float that may be this far off.
  double tolerance = 0;
};

// What one kind of state makes of the shader's results: clip distances, discards, and the colours that an attachment
// ends up with.
std::vector<DeviceWord> AfterShader(const Case& launch, StateKind kind, const ReadResult& read);

// The record tables of a case, each with its part of a slot map.
struct MappedTable {
  RecordTable table;
  std::span<const uint32_t> slots;
};
std::vector<MappedTable> MappedTables(const Case& launch, const SlotMap& map);

// Moves the locations of every record to their slots, or back.
void PlaceInSlots(const Case& launch, const SlotMap& map, Contents& contents, bool back = false);

}  // namespace shrike::state
