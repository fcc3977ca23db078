// Register allocation on SSA form: live ranges, coalescing, assignment, and then this rewriting of the program.
//
// If a file overflows, its top registers are set aside, as many as the hungriest instruction needs, and the rest are
// assigned again. A spilled register that has no other to stay in at some instruction passes through those.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "compiler/backend/allocate/assign_places.h"
#include "compiler/backend/stages.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

// Hands out set-aside registers, counting from 0. An instruction's sources and its results each start afresh, which
// puts the result of an image atomic on its data, as it must be.
class SetAside {
 public:
  uint32_t Take(const Operand& operand) {
    uint32_t& used = used_[std::to_underlying(operand.file)];
    const uint32_t alignment = Alignment(operand.file, operand.size);
    const uint32_t first = (used + alignment - 1) / alignment * alignment;
    used = first + operand.size;
    return first;
  }

  uint32_t used(File file) const { return used_[std::to_underlying(file)]; }

 private:
  std::array<uint32_t, 2> used_ = {};
};

uint32_t RegistersToSetAside(const Program& program, File file) {
  uint32_t most = 0;
  for (const Block& block : program.blocks) {
    for (const Instr& instr : block.instrs) {
      if (instr.pseudo != Pseudo::kNone) continue;
      for (const std::vector<Operand>* operands : {&instr.srcs, &instr.defs}) {
        SetAside set_aside;
        for (const Operand& operand : *operands) {
          if (operand.is_virtual()) set_aside.Take(operand);
        }
        most = std::max(most, set_aside.used(file));
      }
    }
  }
  return most;
}

struct FilePlan {
  Assignment assignment;
  // The set-aside registers start here.
  uint32_t pool = 0;
};

FilePlan PlanFile(const AssignmentProblem& problem, uint32_t budget) {
  if (std::optional<Assignment> assignment = AssignWithoutSpills(problem, budget)) {
    return {std::move(*assignment), budget};
  }
  const uint32_t set_aside = RegistersToSetAside(problem.program, problem.file);
  SHRIKE_CHECK(set_aside <= budget);
  const uint32_t alignment = Alignment(problem.file, 4);
  const uint32_t pool = (budget - set_aside) / alignment * alignment;
  return {AssignWithSpills(problem, pool), pool};
}

class Rewriter {
 public:
  Rewriter(Program& program, const Liveness& liveness, const std::array<FilePlan, 2>& plans)
      : program_(program), plans_(plans), next_mentions_(program.registers.size()) {
    for (uint32_t id = 0; id < next_mentions_.size(); ++id) next_mentions_[id] = liveness.first_mention(id);
  }

  void Run() {
    for (Block& block : program_.blocks) Rewrite(block);
    for (const FilePlan& plan : plans_) {
      for (const LoopReload& reload : plan.assignment.loop_reloads) {
        std::vector<Instr>& instrs = program_.blocks[reload.block].instrs;
        const bool has_copy = !instrs.empty() && instrs.back().pseudo == Pseudo::kPhiCopy;
        Instr& copy = *instrs.insert(instrs.end() - (has_copy ? 1 : 0), {.pseudo = Pseudo::kCopy});
        AddTransfer(Whole(reload.id, reload.first_register), copy.srcs, copy.defs);
      }
    }
  }

 private:
  const FilePlan& PlanOf(const Operand& operand) const { return plans_[std::to_underlying(operand.file)]; }

  Operand AtHome(Operand operand) const {
    operand.place = PlanOf(operand).assignment.homes[operand.id];
    operand.place.index += operand.offset;
    return operand;
  }

  Operand Whole(uint32_t id, uint32_t first_register) const {
    const VirtualRegister& whole = program_.registers[id];
    return {.kind = Operand::Kind::kVirtual,
            .file = whole.file,
            .size = whole.size,
            .id = id,
            .place = {.index = first_register}};
  }

  // Lists the words that must pass between their slots and the registers of `operand`.
  void AddTransfer(const Operand& operand, std::vector<Operand>& in_slots, std::vector<Operand>& in_registers) const {
    for (uint32_t word = 0; word < operand.size; ++word) {
      in_registers.push_back(operand.WithoutModifiers().Word(word));
      in_slots.push_back(AtHome(in_registers.back()));
    }
  }

