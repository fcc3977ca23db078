// What a program must not do if another compiler is to give it any meaning, though our compiler defines the outcome.
//
// A lane that breaks a rule in the nominal run is lost, with the rule as the cause. If only another run could break it,
// the cause starts with "undecided", which is never held against a compiler.
#include <algorithm>
#include <utility>

#include "oracle/reference/families.h"
#include "oracle/reference/interpreter.h"
#include "oracle/reference/memory.h"
#include "runtime/device/opcodes.h"

namespace shrike::oracle::reference {
namespace {

using enum spv::Op;
using spv::StorageClass;

template <typename Check>
void EmitForOthers(Decoder& decoder, Check check) {
  decoder.Emit([check = std::move(check)](Interpreter& in) {
    if (in.subgroup().for_others()) check(in);
  });
}

// The cause for which dividing `a` by `b` loses a lane, if any.
std::string_view DivisionFlaw(const Value& a, const Value& b, bool is_signed) {
  const uint64_t least = SignBit(a.width);
  const uint64_t minus_one = WidthMask(b.width);
  if (b.bits == 0 || b.arbitrary) return "division by zero";
  if (is_signed && a.bits == least && b.bits == minus_one) return "division overflow";
  // A float's bounds say nothing about its bits.
  const auto may_be = [](const Value& x, uint64_t bits) {
    return x.exact() || x.kind == Value::Kind::kIntegerRange ? x.Admits(bits) : true;
  };
  return may_be(b, 0) || (is_signed && may_be(a, least) && may_be(b, minus_one)) ? "undecided division" : "";
}

void RequireDivisible(Decoder& decoder, const Instruction& instruction, bool is_signed) {
  const Registers a = decoder.Operand(instruction[0]);
  decoder.Emit([a, b = decoder.Operand(instruction[1], a.size()), is_signed](Interpreter& in) {
    const bool others = in.subgroup().for_others();
    if (!others && !in.subgroup().options().traps_division) return;
    for (size_t i = 0; i < a.size(); ++i) {
      for (const uint32_t lane : in.lanes()) {
        const std::string_view flaw = DivisionFlaw(in.at(a[i], lane), in.at(b[i], lane), is_signed);
        if (!flaw.empty() && (others || !IsImprecision(flaw))) in.subgroup().Lose(LaneBit(lane), flaw);
      }
    }
  });
}

void RequireUniformFlow(Decoder& decoder) {
  EmitForOthers(decoder, [](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      if (!in.HasDerivativeGroup(lane)) in.subgroup().Lose(LaneBit(lane), "divergent derivative");
    }
  });
}

bool IsNonUniform(const Decoder& decoder, Id id) {
  return decoder.module().Decoration(id, spv::Decoration::NonUniform).has_value();
}

constexpr std::string_view kNonUniform = "non-uniform descriptor";
// For what Vulkan's rule may not cover. It is about accesses to memory, and does not say whether a query is one.
constexpr std::string_view kUndecidedDescriptor = "undecided descriptor";

// Whether the pointer may lead to a buffer or an image that is chosen at run time.
bool IsComputedResource(const PointerFacts& facts) {
  const bool resource = facts.storage == StorageClass::StorageBuffer || facts.storage == StorageClass::Uniform ||
                        facts.storage == StorageClass::Image;
  // An index into a heap need not be uniform.
  return resource && !facts.fixed && (facts.global == nullptr || facts.global->arrayed);
}

void RequireUniformPointer(Decoder& decoder, Id id, std::string_view cause) {
  if (!IsComputedResource(decoder.FactsOf(id)) || IsNonUniform(decoder, id)) return;
  EmitForOthers(decoder, [address = decoder.AddressOf(id), cause](Interpreter& in) {
    const uint64_t first = in.at(address, in.lanes().front()).bits;
    const auto differs = [&](uint32_t lane) {
      const uint64_t bits = in.at(address, lane).bits;
      return pointer::VariableIndex(bits) == pointer::VariableIndex(first) &&
             pointer::ElementOf(bits) != pointer::ElementOf(first);
    };
    if (std::ranges::any_of(in.lanes(), differs)) in.subgroup().Lose(in.active(), cause);
    // Variable pointers may lead to several variables. Those are other resources, unless they share a binding.
    const auto strays = [&](uint32_t lane) {
      return pointer::VariableIndex(in.at(address, lane).bits) != pointer::VariableIndex(first);
    };
    if (std::ranges::any_of(in.lanes(), strays)) in.subgroup().Lose(in.active(), kUndecidedDescriptor);
  });
}

void RequireUniformPushIndex(Decoder& decoder, Id id) {
  const PointerFacts facts = decoder.FactsOf(id);
  if (facts.storage != StorageClass::PushConstant || !facts.indexes_array) return;
  EmitForOthers(decoder, [address = decoder.AddressOf(id)](Interpreter& in) {
    const auto differs = [&](uint32_t lane) { return in.at(address, lane).bits != in.at(address, in.lanes()[0]).bits; };
    if (std::ranges::any_of(in.lanes(), differs)) in.subgroup().Lose(in.active(), "non-uniform push constant index");
  });
}

void RequireUniformImage(Decoder& decoder, Id id, std::string_view cause) {
  const GlobalVariable* source = decoder.SourceOf(id);
  if (IsNonUniform(decoder, id) || (source != nullptr && source->IsHeap())) return;
  EmitForOthers(decoder, [handles = decoder.Operand(id), cause](Interpreter& in) {
    for (const Register handle : handles) {
      const auto differs = [&](uint32_t lane) { return in.at(handle, lane).bits != in.at(handle, in.lanes()[0]).bits; };
      if (std::ranges::any_of(in.lanes(), differs)) in.subgroup().Lose(in.active(), cause);
    }
  });
}

void RequireUnaliasedPointer(Decoder& decoder, Id id, bool writes) {
  const PointerFacts facts = decoder.FactsOf(id);
  if (facts.storage != StorageClass::StorageBuffer && facts.storage != StorageClass::Uniform &&
      facts.storage != StorageClass::Image) {
    return;
  }
  EmitForOthers(decoder, [locator = Locator(decoder, id), address = decoder.AddressOf(id), writes,
                          bytes = BytesOf(*facts.layout)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      const uint64_t index = pointer::VariableIndex(in.at(address, lane).bits);
      if (index >= in.program().variables.size() || !in.SharesMemory(index)) continue;
      const Address start = locator.Locate(in, lane, lane);
      const Reference reference = {static_cast<uint32_t>(index), in.program().variables[index].aliased,
                                   writes && !HasLane(in.subgroup().helpers(), lane)};
      for (const ByteRange& range : bytes) {
        if (!start.region.Holds(start.offset + range.offset, range.size)) continue;
        const auto offset = static_cast<uint32_t>(start.region.offset + start.offset + range.offset);
        if (in.subgroup().aliases().Add(start.region.memory, {offset, range.size}, reference)) {
          in.subgroup().Lose(LaneBit(lane), "undeclared aliasing");
        }
      }
    }
  });
}

