#include "oracle/reference/memory.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "oracle/reference/components.h"
#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/relaxed.h"
#include "oracle/spirv/variables.h"
#include "oracle/value/integer.h"
#include "oracle/value/latitude.h"

namespace shrike::oracle::reference {
namespace {

using Home = GlobalVariable::Home;
using Space = PointerFacts::Space;

// A scalar in memory, and the register that it goes to or comes from.
struct Transfer {
  uint64_t offset = 0;
  unsigned width = 0;
  Register value = 0;
  bool is_float = false;
  bool is_scene = false;
};

std::vector<Transfer> Transfers(const PointerFacts& facts, const Registers& values) {
  std::vector<Transfer> transfers;
  for (const Leaf& leaf : Leaves(*facts.layout)) {
    // A sampled image is two scalars from one descriptor.
    const uint64_t offset = leaf.type->IsOpaque() ? leaf.offset & pointer::kElementMask : leaf.offset;
    transfers.push_back({offset, leaf.type->bits, values[transfers.size()], leaf.type->kind == SpirvType::Kind::kFloat,
                         leaf.type->kind == SpirvType::Kind::kScene});
  }
  return transfers;
}

// A Boolean is a word in memory.
Value Load(Interpreter& in, uint32_t lane, const Address& address, unsigned width) {
  if (width != 1) return in.subgroup().Load(lane, address, width);
  return INotEqual(in.subgroup().Load(lane, address, 32), Value::Exact(0, 32));
}

void Store(Interpreter& in, uint32_t lane, const Address& address, const Value& value) {
  if (value.width != 1) return in.subgroup().Store(lane, address, value);
  in.subgroup().Store(lane, address, Select(value, Value::Exact(1, 32), Value::Exact(0, 32), Reading::kInteger));
}

// Calls `visit` with each transfer's address, and with whether a robust device may skip it because the access as a
// whole leaves its buffer. Only a whole array of vertices or descriptors spans several regions.
template <typename Visit>
void ForEachAddress(Interpreter& in, const Locator& locator, uint32_t lane, uint32_t owner,
                    const std::vector<Transfer>& transfers, const Visit& visit) {
  const Address first = locator.Locate(in, lane, owner);
  const bool straddles =
      first.checked != Address::Checked::kNot && std::ranges::any_of(transfers, [&](const Transfer& transfer) {
        return transfer.offset <= pointer::kOffsetMask && first.IsCaught(transfer.offset + transfer.width / 8);
      });
  for (const Transfer& transfer : transfers) {
    const bool near = transfer.offset <= pointer::kOffsetMask;
    const Address address = near ? first + transfer.offset : locator.Locate(in, lane, owner, transfer.offset);
    visit(transfer, address, straddles && !address.IsCaught(transfer.width / 8));
  }
}

bool IsOwnRange(Interpreter& in, const Value& pointer, size_t count) {
  return pointer.bits != 0 && pointer.bits <= in.program().register_count &&
         count <= in.program().register_count - pointer.bits;
}

void EmitOwnLoad(Decoder& decoder, Register address, std::vector<Transfer> transfers) {
  decoder.Emit([address, transfers = std::move(transfers)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      const Value& pointer = in.at(address, lane);
      const bool inside = in.AdmitIndex(lane, pointer, IsOwnRange(in, pointer, transfers.size()), false);
      for (size_t i = 0; i < transfers.size(); ++i) {
        Value& value = in.at(transfers[i].value, lane);
        value = inside ? in.at(pointer.bits + i, lane) : in.subgroup().Undefined(transfers[i].width);
        if (!pointer.exact()) value = Forget(value);
      }
    }
  });
}

void EmitOwnStore(Decoder& decoder, Register address, Registers values) {
  decoder.Emit([address, values = std::move(values)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      const Value pointer = in.at(address, lane);
      if (!in.AdmitIndex(lane, pointer, IsOwnRange(in, pointer, values.size()), true)) continue;
      for (size_t i = 0; i < values.size(); ++i) in.at(pointer.bits + i, lane) = in.at(values[i], lane);
    }
  });
}

Value AddressOfScene(Interpreter& in, const Value& descriptor) {
  const Region scene = in.subgroup().memory().OfDescriptor(descriptor.bits, MemoryClass::kBuffer);
  if (scene.memory == Region::kNowhere) return in.subgroup().Undefined(64);
  return (descriptor.exact() ? Value::Exact : Value::Unknown)(MemoryAddress(scene.memory) + scene.offset, 64);
}

void EmitDescriptorLoad(Decoder& decoder, Register address, std::vector<Transfer> transfers) {
  decoder.Emit([address, transfers = std::move(transfers)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      for (const Transfer& transfer : transfers) {
        Value pointer = in.at(address, lane);
        pointer.bits += transfer.offset;
        const Value descriptor = in.DescriptorOf(pointer);
        in.at(transfer.value, lane) = transfer.is_scene ? AddressOfScene(in, descriptor) : descriptor;
      }
    }
  });
}

