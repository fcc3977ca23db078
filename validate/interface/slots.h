// A stage's inputs or outputs, one scalar at a time, so that it does not matter how variables group them.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "validate/interface/module.h"

namespace shrike::validate::interface {

// A built-in has one slot, whatever its type.
struct SlotKey {
  std::optional<spv::BuiltIn> built_in;
  uint32_t location = 0;
  uint32_t component = 0;
  uint32_t index = 0;

  auto operator<=>(const SlotKey&) const = default;
  // "location 1 component 3" or "Position".
  std::string Describe() const;
};

// Where transform feedback puts a scalar.
struct Capture {
  uint32_t buffer = 0;
  uint32_t stride = 0;
  uint32_t offset = 0;

  bool operator==(const Capture&) const = default;
};

struct Slot {
  const Instruction* variable = nullptr;
  // The member of the variable's outermost struct.
  std::optional<uint32_t> member;
  // Null for a built-in.
  const Instruction* scalar_type = nullptr;
  bool flat = false;
  bool no_perspective = false;
  bool centroid = false;
  bool sample = false;
  bool patch = false;
  bool per_primitive = false;
  bool per_vertex = false;
  bool invariant = false;
  uint32_t stream = 0;
  std::optional<Capture> capture;
};

using Slots = std::map<SlotKey, Slot>;

// Of the variables that the entry point lists in this storage class, Input or Output.
Slots ListSlots(const Module& module, spv::StorageClass storage);

}  // namespace shrike::validate::interface
