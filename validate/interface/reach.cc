#include "validate/interface/reach.h"

#include <algorithm>

namespace shrike::validate::interface {
namespace {

bool EndsBlock(const Instruction& next) { return next.op == spv::Op::OpLabel || next.op == spv::Op::OpFunctionEnd; }

std::span<const Id> Successors(const Module& module, const Instruction& branch, ConstantBranches branches) {
  if (branch.op == spv::Op::OpBranch) return branch.ids;
  if (branch.op == spv::Op::OpSwitch) return branch.ids.subspan(1);
  if (branch.op != spv::Op::OpBranchConditional) return {};
  if (branches == ConstantBranches::kBothWays) return branch.ids.subspan(1);
  const spv::Op condition = module[branch.ids[0]].op;
  if (condition == spv::Op::OpConstantTrue) return branch.ids.subspan(1, 1);
  return branch.ids.subspan(condition == spv::Op::OpConstantFalse ? 2 : 1);
}

Id FirstLabel(const Module& module, Id function) {
  const auto rest = module.instructions().subspan(module.IndexOf(module[function]));
  return std::ranges::find(rest, spv::Op::OpLabel, &Instruction::op)->result;
}

}  // namespace

bool Block::IsIn(const Block& header) const {
  const Block* outer = selection;
  while (outer != nullptr && outer != &header) outer = outer->selection;
  return outer != nullptr;
}

Reach FindReach(const Module& module, ConstantBranches branches) {
  Reach reach;
  // A header is visited before any way to its merge block, which lies in the same selection as the header does.
  std::unordered_map<Id, const Block*> selections_of_merges;
  std::vector<Id> pending;
  const auto visit = [&](Id label, Id function, const Block* selection) {
    if (const auto merge = selections_of_merges.find(label); merge != selections_of_merges.end()) {
      selection = merge->second;
    }
    if (reach.blocks.try_emplace(label, Block{.function = function, .selection = selection}).second) {
      pending.push_back(label);
    }
  };
  const auto call = [&](Id function) { visit(FirstLabel(module, function), function, nullptr); };
  call(module.entry_point().operands[1]);
  while (!pending.empty()) {
    Block& block = reach.blocks[pending.back()];
    const auto rest = module.instructions().subspan(module.IndexOf(module[pending.back()]) + 1);
    pending.pop_back();
    for (const Instruction& instruction : std::span(rest.begin(), std::ranges::find_if(rest, EndsBlock))) {
      using enum spv::Op;
      if (instruction.op == OpLine || instruction.op == OpNoLine) continue;
      if (instruction.op == OpSelectionMerge || instruction.op == OpLoopMerge) {
        block.is_selection_header = instruction.op == OpSelectionMerge;
        for (const Id label : instruction.ids) selections_of_merges.emplace(label, block.selection);
        continue;
      }
      if (instruction.op == OpFunctionCall) call(instruction.ids[0]);
      for (const Id label : Successors(module, instruction, branches)) {
        visit(label, block.function, block.is_selection_header ? &block : block.selection);
        block.terminator = &instruction;
        block.successors.push_back(&reach.blocks.at(label));
      }
      reach.pruned |= instruction.op == OpBranchConditional && block.successors.size() == 1;
      reach.steps.push_back({&instruction, &block});
    }
  }
  std::ranges::sort(reach.steps, {}, &Step::instruction);
  return reach;
}

}  // namespace shrike::validate::interface
