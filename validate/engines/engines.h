// The engines that run Amber scripts.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "runtime/device/engine.h"
#include "validate/isolate/blame.h"

namespace shrike::validate {

// The SPIR-V interpreter; the optimised IR on its interpreter; machine code on each emulator.
inline constexpr auto kEngineNames = std::to_array<std::string_view>({"reference", "ir", "gfx10", "vec4"});

// `name` is one of kEngineNames.
std::unique_ptr<Engine> MakeEngine(std::string_view name, Blame& blame);

}  // namespace shrike::validate
