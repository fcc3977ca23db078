// Where the values of one entry point come from and where they go.
//
// The graph has a node for each instruction. A variable stands for all that it ever holds: stores lead into it, and it
// leads through its pointers to its loads. A function stands for all that it returns. The order of execution is
// ignored, so the graph has every real flow and some more.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "validate/interface/module.h"
#include "validate/interface/reach.h"

namespace shrike::validate::interface {

// A part of a variable that a pointer or a handle may lead to.
struct Place {
  const Instruction* variable = nullptr;
  // The type as which the variable is seen: its own, unless an untyped pointer gives it another.
  const Instruction* type = nullptr;
  // From the variable inwards.
  std::vector<Id> indices;
  // The member of that type's outermost struct, unless the place may be larger than that.
  std::optional<uint32_t> member;
};

// An instruction that reads or writes memory or texels.
struct Access {
  const Instruction* instruction = nullptr;
  const Block* block = nullptr;
  // The pointer, image or sampled image.
  Id operand = 0;
  bool writes = false;
  std::vector<Place> places;
  // Whether the pointer may also lead elsewhere, because it was loaded or made from an integer.
  bool strays = false;
};

// A set of outputs and bindings. Several share a bit, and each has the same bits in every module.
using Sinks = uint64_t;
inline constexpr Sinks kAllSinks = ~Sinks{0};

class Flow {
 public:
  explicit Flow(const Module& module, ConstantBranches branches = ConstantBranches::kOneWay);

  std::span<const Step> steps() const { return reach_.steps; }
  bool pruned() const { return reach_.pruned; }
  // An instruction that both reads and writes through one pointer is listed as a write.
  std::span<const Access> accesses() const { return accesses_; }

  // What the instruction may affect. Whatever decides a branch may affect all.
  Sinks SinksOf(const Instruction& instruction) const { return node(instruction).sinks; }
  bool IsLive(const Instruction& instruction) const { return SinksOf(instruction) != 0; }
  // Whether live code reads or writes this variable, or this member of it. An initializer writes.
  bool Uses(const Instruction& variable, std::optional<uint32_t> member = {}) const;
  size_t CountLiveUsers(const Instruction& instruction) const;
  // Whether the value is computed or chosen from something that differs between the invocations of a subgroup.
  bool Varies(Id value) const { return node(module_[value]).varies; }
  // For each instruction, whether its value may be the result of one of these, which was only copied, stored, passed
  // or negated on the way.
  std::vector<bool> Carriers(std::span<const Instruction* const> sources) const;

 private:
  struct Edge {
    uint32_t node = 0;
    // Whether the value passes unchanged, as opposed to being computed with.
    bool moves = false;
  };

  struct Node {
    std::vector<Edge> inputs;
    std::vector<Edge> users;
    Sinks sinks = 0;
    bool varies = false;
  };

  const Node& node(const Instruction& instruction) const { return nodes_[module_.IndexOf(instruction)]; }
  Node& node(const Instruction& instruction) { return nodes_[module_.IndexOf(instruction)]; }

  void Link(const Instruction& from, const Instruction& to, bool moves);
  void LinkOperands(const Instruction& instruction);
  void LinkControl(const Step& step);
  void LinkChoices(const Block* header, const Instruction& to, std::span<const Block* const> readers);
  void AddAccesses(const Step& step);
  void AddAccess(const Step& step, Id operand, bool writes);
  void LinkMemory();
  void SpreadSinks();
  const Instruction& OriginOf(Id value) const;
  void SpreadVariation();

  const Module& module_;
  Reach reach_;
  std::vector<Node> nodes_;
  std::vector<Access> accesses_;
};

// Whether the instruction only passes on the bits of its operands, or their addresses.
bool IsMove(const Instruction& instruction);

}  // namespace shrike::validate::interface
