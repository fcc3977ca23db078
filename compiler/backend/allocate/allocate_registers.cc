// Register allocation. If a file overflows, its top registers are set aside, as many as the hungriest instruction
// needs, and the rest are assigned again. Each instruction then reloads its spilled sources into those, and spills its
// results from them.
#include <algorithm>
#include <array>
#include <utility>

#include "compiler/backend/allocate/linear_scan.h"
#include "compiler/backend/allocate/live_intervals.h"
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

FilePlan PlanFile(const Program& program, std::span<const Interval> intervals, File file, uint32_t budget) {
  Assignment assignment = AssignPlaces(program, intervals, file, budget);
  if (assignment.spills == 0) return {std::move(assignment), budget};
  const uint32_t set_aside = RegistersToSetAside(program, file);
  SHRIKE_CHECK(set_aside <= budget);
  const uint32_t alignment = Alignment(file, 4);
  const uint32_t pool = (budget - set_aside) / alignment * alignment;
  return {AssignPlaces(program, intervals, file, pool), pool};
}

class Rewriter {
 public:
  Rewriter(const FilePlan& scalar, const FilePlan& vector) : scalar_(scalar), vector_(vector) {}

  void Rewrite(Block& block) const {
    std::vector<Instr> instrs;
    instrs.reserve(block.instrs.size());
    for (Instr& instr : block.instrs) {
      Instr reloads = {.pseudo = Pseudo::kCopy};
      Instr spills = {.pseudo = Pseudo::kCopy};
      PlaceOperands(instr.pseudo, instr.srcs, reloads.srcs, reloads.defs);
      PlaceOperands(instr.pseudo, instr.defs, spills.defs, spills.srcs);
      if (!reloads.defs.empty()) instrs.push_back(std::move(reloads));
      instrs.push_back(std::move(instr));
      if (!spills.defs.empty()) instrs.push_back(std::move(spills));
    }
    block.instrs = std::move(instrs);
  }

 private:
  // Lists the words that must pass between a slot and a register.
  void PlaceOperands(Pseudo pseudo, std::vector<Operand>& operands, std::vector<Operand>& in_slots,
                     std::vector<Operand>& in_registers) const {
    SetAside set_aside;
    for (Operand& operand : operands) {
      if (!operand.is_virtual()) continue;
      const FilePlan& plan = operand.file == File::kScalar ? scalar_ : vector_;
      Operand home = operand;
      home.place = plan.assignment.places[operand.id];
      home.place.index += operand.offset;
      if (!home.place.spilled || (pseudo != Pseudo::kNone && pseudo != Pseudo::kLaunch)) {
        operand = home;
        continue;
      }
      if (pseudo == Pseudo::kNone) operand.place = {.index = plan.pool + set_aside.Take(operand)};
      for (uint32_t word = 0; word < operand.size; ++word) {
        in_slots.push_back(home.Word(word));
        in_registers.push_back(operand.Word(word));
        in_slots.back().neg = in_registers.back().neg = false;
      }
    }
  }

  const FilePlan& scalar_;
  const FilePlan& vector_;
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
  const std::vector<Interval> intervals = FindLiveIntervals(program);
  const FilePlan scalar = PlanFile(program, intervals, File::kScalar, max_sgprs);
  const FilePlan vector =
      PlanFile(program, intervals, File::kVector, max_vgprs - program.whole_wave_vgprs - kExpansionVgprs);
  const Rewriter rewriter(scalar, vector);
  for (Block& block : program.blocks) rewriter.Rewrite(block);
  CountRegisters(program);
  program.allocated = true;
  program.spills = scalar.assignment.spills + vector.assignment.spills;
  program.scalar_slots = scalar.assignment.slots;
  program.vector_slots = vector.assignment.slots;
}

}  // namespace shrike::backend
