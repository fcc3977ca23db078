// Which built-in variable stands for a slot of a stage record, and the capabilities that it takes.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/spirv/slots.h"
#include "compiler/spirv/writer/module.h"

namespace shrike::spirv::writer {

// The built-in that holds a byte of such a record. Unsupported if the stage has none there.
const BuiltInSlot& FindBuiltIn(const ir::ShaderInfo& info, ir::Mode mode, uint32_t offset);

// What it takes to declare the built-in, and what it takes beyond that to use it.
std::optional<spv::Capability> CapabilityToDeclare(spv::BuiltIn built_in, Stage stage);
std::optional<spv::Capability> CapabilityToUse(spv::BuiltIn built_in, Stage stage);

}  // namespace shrike::spirv::writer
