#include "compiler/spirv/context.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "compiler/spirv/pointer.h"
#include "compiler/spirv/variables.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace shrike::spirv {
namespace {

// By Type::Kind.
constexpr auto kNumberNames = std::to_array<std::string_view>({"a Boolean", "an integer", "a float"});

}  // namespace

void CheckForm(const Type& given, const Type& wanted) {
  if (given.form != wanted.form) Reject("the type %{} does not match the type %{}", given.id, wanted.id);
}

bool AllowsAllRewrites(uint32_t fast_math) {
  using enum spv::FPFastMathModeMask;
  constexpr uint32_t kAll =
      std::to_underlying(NotNaN | NotInf | NSZ | AllowRecip | AllowContract | AllowReassoc | AllowTransform);
  return (fast_math & kAll) == kAll;
}

Context::Context(const SpirvProgram& source, Place& reading)
    : program(source), place(reading), module(source, reading), ids_(module.id_limit()) {}

void Context::Begin(const Instruction& instruction) {
  place.MoveTo(instruction);
  Spend(1 + instruction.size() / 4);
  const DecorationSet& decorations = DecorationsOf(instruction.result);
  builder.relaxed = decorations.Has(spv::Decoration::RelaxedPrecision);
  alu = Alu(builder, float_controls);
  const std::optional<uint32_t> fast_math = decorations.Find(spv::Decoration::FPFastMathMode);
  if (decorations.Has(spv::Decoration::NoContraction) || (fast_math && !AllowsAllRewrites(*fast_math)))
    alu = alu.Exact();
}

void Context::Spend(uint64_t steps) {
  steps_ += steps;
  if (steps_ > kMaxTranslationSteps)
    Unsupported("the translation takes more than the limit of {} steps", kMaxTranslationSteps);
  if (shader.instr_limit() > kMaxInstructions) {
    Unsupported("the IR would have more than the limit of {} instructions", kMaxInstructions);
  }
}

void Context::RequireStage(StageSet stages) const {
  if (!stages.contains(program.stage)) Reject("not allowed in a {} shader", StageName(program.stage));
}

void Context::RequireWorkgroups() const {
  if (!TraitsOf(program.stage).has_workgroups) RequireStage({});
}

uint32_t Context::FormOf(const Type& type) {
  std::vector<uint32_t> key = {static_cast<uint32_t>(type.kind), type.shape.bits, type.length,
                               static_cast<uint32_t>(type.storage)};
  if (type.is_composite() && type.element != nullptr) key.push_back(type.element->form);
  for (const Type* member : type.members) key.push_back(member->form);
  return forms_.try_emplace(std::move(key), forms_.size()).first->second;
}

void Context::DefineType(Type type) {
  type.form = FormOf(type);
  auto& meaning = ids_[type.id].meaning;
  if (Type** forward = std::get_if<Type*>(&meaning); forward != nullptr && (*forward)->form == type.form) {
    if ((*forward)->kind == Type::Kind::kPointer && type.element != nullptr) (*forward)->element = type.element;
  } else if (std::holds_alternative<std::monostate>(meaning)) {
    meaning = &types_.emplace_back(std::move(type));
  } else {
    Reject("%{} does not match its forward declaration", type.id);
  }
}

const Context::Entry& Context::Find(Id id) const {
  if (id >= ids_.size() || std::holds_alternative<std::monostate>(ids_[id].meaning)) {
    Reject("%{} is not a type or a value that is defined before this use", id);
  }
  return ids_[id];
}

const Type& Context::TypeOf(Id id) const {
  Type* const* type = std::get_if<Type*>(&Find(id).meaning);
  if (type == nullptr) Reject("%{} is not a type", id);
  return **type;
}

const Object& Context::Get(Id id) {
  const Entry& entry = Find(id);
  if (const auto* declaration = std::get_if<const Instruction*>(&entry.meaning)) {
    const Place use = place;
    place.MoveTo(**declaration);
    globals.push_back({*declaration, &DeclareGlobal(*this, **declaration)});
    ids_[id].meaning = globals.back().object;
    place = use;
  }
  const auto* object = std::get_if<const Object*>(&entry.meaning);
  if (object == nullptr) Reject("%{} is a type, not a value", id);
  if (entry.function && (entry.function != function || !dominators.Dominates(entry.block, block))) {
    Reject("the definition of %{} does not dominate this use", id);
  }
  return **object;
}

const Object& Context::Get(Id id, const Type& type) {
  const Object& object = Get(id);
  CheckForm(*object.type, type);
  return object;
}