// An image counts as one place, past the end of its bytes, so a conflict here is only a doubt.
void RequireUnaliasedImage(Decoder& decoder, Id id, bool writes) {
  const GlobalVariable* source = decoder.SourceOf(id);
  if (source == nullptr) return;
  const auto index = static_cast<uint32_t>(pointer::VariableIndex(*decoder.FactsOf(source->id).fixed));
  EmitForOthers(decoder, [handle = decoder.Operand(id)[0], index, writes](Interpreter& in) {
    if (!in.SharesMemory(index)) return;
    const Reference reference = {index, in.program().variables[index].aliased, writes};
    for (const uint32_t lane : in.lanes()) {
      const MemoryId memory = in.subgroup().memory().OfDescriptor(in.at(handle, lane).bits, MemoryClass::kImage).memory;
      if (in.subgroup().aliases().Add(memory, {UINT32_MAX - 1, 1}, reference)) {
        in.subgroup().Lose(LaneBit(lane), "undecided aliasing");
      }
    }
  });
}

// Two parameters are distinct objects too. What the callee does with those that it uses is not followed, so this is a
// doubt.
void RequireUnaliasedArguments(Decoder& decoder, const Instruction& call) {
  const SpirvModule& module = decoder.module();
  const std::span<const Instruction> callee =
      std::ranges::find(module.functions(), call[0], &FunctionBody::id)->instructions;
  struct Argument {
    Register address = 0;
    StorageClass storage = StorageClass::Function;
    bool aliased = false;
  };
  std::vector<Argument> arguments;
  size_t index = 0;
  for (const Instruction& parameter : callee) {
    if (parameter.op == OpLabel) break;
    if (parameter.op != OpFunctionParameter) continue;
    const Id argument = call[++index];
    const SpirvType& type = module.TypeOf(argument);
    if (type.kind != SpirvType::Kind::kPointer || type.storage == StorageClass::UniformConstant) continue;
    const auto uses = [&](const Instruction& user) { return std::ranges::count(user.operands, parameter.result) != 0; };
    if (std::ranges::none_of(callee, uses)) continue;
    arguments.push_back({decoder.AddressOf(argument), type.storage,
                         module.Decoration(parameter.result, spv::Decoration::Aliased).has_value()});
  }
  if (arguments.size() < 2) return;
  EmitForOthers(decoder, [arguments = std::move(arguments)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      for (const Argument& a : arguments) {
        const auto conflicts = [&](const Argument& b) {
          return &a != &b && !a.aliased && a.storage == b.storage &&
                 in.at(a.address, lane).bits == in.at(b.address, lane).bits;
        };
        if (std::ranges::any_of(arguments, conflicts)) in.subgroup().Lose(LaneBit(lane), "undecided aliasing");
      }
    }
  });
}

