// Variables, loads, stores, access chains and the other instructions on pointers.
#include <algorithm>
#include <bit>
#include <utility>

#include "compiler/ir/query.h"
#include "compiler/spirv/families.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/untyped.h"
#include "compiler/spirv/variables.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using ir::Value;

// A copy may have Memory Operands for its source after those for its target. The IR's has one access for both.
ir::Access AccessOfCopy(const Instruction& copy) {
  using enum spv::MemoryAccessMask;
  constexpr auto kWithOperand = std::to_underlying(Aligned | MakePointerAvailable | MakePointerVisible);
  if (copy.size() <= 2) return ir::Access::kPlain;
  return std::max(AccessOf(copy, 2), AccessOf(copy, 3 + std::popcount(copy[2] & kWithOperand)));
}

// Buffers may be bound to the same bytes, and blocks of workgroup memory lie on top of each other.
bool MayOverlapInPart(const Context& context, spv::StorageClass a, spv::StorageClass b) {
  using enum spv::StorageClass;
  const auto is_buffer = [](spv::StorageClass storage) {
    return storage == Uniform || storage == StorageBuffer || storage == PhysicalStorageBuffer;
  };
  return (is_buffer(a) && is_buffer(b)) || (a == Workgroup && b == a && LayoutOf(context, a) == Layout::kExplicit);
}

void CopyMemory(Context& context, const Instruction& instruction) {
  const Type& type = PointeeOf(*context.Get(instruction[context.Get(instruction[0]).type->is_untyped() ? 1 : 0]).type);
  const Pointer target = GetPointerTo(context, instruction[0], type);
  const Pointer source = GetPointerTo(context, instruction[1], type);
  const ir::Access access = AccessOfCopy(instruction);
  CheckForm(*source.pointee, *target.pointee);
  if (type.without_arrays().kind == Type::Kind::kRayQuery) Reject("a ray query cannot be copied");
  if (!HasDeref(target) || !HasDeref(source) || source.pointee->is_leaf() || source.pointee->unsized) {
    Store(context, target, Load(context, source, access), access);
    return;
  }
  const auto copy = [&](const Pointer& to, const Pointer& from) {
    context.builder.Emit(ir::Op::kCopyDeref, ir::kNoResult, {WritableDerefOf(context, to), DerefOf(context, from)},
                         {.access = to.is_volatile || from.is_volatile ? ir::Access::kVolatile : access});
  };
  if (!MayOverlapInPart(context, target.storage, source.storage)) return copy(target, source);
  // The IR forbids an overlap, which SPIR-V does not mention.
  const Pointer temporary = AddLocal(context, *source.pointee);
  copy(temporary, source);
  copy(target, temporary);
}

// The bytes between the elements that a pointer steps over.
uint32_t ElementStride(Context& context, Id pointer) {
  const Type& type = *context.Get(pointer).type;
  const Layout layout = LayoutOf(context, type.storage);
  const std::optional<uint32_t> given = context.DecorationsOf(type.id).Find(spv::Decoration::ArrayStride);
  return given && layout == Layout::kExplicit ? *given : context.layouts.Stride(PointeeOf(type), layout);
}

// OpPtrAccessChain's first step, to a neighbour of the pointee.
Pointer StepAside(Context& context, Pointer pointer, Id base, Id element) {
  const Object& count = context.Get(element);
  if (count.kind == Object::Kind::kConstant && count.constant[0] == 0) return pointer;
  const Alu& alu = context.alu;
  if (pointer.variable != nullptr && pointer.variable->selects && pointer.indices.size() == 1) {
    // The neighbour of a block is the next descriptor.
    pointer.indices[0] = alu.Iadd(pointer.indices[0], context.SignedWord(element));
    return pointer;
  }
  const Value bytes = alu.Imul(alu.Convert(ir::Op::kI2i, context.Int(element, 1), 64), ElementStride(context, base));
  return {.pointee = pointer.pointee,
          .storage = pointer.storage,
          .is_volatile = pointer.is_volatile,
          .address = alu.Iadd(AddressOf(context, pointer), bytes)};
}

