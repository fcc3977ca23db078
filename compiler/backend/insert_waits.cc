// Numbers the operations of each counter, and remembers for each register the one that will fill it. Before the
// register is touched, the wave waits until no more are outstanding than were issued since. Scalar loads complete in
// any order, so while one is outstanding, only a count of zero says anything about their counter.
//
// No load stays outstanding across a branch or a label, so there is no dataflow. Selection has already placed the
// waits for stores, at barriers and emits.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "compiler/backend/stages.h"

namespace shrike::backend {
namespace {

using isa::Encoding;
using isa::WaitCounts;

enum CounterName : uint8_t { kVm, kLgkm };

std::optional<CounterName> CounterOf(const Instr& instr) {
  switch (Info(instr.opcode).encoding) {
    case Encoding::kSmem:
    case Encoding::kDs:
      return kLgkm;
    case Encoding::kGlobal:
    case Encoding::kScratch:
    case Encoding::kMimg:
      if (!instr.defs.empty() && instr.defs.front().present()) return kVm;
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

class Scoreboard {
 public:
  // The wait that must come before `instr`.
  WaitCounts Needs(const Instr& instr) const {
    std::array<uint32_t, 2> latest = {};
    for (const std::vector<Operand>* operands : {&instr.defs, &instr.srcs}) {
      for (const Operand& operand : *operands) {
        for (uint32_t word = 0; operand.is_register() && word < operand.size; ++word) {
          const Fill& fill = fills_[IndexOf(operand) + word];
          latest[fill.counter] = std::max(latest[fill.counter], fill.operation);
        }
      }
    }
    return {counters_[kVm].CountFor(latest[kVm]), counters_[kLgkm].CountFor(latest[kLgkm])};
  }

  WaitCounts NeedsForAllLoads() const {
    return {counters_[kVm].CountFor(counters_[kVm].last_load), counters_[kLgkm].CountFor(counters_[kLgkm].last_load)};
  }

  void Issue(const Instr& instr) {
    if (instr.is(isa::Opcode::kSWaitcnt)) {
      const WaitCounts counts = WaitCounts::Unpack(instr.immediate);
      counters_[kVm].Wait(counts.vm);
      counters_[kLgkm].Wait(counts.lgkm);
    }
    const std::optional<CounterName> name = CounterOf(instr);
    if (!name) return;
    Counter& counter = counters_[*name];
    ++counter.issued;
    if (Info(instr.opcode).encoding == Encoding::kSmem) counter.last_unordered = counter.issued;
    for (const Operand& def : instr.defs) {
      std::fill_n(fills_.begin() + IndexOf(def), def.size, Fill{*name, counter.issued});
      counter.last_load = counter.issued;
    }
  }

 private:
  // Operations are numbered from 1.
  struct Counter {
    uint32_t issued = 0;
    uint32_t completed = 0;
    uint32_t last_load = 0;
    uint32_t last_unordered = 0;

    uint32_t CountFor(uint32_t operation) const {
      if (operation <= completed) return WaitCounts::kMax;
      return last_unordered > completed ? 0 : std::min(issued - operation, WaitCounts::kMax - 1);
    }

    void Wait(uint32_t count) {
      if (count == WaitCounts::kMax || count > issued || (count > 0 && last_unordered > completed)) return;
      completed = std::max(completed, issued - count);
    }
  };
  struct Fill {
    CounterName counter = kVm;
    uint32_t operation = 0;
  };

  static uint32_t IndexOf(const Operand& operand) {
    return operand.place.index + (operand.file == File::kScalar ? isa::kVgprCount : 0);
  }

  std::array<Counter, 2> counters_;
  std::array<Fill, isa::kVgprCount + isa::kExec + 1> fills_;
};

std::vector<bool> FindBranchTargets(const Program& program) {
  std::vector<bool> targets(program.blocks.size() + 1);
  for (const Block& block : program.blocks) {
    if (!block.instrs.empty() && block.instrs.back().target) targets[*block.instrs.back().target] = true;
  }
  return targets;
}

}  // namespace

void InsertWaits(Program& program) {
  const std::vector<bool> targets = FindBranchTargets(program);
  Scoreboard scoreboard;
  for (size_t index = 0; index < program.blocks.size(); ++index) {
    std::vector<Instr> instrs;
    const auto append = [&](Instr instr) { scoreboard.Issue(instrs.emplace_back(std::move(instr))); };
    const auto wait = [&](WaitCounts counts) {
      if (counts.Pack() != WaitCounts{}.Pack()) append({.opcode = isa::Opcode::kSWaitcnt, .immediate = counts.Pack()});
    };
    for (Instr& instr : program.blocks[index].instrs) {
      wait(instr.target ? scoreboard.NeedsForAllLoads() : scoreboard.Needs(instr));
      append(std::move(instr));
    }
    if (targets[index + 1]) wait(scoreboard.NeedsForAllLoads());
    program.blocks[index].instrs = std::move(instrs);
  }
}

}  // namespace shrike::backend
