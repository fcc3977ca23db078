// Runs after allocation, when it is known which arms hold nothing but copies that have nothing to move. Each round
// joins the blocks that no branch parts, and then looks at neighbouring instructions for those that change exec or
// branch in vain.
#include <algorithm>
#include <optional>
#include <utility>

#include "compiler/backend/flow_graph.h"
#include "compiler/backend/hardware.h"
#include "compiler/backend/stages.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;

// Each round undoes about one level of nesting.
constexpr uint32_t kMaxRounds = 6;
// So few instructions take less time to run with no lane awake than to branch over.
constexpr size_t kMaxUnskipped = 8;

// Sends branches to blocks that only branch on straight to where those would go.
void ThreadBranches(Program& program) {
  std::vector<Block>& blocks = program.blocks;
  // The first block, from each on, that has an instruction.
  std::vector<uint32_t> landings(blocks.size());
  for (uint32_t index = blocks.size(); index-- > 0;) {
    landings[index] = blocks[index].instrs.empty() ? landings[index + 1] : index;
  }
  for (uint32_t index = blocks.size(); index-- > 0;) {
    if (blocks[index].branch() == nullptr) continue;
    Instr& branch = blocks[index].instrs.back();
    branch.target = landings[*branch.target];
    const Instr& first = blocks[*branch.target].instrs.front();
    // A loop keeps its back edges where they are.
    const bool follows = first.is(kSBranch) || (first.is(kSCbranchExecz) && branch.is(kSCbranchExecz));
    if (follows && *branch.target > index && *first.target > index) branch.target = first.target;
  }
}

// Drops the blocks that nothing reaches, and appends each that only falls from another to that one. Returns for each
// block whether a branch goes to it.
std::vector<bool> JoinBlocks(Program& program) {
  std::vector<Block>& blocks = program.blocks;
  const FlowGraph graph(program, File::kScalar);
  std::vector<bool> targeted(blocks.size());
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    if (const Instr* branch = blocks[index].branch(); branch != nullptr && graph.reachable(index)) {
      targeted[*branch->target] = true;
    }
  }
  std::vector<Block> joined;
  std::vector<bool> joined_targeted;
  std::vector<uint32_t> new_index(blocks.size());
  for (uint32_t index = 0; index < blocks.size(); ++index) {
    std::vector<Instr>& instrs = blocks[index].instrs;
    // The program keeps its end even if it never gets there.
    if (instrs.empty() || (!graph.reachable(index) && index + 1 < blocks.size())) continue;
    if (joined.empty() || targeted[index] || joined.back().branch() != nullptr) {
      joined.push_back({std::move(instrs), {}});
      joined_targeted.push_back(targeted[index]);
    } else {
      std::ranges::move(instrs, std::back_inserter(joined.back().instrs));
    }
    new_index[index] = joined.size() - 1;
  }
  for (Block& block : joined) {
    if (block.branch() != nullptr) block.instrs.back().target = new_index[*block.branch()->target];
  }
  blocks = std::move(joined);
  return joined_targeted;
}

// With no lane awake, these change nothing that the lanes which wake later can see.
bool IsHarmlessWithoutLanes(const Instr& instr) { return instr.is_alu() && !instr.has(isa::kScalarDst); }

bool SetsExec(const Instr& instr, isa::Opcode opcode) { return instr.is(opcode) && instr.defs.front() == kExec; }

bool EntersArm(const Instr& instr) { return instr.is(kSAndSaveexecB32) || instr.is(kSAndn1SaveexecB32); }

bool OnlySetsExec(const Instr& instr) { return instr.is_alu() && !instr.defs.empty() && instr.defs[0] == kExec; }

bool IgnoresExec(const Instr& instr) {
  return instr.is(kSEndpgm) || (OnlySetsExec(instr) && std::ranges::count(instr.srcs, kExec) == 0);
}

Instr UpdateExec(isa::Opcode opcode, const Operand& mask) {
  return {.opcode = opcode, .defs = {kExec}, .srcs = {kExec, mask}};
}

class Simplifier {
 public:
  explicit Simplifier(Program& program) : program_(program), blocks_(program.blocks) {}

  // Returns whether anything changed.
  bool RunRound() {
    ThreadBranches(program_);
    targeted_ = JoinBlocks(program_);
    uses_ = CountUses(program_);
    changed_ = false;
    for (uint32_t index = blocks_.size(); index-- > 0;) {
      if (blocks_[index].branch() != nullptr) SimplifyBranch(index);
      SimplifyMasks(index);
    }
    return changed_;
  }

 private:
  // The first block from `index` on that has an instruction.
  uint32_t Landing(uint32_t index) const {
    while (blocks_[index].instrs.empty()) ++index;
    return index;
  }

  bool IsCheapToRun(uint32_t first, uint32_t end) const {
    size_t count = 0;
    for (uint32_t index = first; index < end; ++index) {
      const std::vector<Instr>& instrs = blocks_[index].instrs;
      count += instrs.size();
      if (count > kMaxUnskipped || !std::ranges::all_of(instrs, IsHarmlessWithoutLanes)) return false;
    }
    return true;
  }

