// Access chains, comparisons of pointers, and the length of a runtime array.
#include <algorithm>
#include <utility>

#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/memory.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;
using Kind = SpirvType::Kind;
using Space = PointerFacts::Space;

using pointer::kElementStride;

struct Index {
  Register value = 0;
  uint64_t stride = 0;
  uint64_t length = 0;
  // Into a buffer's runtime array, where a robust device checks any offset that does not wrap 32 bits.
  bool is_checkable = false;
};

struct Chain {
  Register base = 0;
  // OpPtrAccessChain's first index, which may be negative.
  std::optional<Index> element;
  std::vector<Index> indices;
  uint64_t offset = 0;
  bool strays = false;
  bool physical = false;

  Value Follow(Interpreter& in, uint32_t lane) const;
};

Value Chain::Follow(Interpreter& in, uint32_t lane) const {
  const Value& start = in.at(base, lane);
  uint64_t bits = start.bits;
  bool exact = start.exact();
  bool stray = strays;
  if (element) {
    const Value& index = in.at(element->value, lane);
    const uint64_t moved = bits + static_cast<uint64_t>(index.AsSigned()) * element->stride;
    const uint64_t field = element->stride == kElementStride ? pointer::kElementMask : pointer::kOffsetMask;
    const bool fits = physical || (std::in_range<int32_t>(index.AsSigned()) && ((moved ^ bits) & ~field) == 0);
    if (fits) bits = moved;
    stray |= !fits;
    exact &= index.exact();
  }
  for (const Index& step : indices) {
    const Value& index = in.at(step.value, lane);
    auto number = static_cast<uint64_t>(index.AsSigned());
    if (number >= step.length && step.is_checkable && in.subgroup().launch().robust &&
        number < (UINT32_MAX - (bits & pointer::kOffsetMask) - offset) / step.stride)
      number = step.length - 1;
    if (number < step.length) bits += number * step.stride;
    stray |= number >= step.length;
    exact &= index.exact();
  }
  // SPIR-V forbids a logical pointer outside its array even if nothing follows it. Only other compilers rely on that.
  if (stray && !physical && in.subgroup().options().precision == Precision::kVulkan)
    in.subgroup().Lose(LaneBit(lane), "out of bounds");
  bits = (bits + offset) | (stray ? pointer::kStray : 0);
  // The program can look at an address, and other runs will not have marked it.
  return exact && !(stray && physical) ? Value::Exact(bits, 64) : Value::Unknown(bits, 64);
}

// A runtime array ends where the pointer's field does. The region's size is checked at the access.
uint64_t LengthOf(const Layout& layout) {
  if (layout.type->kind != Kind::kRuntimeArray) return layout.type->length;
  if (layout.stride >= kElementStride) return kMaxDescriptorArray / (layout.stride / kElementStride);
  return kMaxObjectBytes / std::max<uint64_t>(layout.stride, 1);
}

// The distance between the elements that a pointer of this type steps over. Blocks are stepped over by descriptor.
uint64_t StrideOf(const SpirvModule& module, const SpirvType& pointer) {
  const bool buffer = pointer.storage == spv::StorageClass::StorageBuffer && pointer.kind == Kind::kPointer;
  const bool block = buffer && module.Decoration(pointer.element->id, spv::Decoration::Block);
  return block ? kElementStride : module.PointerStride(pointer);
}

void AddIndex(Decoder& decoder, Id id, PointerFacts& facts, Chain& chain) {
  const SpirvModule& module = decoder.module();
  const Layout& layout = *facts.layout;
  const std::optional<uint64_t> constant = module.ScalarConstant(id);
  if (layout.type->kind == Kind::kStruct) {
    if (!constant || *constant >= layout.fields.size()) Reject("%{} names no member of type %{}", id, layout.type->id);
    chain.offset += layout.fields[*constant].offset;
    facts.layout = layout.fields[*constant].layout;
    facts.relaxed |= module.MemberDecoration(layout.type->id, *constant, spv::Decoration::RelaxedPrecision).has_value();
    return;
  }
  if (layout.element == nullptr) Reject("type %{} has no elements", layout.type->id);
  if (facts.space == Space::kOwn && layout.type->length == 0) Reject("an invocation's own runtime array");
  facts.layout = layout.element;
  facts.indexes_array |= !constant && layout.type->kind == Kind::kArray;
  const auto number = static_cast<uint64_t>(SignExtend(constant.value_or(0), module.TypeOf(id).bits));
  const bool is_checkable = layout.type->kind == Kind::kRuntimeArray && !chain.physical && layout.stride != 0 &&
                            layout.stride < kElementStride;
  if (!constant || (is_checkable && number >= LengthOf(layout)))
    return chain.indices.push_back({decoder.Scalar(id), layout.stride, LengthOf(layout), is_checkable});
  if (number < LengthOf(layout)) chain.offset += number * layout.stride;
  chain.strays |= number >= LengthOf(layout);
}

