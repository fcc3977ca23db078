// Abstract interpretation, in the manner of regalloc2's checker. Each place holds a symbol, which is one word of one
// virtual register, or nothing; where paths meet, it keeps its symbol only if they agree. Scalar places follow the
// wave's edges and vector places the lanes'. Nothing here knows of intervals, or of how places were chosen.
//
// Symbols only ever disappear, so an operand that misses its symbol on the way to the fixed point misses it there too.
#include "validate/machine/allocation.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "compiler/backend/flow_graph.h"

namespace shrike::validate {
namespace {

using backend::File;
using backend::Instr;
using backend::Operand;
using backend::Program;
using backend::Pseudo;

using Symbol = uint32_t;
constexpr Symbol kNothing = 0;
constexpr uint32_t kMaxWords = 16;

Symbol SymbolOf(const Operand& word) { return word.is_virtual() ? 1 + word.id * kMaxWords + word.offset : kNothing; }

// The symbol in each place. It is a tree whose copies share what they have not changed, so a block costs what it
// touches, however many spill slots the program has.
class State {
 public:
  explicit State(uint32_t places) {
    while ((uint64_t{kFanOut} << top_shift_) < places) top_shift_ += kFanOutBits;
  }

  Symbol Get(uint32_t place) const {
    const Node* node = root_.get();
    for (uint32_t shift = top_shift_; node != nullptr && shift > 0; shift -= kFanOutBits) {
      node = node->children[(place >> shift) % kFanOut].get();
    }
    return node == nullptr ? kNothing : node->symbols[place % kFanOut];
  }

  void Set(uint32_t place, Symbol symbol) {
    Node* node = Own(root_);
    for (uint32_t shift = top_shift_; shift > 0; shift -= kFanOutBits)
      node = Own(node->children[(place >> shift) % kFanOut]);
    node->symbols[place % kFanOut] = symbol;
  }

  // Forgets what `other` does not hold too. Returns whether there was any.
  bool Meet(const State& other) {
    Tree met = Met(root_, other.root_);
    return std::exchange(root_, met) != met;
  }

 private:
  static constexpr uint32_t kFanOutBits = 4;
  static constexpr uint32_t kFanOut = 1 << kFanOutBits;

  struct Node;
  // Null holds nothing.
  using Tree = std::shared_ptr<Node>;
  struct Node {
    std::array<Tree, kFanOut> children;
    std::array<Symbol, kFanOut> symbols = {};

    bool operator==(const Node&) const = default;
  };

  static Node* Own(Tree& tree) {
    if (tree.use_count() != 1) tree = tree ? std::make_shared<Node>(*tree) : std::make_shared<Node>();
    return tree.get();
  }

  // `a` itself if it loses nothing.
  static Tree Met(const Tree& a, const Tree& b) {
    if (!a || a == b) return a;
    Node met;
    for (uint32_t i = 0; b && i < kFanOut; ++i) {
      met.children[i] = Met(a->children[i], b->children[i]);
      if (a->symbols[i] == b->symbols[i]) met.symbols[i] = a->symbols[i];
    }
    return met == *a ? a : std::make_shared<Node>(std::move(met));
  }

  Tree root_;
  uint32_t top_shift_ = 0;
};

class Checker {
 public:
  Checker(const Program& program, File file)
      : program_(program),
        file_(file),
        registers_(file == File::kScalar ? program.kernel.sgprs : program.kernel.vgprs),
        slots_(file == File::kScalar ? program.scalar_slots : program.vector_slots),
        graph_(program, file),
        entry_states_(program.blocks.size()) {}

  std::optional<MachineError> Run() {
    for (block_ = 0; block_ < program_.blocks.size(); ++block_) {
      for (const Instr& instr : program_.blocks[block_].instrs) CheckPlaces(instr);
    }
    if (error_) return error_;
    FindRewritten();
    entry_states_[0].emplace(VccPlace() + 1);
    for (std::set<uint32_t> pending = {0}; !pending.empty() && !error_;) {
      block_ = pending.extract(pending.begin()).value();
      State state = *entry_states_[block_];
      for (const Instr& instr : program_.blocks[block_].instrs) Step(instr, state);
      // A long branch takes vcc.
      state.Set(VccPlace(), kNothing);
      for (const uint32_t successor : graph_.successors(block_)) {
        std::optional<State>& entry = entry_states_[successor];
        if (entry && !entry->Meet(state)) continue;
        if (!entry) entry = state;
        pending.insert(successor);
      }
    }
    return error_;
  }

