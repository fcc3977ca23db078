// Untyped pointers and descriptor heaps.
//
// A pointer's value says nothing of its type here, so an untyped one only needs the layout of whatever its next user
// takes it for. A heap is an array of descriptors, and a layout in it counts those in place of bytes.
#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "runtime/base/error.h"
#include "runtime/device/opcodes.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;

uint64_t InDescriptors(const SpirvModule& module, std::optional<uint32_t> literal, std::optional<Id> constant) {
  const std::optional<uint64_t> bytes = constant ? module.ScalarConstant(*constant) : std::optional<uint64_t>(literal);
  if (!bytes || *bytes % kHeapDescriptorBytes != 0 || *bytes / kHeapDescriptorBytes >= kMaxDescriptorArray)
    Unsupported("a place in a heap that is no small multiple of a descriptor's {} bytes", kHeapDescriptorBytes);
  return *bytes / kHeapDescriptorBytes * pointer::kElementStride;
}

const Layout& LayoutInHeap(Decoder& decoder, const SpirvType& type) {
  using enum spv::Decoration;
  const SpirvModule& module = decoder.module();
  Layout layout = {.type = &type, .size = 1};
  if (type.IsArray()) {
    layout.element = &LayoutInHeap(decoder, *type.element);
    layout.stride =
        InDescriptors(module, module.Decoration(type.id, ArrayStride), module.Decoration(type.id, ArrayStrideIdEXT));
  } else if (type.kind == SpirvType::Kind::kStruct) {
    for (uint32_t i = 0; i < type.members.size(); ++i) {
      layout.fields.push_back({InDescriptors(module, module.MemberDecoration(type.id, i, Offset),
                                             module.MemberDecoration(type.id, i, OffsetIdEXT)),
                               &LayoutInHeap(decoder, *type.members[i])});
    }
  } else if (!type.IsOpaque() && type.kind != SpirvType::Kind::kBufferDescriptor) {
    Unsupported("data in a heap that is no descriptor");
  }
  return decoder.Keep(std::move(layout));
}

void TakeFor(Decoder& decoder, Id pointer, const SpirvType& type) {
  const SpirvModule& module = decoder.module();
  if (!module.TypeOf(pointer).IsUntypedPointer()) return;
  PointerFacts facts = decoder.FactsOf(pointer);
  if (facts.space == PointerFacts::Space::kOwn) Unsupported("an untyped pointer to memory without a layout");
  if (facts.storage == spv::StorageClass::UniformConstant && (facts.global == nullptr || facts.global->IsHeap())) {
    facts.layout = &LayoutInHeap(decoder, type);
  } else if (facts.global != nullptr && facts.global->arrayed && &type == facts.global->type) {
    facts.layout = &decoder.OuterArray(type, *facts.global->layout);
  } else {
    facts.layout = &module.LayoutIn(facts.storage, type);
  }
  decoder.SetFacts(pointer, facts);
}

// What the instruction moves through its first operand.
const SpirvType& AccessedType(const SpirvModule& module, const Instruction& instruction) {
  const bool stores = instruction.type == 0;
  const SpirvType& type =
      stores ? module.TypeOf(instruction[instruction.op == OpAtomicStore ? 3 : 1]) : module.Type(instruction.type);
  return type.kind == SpirvType::Kind::kCooperativeMatrix ? *type.element : type;
}

// The result keeps the heap's element, and so leads to that descriptor's buffer.
void DecodeBufferPointer(Decoder& decoder, const Instruction& instruction) {
  const PointerFacts descriptor = decoder.FactsOf(instruction[0]);
  const SpirvType& type = decoder.ResultType(instruction);
  decoder.SetFacts(instruction.result, {.storage = type.storage,
                                        .layout = &decoder.module().PointeeLayout(type),
                                        .global = descriptor.global,
                                        .may_stray = descriptor.may_stray});
  decoder.Alias(instruction, {decoder.AddressOf(instruction[0])});
}

}  // namespace

void TypeUntypedOperands(Decoder& decoder, const Instruction& instruction) {
  const SpirvModule& module = decoder.module();
  if (AsTyped(instruction.op) != instruction.op) return TakeFor(decoder, instruction[1], module.Type(instruction[0]));
  if (PointerUseOf(instruction.op) == PointerUse::kNone) return;
  if (instruction.op != OpCopyMemory) return TakeFor(decoder, instruction[0], AccessedType(module, instruction));
  const SpirvType& target = module.TypeOf(instruction[0]);
  const SpirvType& typed = target.IsUntypedPointer() ? module.TypeOf(instruction[1]) : target;
  if (typed.kind != SpirvType::Kind::kPointer) Reject("{}: not a pointer", instruction.Describe());
  for (const Id pointer : instruction.operands.first(2)) TakeFor(decoder, pointer, *typed.element);
}

bool DecodeUntyped(Decoder& decoder, const Instruction& instruction) {
  if (instruction.op == OpBufferPointerEXT) {
    DecodeBufferPointer(decoder, instruction);
    return true;
  }
  Instruction typed = instruction;
  typed.op = AsTyped(instruction.op);
  if (typed.op == instruction.op) return false;
  typed.operands = instruction.From(1);
  EmitObligations(decoder, typed);
  return DecodePointer(decoder, typed) || DecodeImage(decoder, typed);
}

}  // namespace shrike::oracle::reference