// `uniform` says that all lanes read one place. One read then serves them all, unless it could race.
void EmitMemoryLoad(Decoder& decoder, const Locator& locator, std::vector<Transfer> transfers, QuadMove move,
                    bool uniform) {
  decoder.Emit([locator, transfers = std::move(transfers), move, uniform](Interpreter& in) {
    const uint32_t first = in.lanes().front();
    const MemoryId memory = uniform ? locator.Locate(in, first, first).region.memory : Region::kNowhere;
    const bool once = memory != Region::kNowhere && !in.subgroup().memory().IsContested(memory);
    for (const uint32_t lane : in.lanes()) {
      if (once && lane != first) {
        for (const Transfer& transfer : transfers) in.at(transfer.value, lane) = in.at(transfer.value, first);
        continue;
      }
      ForEachAddress(in, locator, lane, (lane & ~move.clear) | move.set, transfers,
                     [&](const Transfer& transfer, const Address& address, bool may_be_skipped) {
                       Value& value = in.at(transfer.value, lane) = Load(in, lane, address, transfer.width);
                       if (may_be_skipped) value = Forget(value);
                       if (transfer.is_float && address.region.kind != MemoryClass::kWorkgroup && IsExtreme(value))
                         in.subgroup().NoteExtremeFloat();
                     });
    }
  });
}

void NoteBindingWrite(Decoder& decoder, const GlobalVariable& variable, ByteRange range) {
  decoder.effects().shared.bindings.insert({variable.set, variable.binding, range.offset, range.size});
}

// A second set of memory operands is the source's. A lone one serves both pointers.
void DecodeCopyMemory(Decoder& decoder, const Instruction& instruction) {
  using enum spv::MemoryAccessMask;
  constexpr uint32_t kWithOperand = std::to_underlying(Aligned | MakePointerAvailable | MakePointerVisible);
  const size_t second = instruction.operands.size() > 2 ? 3 + std::popcount(instruction[2] & kWithOperand) : 2;
  const Ordering source =
      OrderingOf(decoder, instruction, instruction[1], second < instruction.operands.size() ? second : 2, false);
  EmitStore(decoder, instruction[0], EmitLoad(decoder, instruction[1], {}, source),
            OrderingOf(decoder, instruction, instruction[0], 2, true));
}

}  // namespace

Ordering OrderingOf(Decoder& decoder, const Instruction& instruction, Id pointer, size_t index, bool writes) {
  const PointerFacts facts = decoder.FactsOf(pointer);
  if (facts.space == Space::kOwn) return {};
  const uint32_t mask = index < instruction.operands.size() ? instruction[index] : 0;
  return decoder.memory_model().OfPointer(facts.storage, facts.global, mask, writes);
}

Locator::Locator(Decoder& decoder, Id pointer, Ordering ordering)
    : pointer_(decoder.AddressOf(pointer)), ordering_(ordering) {
  const PointerFacts facts = decoder.FactsOf(pointer);
  physical_ = facts.space == Space::kPhysical;
  one_region_ = facts.global != nullptr && !facts.global->arrayed && !facts.global->IsHeap();
  is_buffer_ = facts.storage != spv::StorageClass::Image;
}

Address Locator::Locate(Interpreter& in, uint32_t lane, uint32_t owner, uint64_t offset) const {
  const Value& pointer = in.at(pointer_, lane);
  Address address = physical_     ? in.subgroup().AtDeviceAddress(pointer) + offset
                    : offset == 0 ? in.Resolve(owner, pointer, one_region_, is_buffer_)
                                  : in.Resolve(owner, IAdd(pointer, Value::Exact(offset, 64)), one_region_, is_buffer_);
  address.ordering = ordering_;
  return address;
}

std::vector<ByteRange> BytesOf(const Layout& layout) {
  std::vector<ByteRange> ranges;
  for (const Leaf& leaf : Leaves(layout)) {
    if (leaf.offset > pointer::kOffsetMask) continue;
    const ByteRange range = {static_cast<uint32_t>(leaf.offset), leaf.type->ScalarBytes()};
    if (!ranges.empty() && ranges.back().offset + ranges.back().size == range.offset) {
      ranges.back().size += range.size;
    } else {
      ranges.push_back(range);
    }
  }
  return ranges;
}

Registers EmitLoad(Decoder& decoder, Id pointer, QuadMove move, Ordering ordering) {
  const PointerFacts facts = decoder.FactsOf(pointer);
  const SpirvType& type = *facts.layout->type;
  Registers values = decoder.Temporaries(type.scalars);
  if (facts.space == Space::kOwn && facts.fixed) {
    decoder.EmitCopy(values, ListOf({static_cast<Register>(*facts.fixed), static_cast<uint32_t>(values.size())}));
  } else if (facts.space == Space::kOwn) {
    EmitOwnLoad(decoder, decoder.AddressOf(pointer), Transfers(facts, values));
  } else if (facts.storage == spv::StorageClass::UniformConstant) {
    EmitDescriptorLoad(decoder, decoder.AddressOf(pointer), Transfers(facts, values));
  } else {
    const bool uniform = facts.fixed && facts.layout->size <= pointer::kOffsetMask &&
                         (facts.global->home == Home::kBuffer || facts.global->home == Home::kPushConstants);
    EmitMemoryLoad(decoder, Locator(decoder, pointer, ordering), Transfers(facts, values), move, uniform);
  }
  // No execution mode protects a fragment's inputs from interpolation.
  if (facts.storage == spv::StorageClass::Input && decoder.module().stage() == Stage::kFragment &&
      std::ranges::any_of(decoder.MoveContext().declared.controls, &FloatControls::preserve_specials)) {
    values = AfterMoves(decoder, type, std::move(values), false);
  }
  return RelaxValue(decoder, type, std::move(values), facts.relaxed);
}