 private:
  bool Concerns(const Operand& operand) const { return operand.is_virtual() && operand.file == file_; }
  // Places are numbered: the registers, the slots, and vcc.
  uint32_t VccPlace() const { return registers_ + slots_; }
  static bool IsInVcc(const Operand& word) {
    return word.is_scalar() && word.place == backend::Place{false, isa::kVcc};
  }
  uint32_t PlaceOf(const Operand& word) const {
    return IsInVcc(word) ? VccPlace() : word.place.index + (word.place.spilled ? registers_ : 0);
  }

  void Fail(std::string_view check, const Instr& instr, const Operand& operand) {
    if (error_) return;
    error_ = {std::string(check),
              fmt::format("{}: {} in `{}`, block {}", check, ToText(operand, true), ToText(instr, true), block_)};
  }

  void CheckPlaces(const Instr& instr) {
    const bool takes_slots = instr.is_copy() || instr.pseudo == Pseudo::kPhis;
    for (const std::vector<Operand>* operands : {&instr.defs, &instr.srcs}) {
      for (const Operand& operand : *operands) {
        // Where there are scalar slots, their copies pass through vcc.
        if (!Concerns(operand) || (IsInVcc(operand) && operand.size == 1 && slots_ == 0)) continue;
        const uint64_t end = uint64_t{operand.place.index} + operand.size;
        if (end > (operand.place.spilled ? slots_ : registers_)) Fail("place out of range", instr, operand);
        if (operand.place.spilled && !takes_slots) Fail("spilled operand", instr, operand);
      }
    }
  }

  // Whether result `position` gets a new value, rather than being a phi's name, a spill or a reload.
  static bool IsNewValue(const Instr& instr, size_t position) {
    if (instr.pseudo == Pseudo::kPhis) return false;
    return !instr.is_copy() || SymbolOf(instr.defs[position]) != SymbolOf(instr.srcs[position]);
  }

  // An old value of a register may linger in another place only if the register is written twice: otherwise the path
  // from the launch to its write, on which it is nowhere, has wiped it.
  void FindRewritten() {
    std::vector<bool> written(program_.registers.size() * kMaxWords + 1);
    rewritten_.resize(program_.registers.size());
    for (const backend::Block& block : program_.blocks) {
      for (const Instr& instr : block.instrs) {
        for (size_t i = 0; i < instr.defs.size(); ++i) {
          const Operand& def = instr.defs[i];
          if (!Concerns(def) || !IsNewValue(instr, i)) continue;
          if (written[SymbolOf(def)]) rewritten_[def.id] = true;
          written[SymbolOf(def)] = true;
        }
      }
    }
    homes_.resize(program_.registers.size());
  }

  void Step(const Instr& instr, State& state) {
    for (const Operand& operand : instr.pseudo == Pseudo::kPhis ? instr.defs : instr.srcs) {
      for (uint32_t i = 0; Concerns(operand) && i < operand.size; ++i) {
        const Operand word = operand.Word(i);
        if (state.Get(PlaceOf(word)) != SymbolOf(word)) Fail("clobbered register", instr, word);
      }
    }
    for (size_t position = 0; position < instr.defs.size(); ++position) {
      const Operand& def = instr.defs[position];
      if (!def.is_register() || def.file != file_ || (!def.is_virtual() && def.place.index >= registers_)) continue;
      for (uint32_t i = 0; i < def.size; ++i) Write(def.Word(i), IsNewValue(instr, position), state);
    }
  }

  void Write(const Operand& word, bool is_new, State& state) {
    if (word.is_virtual() && rewritten_[word.id]) {
      std::vector<uint32_t>& homes = homes_[word.id];
      for (const uint32_t place : homes) {
        if (is_new && state.Get(place) == SymbolOf(word)) state.Set(place, kNothing);
      }
      if (std::ranges::count(homes, PlaceOf(word)) == 0) homes.push_back(PlaceOf(word));
    }
    state.Set(PlaceOf(word), SymbolOf(word));
  }

  const Program& program_;
  File file_;
  uint32_t registers_;
  uint32_t slots_;
  backend::FlowGraph graph_;
  // Nothing for a block that has not been reached.
  std::vector<std::optional<State>> entry_states_;
  // By virtual register: whether it is written twice, and if so, every place that it has been in.
  std::vector<bool> rewritten_;
  std::vector<std::vector<uint32_t>> homes_;
  uint32_t block_ = 0;
  std::optional<MachineError> error_;
};

}  // namespace

std::optional<MachineError> CheckAllocation(const Program& program) {
  if (std::optional<MachineError> error = Checker(program, File::kScalar).Run()) return error;
  return Checker(program, File::kVector).Run();
}

}  // namespace shrike::validate
