// What differs between the back ends: their lowerings, compilers, disassemblers and emulators.
#pragma once

#include <functional>
#include <string>

#include "compiler/emulator/emulator.h"
#include "validate/finding/finding.h"
#include "validate/job/job.h"

namespace shrike::validate {

// These two take a recipe that has a back end.
void LowerForMachine(const ir::Shader& shader, const Recipe& recipe, const passes::ApplyStep& apply);
// It tells the listener of each stage. Only gfx10 has stages that `after_stage` can see.
Result<backend::Output> CompileToMachine(const ir::Shader& shader, const Recipe& recipe, const StageListener& listener,
                                         const backend::StageHook& after_stage = {});

Result<std::string> DisassembleKernel(Isa isa, const abi::Kernel& kernel);

// A kernel, decoded once for many runs.
using KernelRunner = std::function<emulator::EmulatorRun(const Case&, const emulator::EmulatorOptions&)>;
KernelRunner LoadKernel(Isa isa, const abi::Kernel& kernel);

}  // namespace shrike::validate