void DecodeAccessChain(Decoder& decoder, const Instruction& instruction) {
  PointerFacts facts = decoder.FactsOf(instruction[0]);
  Chain chain = {.physical = facts.space == Space::kPhysical};
  const bool has_element = instruction.op == OpPtrAccessChain;
  if (has_element && decoder.module().ScalarConstant(instruction[1]) != 0) {
    if (facts.space == Space::kOwn) Reject("{}: the base is in no array", instruction.Describe());
    const SpirvType& base = decoder.module().TypeOf(instruction[0]);
    chain.element = {decoder.Scalar(instruction[1]), StrideOf(decoder.module(), base)};
  }
  for (const Id id : instruction.From(has_element ? 2 : 1)) AddIndex(decoder, id, facts, chain);

  const bool varies = chain.element || !chain.indices.empty() || chain.strays;
  facts.may_stray |= varies;
  facts.fixed = facts.fixed && !varies ? std::optional(*facts.fixed + chain.offset) : std::nullopt;
  decoder.SetFacts(instruction.result, facts);
  if (facts.fixed) return;
  chain.base = decoder.AddressOf(instruction[0]);
  decoder.Emit([chain = std::move(chain), result = decoder.Result(instruction, 1)[0]](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) in.at(result, lane) = chain.Follow(in, lane);
  });
}

// How far the first pointer lies after the second, if both lead to one memory.
struct Distance {
  std::optional<int64_t> bytes;
  bool certain = true;
};

Distance Between(Interpreter& in, uint32_t lane, const Value& a, const Value& b) {
  Distance distance = {.certain = a.exact() && b.exact() && ((a.bits | b.bits) & pointer::kStray) == 0};
  if (a.bits >> pointer::kElementShift == b.bits >> pointer::kElementShift) {
    distance.bytes = static_cast<int64_t>(a.bits - b.bits);
    return distance;
  }
  // Whether two variables that share bytes have equal pointers is up to the implementation.
  const Address first = in.Resolve(lane, a, false);
  const Address second = in.Resolve(lane, b, false);
  if (first.region.memory == Region::kNowhere || first.region.memory != second.region.memory) return distance;
  if (first.region.offset + first.offset == second.region.offset + second.offset) distance = {0, false};
  return distance;
}

void DecodeComparison(Decoder& decoder, const Instruction& instruction) {
  const SpirvType& type = decoder.module().TypeOf(instruction[0]);
  const uint64_t stride = StrideOf(decoder.module(), type);
  decoder.Emit([op = instruction.op, a = decoder.Scalar(instruction[0]), b = decoder.Scalar(instruction[1]),
                stride = static_cast<int64_t>(std::max<uint64_t>(stride, 1)), physical = type.IsPhysicalPointer(),
                width = std::max<unsigned>(decoder.ResultType(instruction).bits, 1),
                result = decoder.Result(instruction, 1)[0]](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      const Value& first = in.at(a, lane);
      const Value& second = in.at(b, lane);
      const Distance distance =
          physical ? Distance{static_cast<int64_t>(first.bits - second.bits), first.exact() && second.exact()}
                   : Between(in, lane, first, second);
      Value value = Value::Bool((distance.bytes == 0) == (op == OpPtrEqual));
      if (op == OpPtrDiff) {
        const bool whole = distance.bytes && *distance.bytes % stride == 0;
        value = whole ? Value::Exact(*distance.bytes / stride, width) : in.subgroup().Undefined(width);
      }
      in.at(result, lane) = distance.certain ? value : Forget(value);
    }
  });
}

void DecodeArrayLength(Decoder& decoder, const Instruction& instruction) {
  const Layout& block = *decoder.FactsOf(instruction[0]).layout;
  if (instruction[1] >= block.fields.size()) Reject("{}: no such member", instruction.Describe());
  const Layout::Field& array = block.fields[instruction[1]];
  decoder.Emit([locator = Locator(decoder, instruction[0]), offset = array.offset,
                stride = std::max<uint64_t>(array.layout->stride, 1),
                width = std::max<unsigned>(decoder.ResultType(instruction).bits, 1),
                result = decoder.Result(instruction, 1)[0]](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      Address address = locator.Locate(in, lane, lane) + offset;
      if (address.region.memory == Region::kNowhere) address.offset = Address::kOutOfBounds;
      Value length = in.subgroup().Undefined(width);
      if (in.subgroup().Admit(lane, address, 0, false)) {
        length = Value::Exact((address.region.size - address.offset) / stride, width);
      }
      in.at(result, lane) = address.doubt == Address::Doubt::kNone ? length : Forget(length);
    }
  });
}

}  // namespace

bool DecodePointer(Decoder& decoder, const Instruction& instruction) {
  switch (instruction.op) {
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
      DecodeAccessChain(decoder, instruction);
      return true;
    case OpPtrEqual:
    case OpPtrNotEqual:
    case OpPtrDiff:
      DecodeComparison(decoder, instruction);
      return true;
    case OpArrayLength:
      DecodeArrayLength(decoder, instruction);
      return true;
    default:
      return false;
  }
}

}  // namespace shrike::oracle::reference
