// Built-in variables: those that lie in a slot of a stage record, and those that are computed.
#pragma once

#include <cstdint>

#include "compiler/spirv/context.h"

namespace shrike::spirv {

struct BuiltInSlot {
  enum class Rate : uint8_t { kInvocation, kVertex, kPatch };

  spv::BuiltIn built_in;
  uint32_t offset;
  uint32_t words = 1;
  Rate rate = Rate::kInvocation;
};

// Null if the built-in has no slot.
const BuiltInSlot* FindSlot(spv::BuiltIn built_in);
// Refuses a built-in without a slot that cannot be computed in this stage either.
void CheckComputed(const Context& context, spv::BuiltIn built_in);
ir::Value ComputeBuiltIn(Context& context, spv::BuiltIn built_in);
// Reads an input of 32-bit components that the module need not have declared.
ir::Value LoadBuiltInInput(Context& context, spv::BuiltIn built_in, ir::Shape shape);

}  // namespace shrike::spirv