  void Rewrite(Block& block) {
    std::vector<Instr> instrs;
    instrs.reserve(block.instrs.size());
    for (Instr& instr : block.instrs) {
      Instr reloads = {.pseudo = Pseudo::kCopy};
      Instr spills = {.pseudo = Pseudo::kCopy};
      std::array<SetAside, 2> set_aside;
      ForEachMention(instr, [&](Operand& operand, bool writes) {
        const std::optional<Operand> moved = PlaceOperand(operand, instr.pseudo, writes, set_aside[writes]);
        if (moved && writes) AddTransfer(*moved, spills.defs, spills.srcs);
        if (moved && !writes) AddTransfer(*moved, reloads.srcs, reloads.defs);
      });
      if (instr.pseudo == Pseudo::kPhiCopy) {
        for (Operand& def : instr.defs) def = AtHome(def);
      }
      if (!reloads.defs.empty()) instrs.push_back(std::move(reloads));
      instrs.push_back(std::move(instr));
      if (!spills.defs.empty()) instrs.push_back(std::move(spills));
    }
    block.instrs = std::move(instrs);
  }

  // Returns what must be reloaded before the instruction, or spilled after it.
  std::optional<Operand> PlaceOperand(Operand& operand, Pseudo pseudo, bool writes, SetAside& set_aside) {
    const uint32_t mention = next_mentions_[operand.id]++;
    const Operand home = AtHome(operand);
    if (home.place.spilled) {
      const FilePlan& plan = PlanOf(operand);
      if (const std::optional<Stay> stay = plan.assignment.stays[mention]) {
        operand.place = {.index = stay->first_register + operand.offset};
        if (writes) return operand;
        return stay->reloads ? std::optional(Whole(operand.id, stay->first_register)) : std::nullopt;
      }
      if (pseudo == Pseudo::kNone) operand.place = {.index = plan.pool + set_aside.Take(operand)};
      if (pseudo == Pseudo::kNone || pseudo == Pseudo::kLaunch) return operand;
    }
    operand = home;
    return std::nullopt;
  }

  Program& program_;
  // By file.
  const std::array<FilePlan, 2>& plans_;
  std::vector<uint32_t> next_mentions_;
};

template <typename Visit>
void ForEachOperand(Program& program, Visit visit) {
  for (Block& block : program.blocks) {
    for (Instr& instr : block.instrs) {
      std::ranges::for_each(instr.defs, visit);
      std::ranges::for_each(instr.srcs, visit);
    }
  }
}

// Counts the registers in use, and puts the whole-wave ones after the others.
void CountRegisters(Program& program) {
  abi::Kernel& kernel = program.kernel;
  ForEachOperand(program, [&](const Operand& operand) {
    if (!operand.is_virtual() || operand.place.spilled) return;
    if (operand.is_scalar() && operand.place.index == isa::kVcc) return;
    uint32_t& count = operand.file == File::kScalar ? kernel.sgprs : kernel.vgprs;
    count = std::max(count, operand.place.index + operand.size);
  });
  ForEachOperand(program, [&](Operand& operand) {
    if (operand.kind == Operand::Kind::kWholeWave) operand = Physical(File::kVector, kernel.vgprs + operand.id);
  });
  kernel.vgprs += program.whole_wave_vgprs;
}

}  // namespace

void AllocateRegisters(Program& program, uint32_t max_vgprs, uint32_t max_sgprs) {
  const Liveness liveness(program);
  const std::vector<Bundle> bundles = Coalesce(program, liveness);
  const std::array plans = {
      PlanFile({program, liveness, bundles, File::kScalar}, max_sgprs),
      PlanFile({program, liveness, bundles, File::kVector}, max_vgprs - program.whole_wave_vgprs - kExpansionVgprs)};
  Rewriter(program, liveness, plans).Run();
  CountRegisters(program);
  const auto& [scalar, vector] = plans;
  program.allocated = true;
  program.spills = scalar.assignment.spills + vector.assignment.spills;
  program.scalar_slots = scalar.assignment.slots;
  program.vector_slots = vector.assignment.slots;
}

}  // namespace shrike::backend
