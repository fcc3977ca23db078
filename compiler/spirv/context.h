// The state of one translation: the id table, the shader under construction, and the budget.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <variant>
#include <vector>

#include "compiler/ir/builder.h"
#include "compiler/spirv/alu.h"
#include "compiler/spirv/dominators.h"
#include "compiler/spirv/layout.h"
#include "compiler/spirv/module.h"
#include "compiler/spirv/object.h"

namespace shrike::spirv {

class Context {
 public:
  Context(const SpirvProgram& source, Place& reading);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const SpirvProgram& program;
  Place& place;
  const Module module;
  ir::Shader shader;
  ir::Builder builder{shader, {}};
  Layouts layouts{shader.types, module.decorations};
  FloatControls float_controls;
  // For the instruction being translated.
  Alu alu{builder, {}};
  bool captures_outputs = false;
  // A handle does not tell which variable it came from, so one volatile or coherent image makes all of them so.
  bool has_volatile_images = false;

  // Where the instruction being translated lies. Outside functions, `function` is none.
  ir::FunctionId function;
  BlockIndex block = 0;
  DominatorTree dominators;

  // The global variables in use, in the order of their first use.
  struct Global {
    const Instruction* declaration;
    const Object* object;
  };
  std::vector<Global> globals;
  // The inputs that instructions read without naming them.
  std::map<spv::BuiltIn, ir::VarId> implicit_inputs;
  // The ids of the image types that are used with a depth reference.
  std::vector<Id> compared_images;
  // The variables that untyped pointers have needed, by what they lie over and by their type.
  using ViewKey = std::pair<uint32_t, Id>;
  std::map<ViewKey, const Variable*> views;

  // Makes `instruction` the one that errors name, and whose decorations new ALU instructions get.
  void Begin(const Instruction& instruction);
  // Counts work against the limits.
  void Spend(uint64_t steps = 1);
  const DecorationSet& DecorationsOf(Id id) const { return module.decorations.Of(id); }
  void RequireStage(StageSet stages) const;
  void RequireWorkgroups() const;

  // Types. Defining a pointer that was declared forward completes it.
  void DefineType(Type type);
  const Type& TypeOf(Id id) const;
  const Type& ResultType(const Instruction& instruction) const { return TypeOf(instruction.type); }

  // The object that an id stands for. Its definition must dominate the current block.
  const Object& Get(Id id);
  // The same, checked to have the form of `type`.
  const Object& Get(Id id, const Type& type);
  // The value of a scalar or vector: of any kind, of one kind, or also with `components` components.
  ir::Value Number(Id id);
  ir::Value Number(Id id, Type::Kind kind, uint32_t components = 0);
  ir::Value Int(Id id, uint32_t components = 0) { return Number(id, Type::Kind::kInt, components); }
  ir::Value Float(Id id, uint32_t components = 0) { return Number(id, Type::Kind::kFloat, components); }
  ir::Value Bool(Id id, uint32_t components = 0) { return Number(id, Type::Kind::kBool, components); }
  // A scalar integer, truncated or extended to 32 bits.
  ir::Value SignedWord(Id id) { return alu.Convert(ir::Op::kI2i, Int(id, 1), 32); }
  ir::Value UnsignedWord(Id id) { return alu.Convert(ir::Op::kU2u, Int(id, 1), 32); }
  // A scalar integer constant, after specialization. One that does not fit gives the largest word.
  uint32_t ConstantWord(Id id);

  // The one way to give an instruction its result, which must fit the result type.
  void Define(const Instruction& instruction, const Object& object);
  void Define(const Instruction& instruction, ir::Value value);
  // The result of an instruction whose type is a struct of two leaves.
  void DefinePair(const Instruction& instruction, ir::Value first, ir::Value second);
  // An id that the module does not use, for an object that is given to an instruction in place of its own operand.
  Id Name(const Object& object);
  // A global variable is declared in the IR when it is first used.
  void DeferGlobal(const Instruction& declaration) { ids_[declaration.result].meaning = &declaration; }

  const Object& MakeValue(const Type& type, ir::Value value);
  const Object& MakeConstant(const Type& type, const ir::Constant& bits = {});
  const Object& MakeUndefined(const Type& type);
  const Object& MakeComposite(const Type& type, std::vector<const Object*> parts);
  const Object& MakePointer(const Type& type, Pointer pointer);
  const Variable& Keep(Variable variable) { return variables_.emplace_back(std::move(variable)); }

  // The IR value of an object of leaf type.
  ir::Value ValueOf(const Object& object);
  // A member, element or column.
  const Object& PartOf(const Object& composite, uint32_t index);

 private:
  struct Entry {
    std::variant<std::monostate, Type*, const Object*, const Instruction*> meaning;
    // Where a local id was defined.
    ir::FunctionId function;
    BlockIndex block = 0;
  };

  const Entry& Find(Id id) const;
  uint32_t FormOf(const Type& type);
  const Object& Add(Object object);

  std::vector<Entry> ids_;
  std::deque<Type> types_;
  std::deque<Object> objects_;
  std::deque<Pointer> pointers_;
  std::deque<Variable> variables_;
  std::map<std::vector<uint32_t>, uint32_t> forms_;
  uint64_t steps_ = 0;
};

// Rejects a value of the type `given` where one of the type `wanted` belongs, unless their forms are equal.
void CheckForm(const Type& given, const Type& wanted);
// For the flags of FPFastMathMode. The IR has only `exact`, which serves wherever one of them is missing.
bool AllowsAllRewrites(uint32_t fast_math);

}  // namespace shrike::spirv