void AccessChain(Context& context, const Instruction& instruction, Pointer pointer, std::span<const Id> indices) {
  for (const Id index : indices) {
    if (pointer.heap) {
      pointer = StepInHeap(context, std::move(pointer), index);
    } else if (pointer.pointee->kind == Type::Kind::kStruct) {
      pointer = StepTo(context, std::move(pointer), context.ConstantWord(index));
    } else {
      pointer = StepTo(context, std::move(pointer), context.SignedWord(index));
    }
  }
  context.Define(instruction, context.MakePointer(context.ResultType(instruction), std::move(pointer)));
}

Value ArrayLength(Context& context, const Instruction& instruction, const Pointer& block) {
  const Pointer array = StepTo(context, block, instruction[1]);
  const Value deref = DerefOf(context, array);
  if (array.pointee->kind != Type::Kind::kArray || array.pointee->length != 0 ||
      !HasDescriptor(ir::PointeeOf(context.shader, deref).mode)) {
    Reject("the member is not a runtime array in a buffer variable");
  }
  const Value length = context.builder.Emit(ir::Op::kArrayLength, {32, 1}, {deref});
  return context.alu.Convert(ir::Op::kU2u, length, context.ResultType(instruction).shape.bits);
}

// An access chain or an array's length, whose first operand gives `base`.
void StepFrom(Context& context, const Instruction& instruction, const Pointer& base) {
  if (instruction.opcode == spv::Op::OpArrayLength) {
    context.Define(instruction, ArrayLength(context, instruction, base));
  } else if (instruction.opcode == spv::Op::OpPtrAccessChain ||
             instruction.opcode == spv::Op::OpInBoundsPtrAccessChain) {
    AccessChain(context, instruction, StepAside(context, base, instruction[0], instruction[1]), instruction.From(2));
  } else {
    AccessChain(context, instruction, base, instruction.From(1));
  }
}

Value ComparePointers(Context& context, const Instruction& instruction) {
  const Alu& alu = context.alu;
  const Value a = AddressOf(context, GetPointer(context, instruction[0]));
  const Value b = AddressOf(context, GetPointer(context, instruction[1]));
  if (instruction.opcode == spv::Op::OpPtrEqual) return alu.Ieq(a, b);
  if (instruction.opcode == spv::Op::OpPtrNotEqual) return alu.Ine(a, b);
  const Value elements = alu.Idiv(alu.Isub(a, b), ElementStride(context, instruction[0]));
  return alu.Convert(ir::Op::kI2i, elements, context.ResultType(instruction).shape.bits);
}

}  // namespace

ir::Access AccessOf(const Instruction& instruction, uint32_t position) {
  using enum spv::MemoryAccessMask;
  constexpr auto kOrdered =
      std::to_underlying(Volatile | MakePointerAvailable | MakePointerVisible | NonPrivatePointer);
  const bool ordered = position < instruction.size() && (instruction[position] & kOrdered) != 0;
  return ordered ? ir::Access::kVolatile : ir::Access::kPlain;
}

bool TranslateMemory(Context& context, const Instruction& instruction) {
  switch (instruction.opcode) {
    using enum spv::Op;
    case OpVariable:
      context.Define(instruction, DeclareLocal(context, instruction));
      return true;
    case OpLoad:
      context.Define(instruction, Load(context, GetPointerTo(context, instruction[0], context.ResultType(instruction)),
                                       AccessOf(instruction, 1)));
      return true;
    case OpStore: {
      const Object& value = context.Get(instruction[1]);
      Store(context, GetPointerTo(context, instruction[0], *value.type), value, AccessOf(instruction, 2));
      return true;
    }
    case OpCopyMemorySized:
      Unsupported("OpCopyMemorySized");
    case OpBufferPointerEXT: {
      const Type& type = context.ResultType(instruction);
      context.Define(instruction,
                     context.MakePointer(type, DescriptorInHeap(context, GetPointer(context, instruction[0]),
                                                                type.storage, PointeeOf(type))));
      return true;
    }
    case OpCopyMemory:
      CopyMemory(context, instruction);
      return true;
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
    case OpArrayLength:
      StepFrom(context, instruction, GetPointer(context, instruction[0]));
      return true;
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
    case OpUntypedArrayLengthKHR:
      StepFrom(context, WithoutType(instruction),
               GetPointerTo(context, instruction[1], context.TypeOf(instruction[0])));
      return true;
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff:
      context.Define(instruction, ComparePointers(context, instruction));
      return true;
    default:
      return false;
  }
}

}  // namespace shrike::spirv
