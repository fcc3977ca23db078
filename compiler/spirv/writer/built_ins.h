// The built-in variable that lies at each slot of a stage record.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/spirv/writer/module.h"

namespace shrike::spirv::writer {

// Sets of stages, by their initials.
namespace stages {
inline constexpr uint8_t kV = 1, kC = 2, kE = 4, kG = 8, kF = 16;
constexpr bool Contain(uint8_t set, Stage stage) { return (set >> static_cast<int>(stage) & 1) != 0; }
}  // namespace stages

struct BuiltInSlot {
  enum class Layout : uint8_t { kVector, kArray, kSizedByShader };
  enum class Rate : uint8_t { kInvocation, kVertex, kPatch };

  spv::BuiltIn built_in;
  uint32_t offset;
  // The stages in which it is an input, and an output.
  uint8_t read_in;
  uint8_t written_in;
  ir::ScalarKind kind = ir::ScalarKind::kInt;
  uint32_t words = 1;
  Layout layout = Layout::kVector;
  Rate rate = Rate::kInvocation;
};

// The built-in that holds a byte of such a record. Unsupported if the stage has none there.
const BuiltInSlot& FindBuiltIn(Stage stage, ir::Mode mode, uint32_t offset);

// What it takes to declare the built-in, and what it takes beyond that to use it.
std::optional<spv::Capability> CapabilityToDeclare(spv::BuiltIn built_in, Stage stage);
std::optional<spv::Capability> CapabilityToUse(spv::BuiltIn built_in, Stage stage);

}  // namespace shrike::spirv::writer
