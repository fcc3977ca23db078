// What the fixed-function stages need to know of a shader. It is read from the SPIR-V by a scan that shares nothing
// with the engines, so that a script's result does not depend on the front end under test.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/base/error.h"
#include "runtime/device/case.h"
#include "runtime/raster/scalar.h"

namespace shrike::raster {

enum class Interpolation : uint8_t { kPerspective, kNoPerspective, kFlat };

// One scalar of an input or output variable that has a location.
struct Varying {
  // In the stage's record.
  uint32_t offset = 0;
  ScalarType type;
  Interpolation interpolation = Interpolation::kPerspective;
  // The vertex attribute or colour attachment, and the channel of it.
  uint32_t location = 0;
  uint32_t channel = 0;
};

// The inputs, or the outputs, of a stage.
struct RecordLayout {
  std::vector<Varying> varyings;
  uint32_t stride = kBuiltInBytes;
  uint32_t clip_distances = 0;
  uint32_t cull_distances = 0;
  bool sample_mask = false;
};

struct Interface {
  RecordLayout inputs;
  RecordLayout outputs;
  bool prints = false;
  // The invocations in a workgroup, saturating. Absent if specialization-constant operations compute it.
  std::optional<uint32_t> workgroup_size;
};

// For a validated vertex, fragment or compute program.
Result<Interface> ScanInterface(const SpirvProgram& program);

}  // namespace shrike::raster
