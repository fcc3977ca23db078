// What differs between the machines that have a back end: their disassemblers and emulators.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "compiler/emulator/emulator.h"
#include "runtime/base/error.h"

namespace shrike::validate {

enum class Isa : uint8_t { kGfx10, kVec4 };

// That of its back end, as a subject.
std::string_view IsaName(Isa isa);

Result<std::string> DisassembleKernel(Isa isa, const abi::Kernel& kernel);

// A kernel, decoded once for many runs.
using KernelRunner = std::function<emulator::EmulatorRun(const Case&, const emulator::EmulatorOptions&)>;
KernelRunner LoadKernel(Isa isa, const abi::Kernel& kernel);

}  // namespace shrike::validate
