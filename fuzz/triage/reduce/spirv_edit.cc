#include "fuzz/triage/reduce/spirv_edit.h"

#include <algorithm>
#include <array>

#include "runtime/device/opcodes.h"
#include "runtime/source/spirv.h"

namespace shrike::fuzz {
namespace {

using enum spv::Op;
using SpirvBlock = SpirvEdit::Block;

// The blocks that the first one reaches, each after one of its predecessors and so after its dominators.
std::vector<uint32_t> ReachedLabels(std::vector<SpirvBlock>& blocks) {
  std::map<uint32_t, SpirvBlock*> waiting;
  for (SpirvBlock& block : blocks) waiting[block.label] = &block;
  std::vector<uint32_t> order;
  for (std::vector<uint32_t> stack = {blocks.front().label}; !stack.empty();) {
    const auto next = waiting.extract(stack.back());
    stack.pop_back();
    if (!next) continue;
    order.push_back(next.key());
    for (const uint32_t* target : next.mapped()->targets()) stack.push_back(*target);
  }
  return order;
}

}  // namespace

bool IsSpirvAnnotation(spv::Op op) {
  return op == OpName || op == OpMemberName || op == OpDecorate || op == OpMemberDecorate || op == OpDecorateId ||
         op == OpDecorateString || op == OpMemberDecorateString || op == OpExecutionMode || op == OpExecutionModeId ||
         op == OpTypeForwardPointer;
}

EditableInstr* SpirvBlock::merge() {
  EditableInstr* before = instrs.size() > 1 ? &instrs[instrs.size() - 2] : nullptr;
  return before != nullptr && (before->op == OpSelectionMerge || before->op == OpLoopMerge) ? before : nullptr;
}

std::vector<uint32_t*> SpirvBlock::targets() {
  EditableInstr& last = instrs.back();
  std::vector<uint32_t*> labels;
  if (last.op != OpBranch && last.op != OpBranchConditional && last.op != OpSwitch) return labels;
  for (const uint32_t position : last.id_positions) {
    if (position != 0 || last.op == OpBranch) labels.push_back(&last.operands[position]);
  }
  return labels;
}

void SpirvBlock::EndWith(EditableInstr terminator) {
  if (EditableInstr* header = merge(); header != nullptr && header->op == OpSelectionMerge) *header = {};
  instrs.back() = std::move(terminator);
}

SpirvEdit::SpirvEdit(Attempt& edited)
    : attempt(edited),
      program(std::get<SpirvProgram>(edited.job().program)),
      header_(EditableModule::Parse(program.words).value()) {
  for (EditableInstr& instr : std::exchange(header_.instrs, {})) {
    if (instr.type != 0) types_[instr.result] = instr.type;
    if (functions.empty() && instr.result != 0) kinds_[instr.result] = instr.op;
    if (instr.op == OpFunction) {
      functions.push_back({.head = {std::move(instr)}});
    } else if (functions.empty()) {
      globals.push_back(std::move(instr));
    } else if (instr.op == OpLabel) {
      functions.back().blocks.push_back({instr.result});
    } else if (instr.op != OpFunctionEnd && instr.op != OpLine && instr.op != OpNoLine) {
      Function& function = functions.back();
      (function.blocks.empty() ? function.head : function.blocks.back().instrs).push_back(std::move(instr));
    }
  }
  const std::set<uint32_t> live = FindLive();
  for (const EditableInstr* instr : Instrs()) {
    if (!live.contains(instr->result)) unused_.insert(instr->result);
  }
}

std::vector<SpirvBlock*> SpirvEdit::Blocks() {
  std::vector<Block*> all;
  for (Function& function : functions) {
    for (Block& block : function.blocks) all.push_back(&block);
  }
  return all;
}

std::vector<EditableInstr*> SpirvEdit::Instrs() {
  std::vector<EditableInstr*> all;
  for (Block* block : Blocks()) {
    for (EditableInstr& instr : block->instrs) all.push_back(&instr);
  }
  return all;
}

uint32_t SpirvEdit::TypeOf(uint32_t id) const { return types_.contains(id) ? types_.at(id) : 0; }

spv::Op SpirvEdit::KindOf(uint32_t type) const { return kinds_.contains(type) ? kinds_.at(type) : OpNop; }

bool SpirvEdit::IsData(uint32_t type) const {
  constexpr std::array kData = {OpTypeBool,   OpTypeInt,   OpTypeFloat, OpTypeVector,
                                OpTypeMatrix, OpTypeArray, OpTypeStruct};
  return std::ranges::count(kData, KindOf(type)) != 0;
}

bool SpirvEdit::IsRoot(const EditableInstr& instr) const {
  return instr.result == 0 || HasSideEffect(instr.op) || unused_.contains(instr.result);
}

uint32_t SpirvEdit::NullOf(uint32_t type) {
  for (const EditableInstr& instr : globals) {
    if (instr.op == OpConstantNull && instr.type == type) return instr.result;
  }
  return globals.emplace_back(OpConstantNull, type, header_.NewId()).result;
}

void SpirvEdit::Erase(EditableInstr& instr, uint32_t replacement) {
  if (replacement != 0 || IsData(instr.type)) Rename(instr.result, replacement != 0 ? replacement : NullOf(instr.type));
  instr = {};
}

void SpirvEdit::ApplyRenames() {
  for (EditableInstr* instr : Instrs()) {
    for (const uint32_t position : instr->id_positions) {
      // Phis that stand for each other make a cycle.
      uint32_t& id = instr->operands[position];
      for (size_t steps = 0; steps < renamed_.size() && renamed_.contains(id); ++steps) id = renamed_[id];
    }
  }
}

// A merge block or a continue target stays even so, as a stub.
void SpirvEdit::DropUnreachable(Function& function) {
  const std::vector<uint32_t> order = ReachedLabels(function.blocks);
  const std::set<uint32_t> reached(order.begin(), order.end());
  // With the header to go back to, or 0.
  std::map<uint32_t, uint32_t> stubs;
  for (Block& block : function.blocks) {
    const EditableInstr* merge = block.merge();
    if (merge == nullptr || !reached.contains(block.label)) continue;
    stubs.try_emplace(merge->operands[0]);
    if (merge->op == OpLoopMerge) stubs[merge->operands[1]] = block.label;
  }
  for (Block& block : function.blocks) {
    if (reached.contains(block.label)) continue;
    for (EditableInstr& instr : block.instrs) Erase(instr);
    block.instrs = {{OpUnreachable}};
    if (stubs.contains(block.label) && stubs[block.label] != 0) block.BranchTo(stubs[block.label]);
  }
  std::erase_if(function.blocks,
                [&](const Block& block) { return !reached.contains(block.label) && !stubs.contains(block.label); });
}

void SpirvEdit::MendPhis(Function& function) {
  std::map<uint32_t, std::set<uint32_t>> predecessors;
  for (Block& block : function.blocks) {
    for (const uint32_t* target : block.targets()) predecessors[*target].insert(block.label);
  }
  for (Block& block : function.blocks) {
    for (EditableInstr& phi : block.instrs) {
      if (phi.op != OpPhi) continue;
      std::set<uint32_t> missing = predecessors[block.label];
      const std::vector<uint32_t> old = std::exchange(phi.operands, {});
      for (size_t pair = 0; pair < old.size(); pair += 2) {
        if (missing.erase(old[pair + 1]) != 0) phi.operands.insert(phi.operands.end(), {old[pair], old[pair + 1]});
      }
      for (const uint32_t label : missing) phi.operands.insert(phi.operands.end(), {NullOf(phi.type), label});
      phi.id_positions.clear();
      for (uint32_t position = 0; position < phi.operands.size(); ++position) phi.id_positions.push_back(position);
    }
  }
}

std::set<uint32_t> SpirvEdit::FindLive() {
  std::map<uint32_t, const EditableInstr*> definitions;
  std::vector<const EditableInstr*> stack;
  for (const EditableInstr* instr : Instrs()) {
    definitions[instr->result] = instr;
    if (IsRoot(*instr)) stack.push_back(instr);
  }
  std::set<uint32_t> live;
  while (!stack.empty()) {
    const EditableInstr& instr = *stack.back();
    stack.pop_back();
    live.insert(instr.result);
    for (const uint32_t position : instr.id_positions) {
      if (const auto used = definitions.extract(instr.operands[position])) stack.push_back(used.mapped());
    }
  }
  return live;
}

void SpirvEdit::DropDanglingAnnotations() {
  std::set<uint32_t> defined;
  for (const EditableInstr& instr : globals) defined.insert(instr.result);
  for (const EditableInstr* instr : Instrs()) defined.insert(instr->result);
  for (const Function& function : functions) {
    for (const EditableInstr& instr : function.head) defined.insert(instr.result);
    for (const Block& block : function.blocks) defined.insert(block.label);
  }
  for (EditableInstr& instr : globals) {
    if (IsSpirvAnnotation(instr.op) && !defined.contains(instr.operands[0])) instr = {};
    if (instr.op != OpEntryPoint) continue;
    for (size_t index = instr.id_positions.size(); index-- > 1;) {
      const auto listed = instr.operands.begin() + instr.id_positions[index];
      if (!defined.contains(*listed)) instr.operands.erase(listed);
    }
  }
}

std::vector<uint32_t> SpirvEdit::Words() {
  std::vector<EditableInstr>& all = header_.instrs = globals;
  for (const Function& function : functions) {
    all.insert(all.end(), function.head.begin(), function.head.end());
    for (const Block& block : function.blocks) {
      all.push_back({.op = OpLabel, .result = block.label});
      all.insert(all.end(), block.instrs.begin(), block.instrs.end());
    }
    all.push_back({OpFunctionEnd});
  }
  std::erase_if(all, [](const EditableInstr& instr) { return instr.op == OpNop; });
  return header_.Words();
}

void SpirvEdit::Finish() {
  if (!attempt.took_any()) return;
  ApplyRenames();
  if (reshaped_) {
    for (Function& function : functions) {
      DropUnreachable(function);
      MendPhis(function);
    }
    ApplyRenames();
  }
  const std::set<uint32_t> live = FindLive();
  for (EditableInstr* instr : Instrs()) {
    if (!live.contains(instr->result)) *instr = {};
  }
  DropDanglingAnnotations();
  program.words = Words();
  // A finding may depend on the order of blocks, so that changes only where it must.
  if (!reshaped_ || ValidateSpirv(program.words)) return;
  for (Function& function : functions) {
    std::vector<Block> sorted;
    for (const uint32_t label : ReachedLabels(function.blocks))
      sorted.push_back(std::exchange(*std::ranges::find(function.blocks, label, &Block::label), {}));
    for (Block& stub : function.blocks) {
      if (stub.label != 0) sorted.push_back(std::move(stub));
    }
    function.blocks = std::move(sorted);
  }
  program.words = Words();
}

}  // namespace shrike::fuzz
