// Following pointers: access chains, the step down to derefs and addresses, and loads and stores of whole objects.
#pragma once

#include <cstdint>
#include <string>

#include "compiler/spirv/context.h"

namespace shrike::spirv {

const Type& PointeeOf(const Type& pointer_type);
Layout LayoutOf(const Context& context, spv::StorageClass storage);

// The pointer that an id stands for. A value of pointer type is an address.
Pointer GetPointer(Context& context, Id id);
// A new variable of the current function.
Pointer AddLocal(Context& context, const Type& type, std::string name = {});

// One step of an access chain: to a member, element, column or component. A struct takes only the first form.
Pointer StepTo(Context& context, Pointer pointer, uint32_t index);
Pointer StepTo(Context& context, Pointer pointer, ir::Value index);

// False for what has no place of its own in the IR: a whole array of descriptors or vertices, a split struct, a
// computed built-in, a texel.
bool HasDeref(const Pointer& pointer);
ir::Value DerefOf(Context& context, const Pointer& pointer);
// DerefOf, for a pointer that may be written through.
ir::Value WritableDerefOf(Context& context, const Pointer& pointer);
ir::Value AddressOf(Context& context, const Pointer& pointer);

const Object& Load(Context& context, const Pointer& pointer, ir::Access access = ir::Access::kPlain);
void Store(Context& context, const Pointer& pointer, const Object& object, ir::Access access = ir::Access::kPlain);

}  // namespace shrike::spirv
