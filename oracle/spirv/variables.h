// Gives each variable outside functions its home and its layout.
#pragma once

#include "oracle/spirv/layouts.h"
#include "oracle/spirv/module.h"

namespace shrike::oracle {

// Everything but `used` and, in workgroup memory, `offset`. `workgroup` is the rule for that memory.
GlobalVariable PlaceVariable(const SpirvModule& module, const Instruction& declaration, Layouts& layouts,
                             Layouts::Rule workgroup);

// For OpVariable and OpUntypedVariableKHR. An untyped variable without a data type is void, and 0 is no initializer.
const SpirvType& DataTypeOf(const SpirvModule& module, const Instruction& declaration);
Id InitializerOf(const Instruction& declaration);

// Whether the variables of this storage class are an invocation's own, and whether they are its payload.
bool IsOwnStorage(spv::StorageClass storage, Stage stage);
bool IsPayloadStorage(spv::StorageClass storage);

}  // namespace shrike::oracle