void EmitStore(Decoder& decoder, Id pointer, Registers values, Ordering ordering) {
  const PointerFacts facts = decoder.FactsOf(pointer);
  if (values.size() != facts.layout->type->scalars) Reject("the value stored through %{} has another type", pointer);
  values = RelaxValue(decoder, *facts.layout->type, std::move(values), facts.relaxed);
  NoteWrite(decoder, facts);
  if (facts.space == Space::kOwn) {
    if (!facts.fixed) return EmitOwnStore(decoder, decoder.AddressOf(pointer), std::move(values));
    return decoder.EmitCopy(ListOf({static_cast<Register>(*facts.fixed), static_cast<uint32_t>(values.size())}),
                            values);
  }
  decoder.Emit([locator = Locator(decoder, pointer, ordering), transfers = Transfers(facts, values),
                context = decoder.MoveContext()](Interpreter& in) {
    const FloatContext complete = in.Complete(context);
    for (const uint32_t lane : in.lanes()) {
      ForEachAddress(in, locator, lane, lane, transfers,
                     [&](const Transfer& transfer, const Address& address, bool may_be_skipped) {
                       const Value& value = in.at(transfer.value, lane);
                       if (may_be_skipped) return Store(in, lane, address, Forget(value));
                       Store(in, lane, address,
                             transfer.is_float && in.subgroup().for_others() ? AfterMove(complete, value) : value);
                     });
    }
  });
}

void NoteWrite(Decoder& decoder, const PointerFacts& facts) {
  Effects& effects = decoder.effects();
  // Empty where the place is not known.
  ByteRange range;
  if (facts.fixed && facts.layout->size <= pointer::kOffsetMask) {
    range = {static_cast<uint32_t>(*facts.fixed & pointer::kOffsetMask), static_cast<uint32_t>(facts.layout->size)};
  }
  if (facts.space == Space::kOwn) {
    effects.registers.push_back({range.offset, range.size});
    effects.unbounded |= facts.may_stray;
    effects.escaped |= !facts.fixed;
  } else if (facts.space == Space::kPhysical) {
    effects.shared.addresses = true;
  } else if (facts.storage == spv::StorageClass::Workgroup) {
    effects.shared.workgroup = true;
  } else if (facts.storage == spv::StorageClass::Output) {
    effects.outputs.push_back(range);
    effects.unbounded |= !facts.fixed || TraitsOf(decoder.module().stage()).shares_outputs;
  } else if (IsPayloadStorage(facts.storage)) {
    effects.unbounded = true;
  } else if (facts.storage == spv::StorageClass::Image) {
    NoteImageWrite(decoder, facts.global);
  } else if (facts.storage != spv::StorageClass::StorageBuffer && facts.storage != spv::StorageClass::Uniform) {
    Reject("a write to storage class {}", NameOf(facts.storage));
  } else if (facts.global != nullptr) {
    NoteBindingWrite(decoder, *facts.global, range);
  } else {
    for (const GlobalVariable& variable : decoder.module().variables()) {
      if (variable.storage == facts.storage || variable.IsHeap()) NoteBindingWrite(decoder, variable, {});
    }
  }
}

void NoteImageWrite(Decoder& decoder, const GlobalVariable* variable) {
  if (variable != nullptr) return NoteBindingWrite(decoder, *variable, {});
  for (const GlobalVariable& candidate : decoder.module().variables()) {
    if (candidate.type->Scalar().image.storage || candidate.IsHeap()) NoteBindingWrite(decoder, candidate, {});
  }
}

bool DecodeMemory(Decoder& decoder, const Instruction& instruction) {
  switch (instruction.op) {
    case spv::Op::OpLoad:
      decoder.Alias(instruction,
                    EmitLoad(decoder, instruction[0], {}, OrderingOf(decoder, instruction, instruction[0], 1, false)));
      if (const PointerFacts facts = decoder.FactsOf(instruction[0]);
          facts.storage == spv::StorageClass::UniformConstant) {
        decoder.SetSource(instruction.result, facts.global);
      }
      return true;
    case spv::Op::OpStore:
      EmitStore(decoder, instruction[0], decoder.Operand(instruction[1]),
                OrderingOf(decoder, instruction, instruction[0], 2, true));
      return true;
    case spv::Op::OpCopyMemory:
      DecodeCopyMemory(decoder, instruction);
      return true;
    default:
      return false;
  }
}

}  // namespace shrike::oracle::reference