void RequireAccessible(Decoder& decoder, Id pointer, bool writes) {
  RequireUniformPointer(decoder, pointer, kNonUniform);
  RequireUniformPushIndex(decoder, pointer);
  RequireUnaliasedPointer(decoder, pointer, writes);
}

// Whether the first, moved by `distance`, share a byte with the second without being the same.
bool RangesMeet(std::span<const ByteRange> first, int64_t distance, std::span<const ByteRange> second) {
  if (distance == 0 && std::ranges::equal(first, second)) return false;
  return std::ranges::any_of(first, [&](ByteRange a) {
    const int64_t start = distance + a.offset;
    return std::ranges::any_of(
        second, [&](ByteRange b) { return start < int64_t{b.offset} + b.size && b.offset < start + a.size; });
  });
}

// SPIR-V gives no order for the reads and writes of a copy, and compilers copy an array or a structure piece by piece.
void RequireApart(Decoder& decoder, Id target, Id source) {
  const PointerFacts to = decoder.FactsOf(target);
  const PointerFacts from = decoder.FactsOf(source);
  const SpirvType::Kind kind = to.layout->type->kind;
  const bool has_pieces =
      kind == SpirvType::Kind::kArray || kind == SpirvType::Kind::kStruct || kind == SpirvType::Kind::kMatrix;
  if (!has_pieces || to.space == PointerFacts::Space::kOwn || from.space == PointerFacts::Space::kOwn) return;
  EmitForOthers(decoder, [to = Locator(decoder, target), from = Locator(decoder, source), written = BytesOf(*to.layout),
                          read = BytesOf(*from.layout)](Interpreter& in) {
    for (const uint32_t lane : in.lanes()) {
      const Address a = to.Locate(in, lane, lane);
      const Address b = from.Locate(in, lane, lane);
      if (a.region.memory != b.region.memory || a.region.memory == Region::kNowhere) continue;
      const auto distance = static_cast<int64_t>(a.region.offset + a.offset - b.region.offset - b.offset);
      if (RangesMeet(written, distance, read)) in.subgroup().Lose(LaneBit(lane), "overlapping copy");
    }
  });
}

}  // namespace

void EmitObligations(Decoder& decoder, const Instruction& instruction) {
  if (ClassOf(instruction.op) == OpClass::kDerivative) return RequireUniformFlow(decoder);
  if (instruction.op == OpCopyMemory) {
    RequireAccessible(decoder, instruction[1], false);
    RequireApart(decoder, instruction[0], instruction[1]);
  }
  if (const PointerUse use = PointerUseOf(instruction.op); use != PointerUse::kNone)
    return RequireAccessible(decoder, instruction[0], use == PointerUse::kWrites);
  switch (instruction.op) {
    case OpUDiv:
    case OpUMod:
      return RequireDivisible(decoder, instruction, false);
    case OpSDiv:
    case OpSRem:
    case OpSMod:
      return RequireDivisible(decoder, instruction, true);
    case OpArrayLength:
      return RequireUniformPointer(decoder, instruction[0], kUndecidedDescriptor);
    case OpImageQuerySize:
    case OpImageQuerySizeLod:
    case OpImageQueryLevels:
    case OpImageQuerySamples:
    case OpImageQueryLod:
      return RequireUniformImage(decoder, instruction[0], kUndecidedDescriptor);
    case OpFunctionCall:
      return RequireUnaliasedArguments(decoder, instruction);
    default:
      if (!ImageOperandsAt(instruction.op)) return;
      RequireUniformImage(decoder, instruction[0], kNonUniform);
      RequireUnaliasedImage(decoder, instruction[0], instruction.op == OpImageWrite);
  }
}

}  // namespace shrike::oracle::reference
