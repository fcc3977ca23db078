// Gives each variable outside functions its home and its layout.
#pragma once

#include "oracle/spirv/layouts.h"
#include "oracle/spirv/module.h"

namespace shrike::oracle {

// Everything but `used` and, in workgroup memory, `offset`. `workgroup` is the rule for that memory.
GlobalVariable PlaceVariable(const SpirvModule& module, const Instruction& declaration, Layouts& layouts,
                             Layouts::Rule workgroup);

}  // namespace shrike::oracle