  void SimplifyBranch(uint32_t index) {
    Instr& branch = blocks_[index].instrs.back();
    if (*branch.target <= index) return;
    const uint32_t next = Landing(index + 1);
    if (*branch.target <= next || (branch.is(kSCbranchExecz) && IsCheapToRun(next, *branch.target))) {
      blocks_[index].instrs.pop_back();
      changed_ = true;
      return;
    }
    // A branch over a branch.
    const Instr& skipped = blocks_[next].instrs.front();
    if (branch.is(kSBranch) || next != index + 1 || targeted_[next] || !skipped.is(kSBranch)) return;
    if (*branch.target > Landing(next + 1)) return;
    branch.opcode = OppositeBranch(branch.opcode);
    branch.target = skipped.target;
    blocks_[next].instrs.clear();
    changed_ = true;
  }

  uint32_t UsesOf(const Operand& operand) const {
    return operand.is_virtual() && !program_.registers[operand.id].renamed ? uses_[operand.id] : UINT32_MAX;
  }

  // Instructions are pushed on a stack, and those at its top are simplified for as long as they can be.
  void SimplifyMasks(uint32_t index) {
    std::vector<Instr>& instrs = blocks_[index].instrs;
    size_t size = 0;
    for (size_t i = 0; i < instrs.size(); ++i) {
      if (size++ != i) instrs[size - 1] = std::move(instrs[i]);
      while (size > 0) {
        const std::optional<size_t> removed = SimplifyTop(std::span(instrs).first(size));
        if (!removed) break;
        size -= *removed;
        changed_ = true;
      }
    }
    instrs.resize(size);

    // A mask that is written last thing, for a block that does not look at it.
    const Instr* branch = blocks_[index].branch();
    const size_t body = size - (branch == nullptr ? 0 : 1);
    if (body == 0 || index + 1 == blocks_.size() || (branch != nullptr && !branch->is(kSBranch))) return;
    const uint32_t next = Landing(branch == nullptr ? index + 1 : *branch->target);
    if (!OnlySetsExec(instrs[body - 1]) || !IgnoresExec(blocks_[next].instrs.front())) return;
    instrs.erase(instrs.begin() + static_cast<ptrdiff_t>(body) - 1);
    changed_ = true;
  }

  // Returns by how many instructions the stack has shrunk, if it has changed.
  std::optional<size_t> SimplifyTop(std::span<Instr> stack) const {
    Instr& top = stack.back();
    const auto replace = [&](size_t count, Instr instr) {
      stack[stack.size() - count] = std::move(instr);
      return count - 1;
    };
    if (top.is(kSMovB32) && top.srcs[0] == kExec && UsesOf(top.defs[0]) == 0) return 1;
    if (!top.writes_exec()) return std::nullopt;
    if (EntersArm(top) && UsesOf(top.defs[0]) == 0) {
      return replace(1, UpdateExec(top.is(kSAndSaveexecB32) ? kSAndB32 : kSAndn2B32, top.srcs[0]));
    }
    if (stack.size() < 2) return std::nullopt;
    const Instr& before = stack[stack.size() - 2];
    if (OnlySetsExec(before) && IgnoresExec(top)) return replace(2, top);

    const bool narrows = SetsExec(top, kSAndB32) || SetsExec(top, kSAndn2B32);
    const auto is_only_for_top = [&](const Instr& instr, size_t position) {
      return !instr.defs.empty() && instr.defs[0] == top.srcs[position] && UsesOf(instr.defs[0]) == 1;
    };
    // An arm that is entered and left at once.
    if (narrows && EntersArm(before) && before.defs[0] == top.srcs[0]) {
      if (top.srcs[1] != kExec && is_only_for_top(before, 0)) return replace(2, UpdateExec(top.opcode, top.srcs[1]));
      if (top.srcs[1] == kExec && top.is(kSAndn2B32)) {
        Instr other_arm = before;
        other_arm.opcode = before.is(kSAndSaveexecB32) ? kSAndn1SaveexecB32 : kSAndSaveexecB32;
        return replace(2, std::move(other_arm));
      }
    }
    if (narrows && top.srcs[0] == kExec && is_only_for_top(before, 1)) {
      const std::optional<isa::Opcode> wanted = top.is(kSAndB32) ? before.opcode : OppositeComparison(before.opcode);
      const std::optional<isa::Opcode> into_exec = wanted ? ComparisonIntoExec(*wanted) : std::nullopt;
      if (into_exec) return replace(2, {.opcode = *into_exec, .srcs = before.srcs});
    }
    // Lanes that are put to sleep for an empty arm.
    if (stack.size() >= 3 && SetsExec(top, kSOrB32) && top.srcs[0] == kExec && SetsExec(before, kSMovB32)) {
      const Instr& save = stack[stack.size() - 3];
      if (save.is(kSMovB32) && save.srcs[0] == kExec && is_only_for_top(save, 1)) {
        return replace(3, UpdateExec(kSOrB32, before.srcs[0]));
      }
    }
    return std::nullopt;
  }

  Program& program_;
  std::vector<Block>& blocks_;
  std::vector<bool> targeted_;
  // At the start of the round. No simplification adds a use.
  std::vector<uint32_t> uses_;
  bool changed_ = false;
};

}  // namespace

void SimplifyBranches(Program& program) {
  Simplifier simplifier(program);
  for (uint32_t round = 0; round < kMaxRounds && simplifier.RunRound(); ++round) {
  }
}

}  // namespace shrike::backend
