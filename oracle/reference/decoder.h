// What every family of instructions needs to turn an instruction into steps: registers for ids, and a block to fill.
// Its methods Reject operands of the wrong shape, so steps need not check.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "oracle/reference/float_modes.h"
#include "oracle/reference/ordering.h"
#include "oracle/reference/program.h"
#include "oracle/reference/trace.h"
#include "oracle/spirv/module.h"
#include "oracle/value/context.h"
#include "runtime/base/limits.h"

namespace shrike::oracle::reference {

// What is known of a pointer before the run.
struct PointerFacts {
  enum class Space : uint8_t { kOwn, kPhysical, kVariable };

  Space space = Space::kVariable;
  spv::StorageClass storage = spv::StorageClass::Function;
  const Layout* layout = nullptr;
  // The variable that it points into, if that is evident: one outside functions, the registers of an own one, or both.
  const GlobalVariable* global = nullptr;
  std::optional<RegisterRange> registers;
  // Its value, if that is constant and in bounds.
  std::optional<uint64_t> fixed;
  // Whether an index on the way to it may be out of bounds.
  bool may_stray = false;
  bool relaxed = false;
  // Whether it picks an element of an array at run time.
  bool indexes_array = false;
};

// Computes one lane's results from its operands.
using LaneFunction = std::function<void(const FloatContext&, Values operands, std::span<Value> results)>;

class Decoder {
 public:
  Decoder(const SpirvModule& module, Program& program);

  const SpirvModule& module() const { return module_; }
  const MemoryModel& memory_model() const { return memory_model_; }
  Program& program() { return program_; }
  const SpirvType& ResultType(const Instruction& instruction) const { return module_.Type(instruction.type); }
  InstructionContext ContextOf(const Instruction& instruction) const { return float_modes_.Of(instruction); }
  // For an instruction that only moves floats.
  InstructionContext MoveContext() const { return float_modes_.OfMoves(); }

  // Operands.
  Registers Operand(Id id);
  Registers Operand(Id id, size_t count);
  // A scalar is repeated.
  Registers Broadcast(Id id, size_t count);
  Registers Concatenate(std::span<const Id> ids);
  Register Scalar(Id id) { return Operand(id, 1)[0]; }
  Register Constant(const Value& value);
  // Until the end of the instruction, the id stands for these registers.
  void Substitute(Id id, Registers registers) { substitutes_[id] = std::move(registers); }

  // Results.
  Registers Result(const Instruction& instruction);
  Registers Result(const Instruction& instruction, size_t count);
  bool IsUsed(const Instruction& instruction) const;
  // The result is held in registers that exist already.
  void Alias(const Instruction& instruction, Registers registers);
  // These last until the end of the instruction, unless its result is an alias of them.
  Registers Temporaries(size_t count);
  // Consecutive registers that nothing else will ever use.
  RegisterRange Reserve(uint64_t count);
  Registers ReserveFor(const SpirvType& type);

  // Pointers. Unlike Operand, AddressOf does not let an own variable escape.
  PointerFacts FactsOf(Id pointer);
  void SetFacts(Id pointer, const PointerFacts& facts) { pointers_[pointer] = facts; }
  Register AddressOf(Id pointer);
  // For an image or sampler, the variable that it was loaded from, if that is evident.
  const GlobalVariable* SourceOf(Id handle) const;
  void SetSource(Id handle, const GlobalVariable* variable) { sources_[handle] = variable; }
  // The layout of an array whose index picks a descriptor or a vertex.
  const Layout& OuterArray(const SpirvType& array, const Layout& element);
  const Layout& Keep(Layout layout) { return layouts_.emplace_back(std::move(layout)); }

  // Steps.
  void Emit(Step step) { block_->steps.push_back(std::move(step)); }
  void EmitCopy(Registers to, Registers from);
  void EmitPerLane(const Instruction& instruction, Registers operands, Registers results, LaneFunction function);
  Effects& effects() { return block_->effects; }

  // The walk over the program. A register is used again once the block has no more use for its value.
  void StartFunction(const FunctionBody& body);
  void StartBlock(Block& block) { block_ = &block; }
  // From now on, each instruction is followed by a step that tells the tracer of it.
  void TraceWith(const InstructionTracer* tracer) { tracer_ = tracer; }
  void FinishInstruction(const Instruction& instruction);

 private:
  struct Lifetime {
    Id block = 0;
    const Instruction* last_use = nullptr;
    bool outlives_block = false;
  };

  void EmitTrace(const Instruction& instruction);
  Registers Find(Id id);
  void Count(size_t scalars);
  void Release(Register index);

  const SpirvModule& module_;
  Program& program_;
  FloatModes float_modes_;
  MemoryModel memory_model_;
  Block* block_ = nullptr;
  const InstructionTracer* tracer_ = nullptr;

  std::unordered_map<Id, Registers> values_;
  std::map<Id, Registers> substitutes_;
  std::unordered_map<Id, PointerFacts> pointers_;
  std::unordered_map<Id, const GlobalVariable*> sources_;
  std::map<std::tuple<uint64_t, uint8_t, bool, bool>, Register> constants_;
  std::set<Register> escaped_;
  std::deque<Layout> layouts_;
  uint64_t operand_scalars_ = 0;

  std::unordered_map<Id, Lifetime> lifetimes_;
  // For each register, how many values and instructions still need it.
  std::vector<uint32_t> users_;
  Registers free_;
  Registers temporaries_;
  Registers replaced_;
};

// The numbers of a range.
Registers ListOf(RegisterRange range);

}  // namespace shrike::oracle::reference
