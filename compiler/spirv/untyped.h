// Untyped pointers and descriptor heaps.
#pragma once

#include "compiler/spirv/context.h"

namespace shrike::spirv {

// GetPointer, for a user that takes an untyped pointer to lead to `type`. A typed one stays as it is.
Pointer GetPointerTo(Context& context, Id id, const Type& type);

// An instruction whose first operand is the type that it takes a pointer to lead to, as the one that needs none.
Instruction WithoutType(const Instruction& untyped);

// One step of an access chain in a heap.
Pointer StepInHeap(Context& context, Pointer pointer, Id index);
// The image, sampler or scene at a place in a heap, or the start of the buffer that is there.
Pointer DescriptorInHeap(Context& context, const Pointer& place, spv::StorageClass storage, const Type& type);

}  // namespace shrike::spirv