ir::Value Context::Number(Id id) {
  const Object& object = Get(id);
  if (!object.type->is_numeric()) Reject("%{} is not a scalar or a vector", id);
  return ValueOf(object);
}

ir::Value Context::Number(Id id, Type::Kind kind, uint32_t components) {
  const Object& object = Get(id);
  if (object.type->kind != kind) Reject("%{} is not {}", id, kNumberNames[static_cast<size_t>(kind)]);
  if (components != 0 && object.type->shape.components != components) {
    Reject("%{} has {} components instead of {}", id, object.type->shape.components, components);
  }
  return ValueOf(object);
}

uint32_t Context::ConstantWord(Id id) {
  const Object& object = Get(id);
  if (object.kind != Object::Kind::kConstant || object.type->kind != Type::Kind::kInt || object.type->is_vector()) {
    Reject("%{} is not an integer constant", id);
  }
  return std::min<uint64_t>(object.constant[0], UINT32_MAX);
}

void Context::Define(const Instruction& instruction, const Object& object) {
  const Type& type = ResultType(instruction);
  CheckForm(*object.type, type);
  const Object* result = &object;
  if (object.type != &type) {
    Object retyped = object;
    retyped.type = &type;
    result = &Add(std::move(retyped));
  }
  ids_[instruction.result] = {result, function, block};
}

void Context::Define(const Instruction& instruction, ir::Value value) {
  Define(instruction, MakeValue(ResultType(instruction), value));
}

void Context::DefinePair(const Instruction& instruction, ir::Value first, ir::Value second) {
  const Type& type = ResultType(instruction);
  if (type.kind != Type::Kind::kStruct || type.length != 2) Reject("the result is not a struct of two members");
  Define(instruction, MakeComposite(type, {&MakeValue(type.child(0), first), &MakeValue(type.child(1), second)}));
}

Id Context::Name(const Object& object) {
  ids_.push_back({&object, function, block});
  return ids_.size() - 1;
}

const Object& Context::Add(Object object) {
  Spend(1 + object.parts.size() / 8);
  if (object.type->unsized || !(object.type->is_leaf() || object.type->is_composite())) {
    Reject("no value can have the type %{}", object.type->id);
  }
  return objects_.emplace_back(std::move(object));
}

const Object& Context::MakeValue(const Type& type, ir::Value value) {
  const ir::Shape shape = shader.shape(value);
  if (!type.is_leaf() || shape != type.shape) {
    Reject("a value of {} x {} bits cannot have the type %{}", shape.components, shape.bits, type.id);
  }
  return Add({.kind = Object::Kind::kValue, .type = &type, .value = value});
}

const Object& Context::MakeConstant(const Type& type, const ir::Constant& bits) {
  return Add({.kind = Object::Kind::kConstant, .type = &type, .constant = bits});
}

const Object& Context::MakeUndefined(const Type& type) { return Add({.type = &type}); }

const Object& Context::MakeComposite(const Type& type, std::vector<const Object*> parts) {
  if (!type.is_composite() || parts.size() != type.length)
    Reject("the type %{} has no {} parts", type.id, parts.size());
  for (uint32_t i = 0; i < type.length; ++i) CheckForm(*parts[i]->type, type.child(i));
  return Add({.kind = Object::Kind::kComposite, .type = &type, .parts = std::move(parts)});
}

const Object& Context::MakePointer(const Type& type, Pointer pointer) {
  if (type.kind != Type::Kind::kPointer || type.storage != pointer.storage) {
    Reject("%{} is not a pointer type of the storage class {}", type.id, NameOf(pointer.storage));
  }
  if (!type.is_untyped()) CheckForm(*pointer.pointee, PointeeOf(type));
  return Add({.kind = Object::Kind::kPointer, .type = &type, .pointer = &pointers_.emplace_back(std::move(pointer))});
}

ir::Value Context::ValueOf(const Object& object) {
  if (!object.type->is_leaf()) Reject("a composite of the type %{} is not allowed here", object.type->id);
  switch (object.kind) {
    case Object::Kind::kConstant:
      return builder.Const(object.type->shape, object.constant);
    case Object::Kind::kUndefined:
      return builder.Undef(object.type->shape);
    case Object::Kind::kPointer:
      return AddressOf(*this, *object.pointer);
    default:
      return object.value;
  }
}

const Object& Context::PartOf(const Object& composite, uint32_t index) {
  const Type& type = *composite.type;
  if (!type.is_composite() || index >= type.length) Reject("the type %{} has no part {}", type.id, index);
  Spend();
  if (composite.kind == Object::Kind::kComposite) return *composite.parts[index];
  return Add({.kind = composite.kind, .type = &type.child(index)});
}

}  // namespace shrike::spirv
