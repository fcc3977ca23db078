// Building, taking apart and selecting vectors and composites. A composite is a tree of objects, so most of this makes
// no instruction.
#include <utility>
#include <vector>

#include "compiler/spirv/families.h"
#include "runtime/base/error.h"

namespace shrike::spirv {
namespace {

using ir::Operand;
using ir::Value;

void AppendComponents(const Alu& alu, Value vector, std::vector<Operand>& components) {
  for (uint32_t i = 0; i < alu.Count(vector); ++i) components.push_back(alu.Component(vector, i));
}

const Object& Construct(Context& context, const Instruction& instruction) {
  const Type& type = context.ResultType(instruction);
  if (type.is_vector()) {
    std::vector<Operand> components;
    for (const Id part : instruction.operands)
      AppendComponents(context.alu, context.Number(part, type.kind), components);
    return context.MakeValue(type, context.alu.Vec(components));
  }
  std::vector<const Object*> parts;
  for (const Id part : instruction.operands) parts.push_back(&context.Get(part));
  return context.MakeComposite(type, std::move(parts));
}

std::span<const uint32_t> PathOf(const Instruction& instruction, uint32_t position) {
  if (position >= instruction.size()) Reject("the indices are missing");
  return instruction.From(position);
}

void CheckComponent(const Type& vector, std::span<const uint32_t> path) {
  if (path.size() != 1 || path[0] >= vector.length) Reject("the indices name no component of the type %{}", vector.id);
}

const Object& Extract(Context& context, const Object& whole, std::span<const uint32_t> path) {
  const Type& type = *whole.type;
  if (!type.is_vector()) {
    const Object& part = context.PartOf(whole, path[0]);
    return path.size() == 1 ? part : Extract(context, part, path.subspan(1));
  }
  CheckComponent(type, path);
  if (whole.kind == Object::Kind::kConstant) return context.MakeConstant(*type.element, {whole.constant[path[0]]});
  return context.MakeValue(*type.element, context.alu.Mov(context.alu.Component(context.ValueOf(whole), path[0])));
}

const Object& Insert(Context& context, const Object& whole, const Object& part, std::span<const uint32_t> path) {
  const Type& type = *whole.type;
  if (type.is_vector()) {
    CheckComponent(type, path);
    CheckForm(*part.type, *type.element);
    std::vector<Operand> components;
    AppendComponents(context.alu, context.ValueOf(whole), components);
    components[path[0]] = context.ValueOf(part);
    return context.MakeValue(type, context.alu.Vec(components));
  }
  const Object& old_part = context.PartOf(whole, path[0]);
  const Object& changed = path.size() == 1 ? part : Insert(context, old_part, part, path.subspan(1));
  std::vector<const Object*> parts = whole.parts;
  for (uint32_t i = parts.size(); i < type.length; ++i) parts.push_back(&context.PartOf(whole, i));
  parts[path[0]] = &changed;
  return context.MakeComposite(type, std::move(parts));
}

Value Shuffle(Context& context, const Instruction& instruction) {
  const Value first = context.Number(instruction[0]);
  const Value second = instruction[1] == instruction[0] ? first : context.Number(instruction[1]);
  std::vector<Operand> choices;
  AppendComponents(context.alu, first, choices);
  AppendComponents(context.alu, second, choices);

  std::vector<Operand> components;
  ir::Swizzle swizzle = {};
  bool only_first = true;
  for (const uint32_t choice : instruction.From(2)) {
    if (components.size() == ir::kMaxComponents) Reject("the result has too many components");
    if (choice >= choices.size() && choice != UINT32_MAX) Reject("the vectors have no component {}", choice);
    const Operand component =
        choice == UINT32_MAX ? context.builder.Undef({context.alu.Bits(first), 1}) : choices[choice];
    swizzle[components.size()] = component.swizzle[0];
    only_first &= component.value == first;
    components.push_back(component);
  }
  if (only_first && !components.empty()) return context.alu.Mov(Operand(first, swizzle, components.size()));
  return context.alu.Vec(components);
}

Value InsertDynamic(Context& context, const Instruction& instruction) {
  const Value vector = context.Number(instruction[0]);
  const Value positions = context.builder.Const({32, context.alu.Count(vector)}, {0, 1, 2, 3});
  const Value chosen = context.alu.Ieq(positions, context.UnsignedWord(instruction[2]));
  return context.alu.Bcsel(chosen, context.Number(instruction[1]), vector);
}

}  // namespace

const Object& Select(Context& context, Value condition, const Object& a, const Object& b) {
  const Type& type = *a.type;
  CheckForm(*b.type, type);
  if (type.is_leaf())
    return context.MakeValue(type, context.alu.Bcsel(condition, context.ValueOf(a), context.ValueOf(b)));
  context.Spend(type.length);
  std::vector<const Object*> parts(type.length);
  for (uint32_t i = 0; i < type.length; ++i) {
    parts[i] = &Select(context, condition, context.PartOf(a, i), context.PartOf(b, i));
  }
  return context.MakeComposite(type, std::move(parts));
}

bool TranslateComposite(Context& context, const Instruction& instruction) {
  const auto operand = [&](uint32_t position) -> const Object& { return context.Get(instruction[position]); };
  switch (instruction.opcode) {
    using enum spv::Op;
    case OpUndef:
      context.Define(instruction, context.MakeUndefined(context.ResultType(instruction)));
      return true;
    case OpCopyObject:
    case OpCopyLogical:
      context.Define(instruction, operand(0));
      return true;
    case OpCompositeConstruct:
      context.Define(instruction, Construct(context, instruction));
      return true;
    case OpCompositeExtract:
      context.Define(instruction, Extract(context, operand(0), PathOf(instruction, 1)));
      return true;
    case OpCompositeInsert:
      context.Define(instruction, Insert(context, operand(1), operand(0), PathOf(instruction, 2)));
      return true;
    case OpVectorShuffle:
      context.Define(instruction, Shuffle(context, instruction));
      return true;
    case OpVectorExtractDynamic:
      context.Define(instruction,
                     context.alu.Extract(context.Number(instruction[0]), context.UnsignedWord(instruction[1])));
      return true;
    case OpVectorInsertDynamic:
      context.Define(instruction, InsertDynamic(context, instruction));
      return true;
    case OpSelect:
      context.Define(instruction, Select(context, context.Bool(instruction[0]), operand(1), operand(2)));
      return true;
    default:
      return false;
  }
}

}  // namespace shrike::spirv
