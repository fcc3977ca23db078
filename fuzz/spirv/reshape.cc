// Changes of control flow after which every instruction runs as before, with the same lanes.
#include <algorithm>

#include "fuzz/spirv/mutations.h"
#include "fuzz/spirv/values.h"

namespace shrike::fuzz::edit {
namespace {

// Each wrapper puts the next `count` instructions in a block that dominates its merge block.
void WrapInLoop(Values& values, size_t count, Id merge) {
  Code& code = values.code;
  const Id never = values.Opaque(false);
  const Id header = values.editor.NewId();
  const uint32_t form = values.random.Below(4);
  const Id again = form == 0 ? header : values.editor.NewId();
  code.GoOn(header);
  if (form == 0) code.Take(count);
  code.Do(OpLoopMerge, {merge, again, 0});
  if (form > 1) {
    code.GoOn(values.editor.NewId());
    code.Take(count);
  }
  if (form == 3) {
    code.Do(OpBranch, {merge});
    code.Begin(again);
    return code.Do(OpBranch, {header});
  }
  if (form > 0) code.GoOn(again);
  if (form == 1) code.Take(count);
  code.Do(OpBranchConditional, {never, header, merge});
}

void WrapInSwitch(Values& values, size_t count, Id merge) {
  Code& code = values.code;
  const Id selector = values.Index(4);
  const Id body = values.editor.NewId();
  code.Do(OpSelectionMerge, {merge, 0});
  if (values.random.OneIn(2)) {
    code.Do(OpSwitch, {selector, body});
  } else {
    const Id before = values.editor.NewId();
    code.Do(OpSwitch, {selector, body, 1, before, 2, body});
    code.Begin(before);
    code.Do(OpBranch, {body});
  }
  code.Begin(body);
  code.Take(count);
  code.Do(OpBranch, {merge});
}

void WrapInIf(Values& values, size_t count, Id merge) {
  Code& code = values.code;
  const Ids operands = {values.Opaque(true), values.editor.NewId(), values.editor.NewId()};
  code.Do(OpSelectionMerge, {merge, 0});
  code.Do(OpBranchConditional, operands);
  code.Begin(operands[2]);
  code.Do(OpUnreachable);
  code.Begin(operands[1]);
  code.Take(count);
  code.Do(OpBranch, {merge});
}

// A new edge changes no dominator if it starts below the dominator of its target.
bool CanBranchTo(const Editor& editor, const Site& site, Id target) {
  if (target == 0 || !site.flow->StrictlyDominates(site.flow->Dominator(target), site.block().label)) return false;
  return std::ranges::all_of(site.function->Find(target).code,
                             [&](const Instr& instr) { return instr.op != OpPhi || editor.IsData(instr.type); });
}

}  // namespace

bool SplitBlock(Editor& editor, const Site& site, Random&) {
  if (!site.CanCut()) return false;
  Code code(editor, site);
  code.GoOn(editor.NewId());
  code.Close();
  return true;
}

bool WrapInConstruct(Editor& editor, const Site& site, Random& random) {
  const size_t count = random.Between(1, 16);
  if (!site.CanCut() || !site.CanCut(count)) return false;
  const bool must_go_on = site.flow->ExitsOf(site.block().label).must_go_on;
  Insertion insertion(editor, site, random);
  const Id merge = editor.NewId();
  random.Pick({WrapInLoop, WrapInLoop, WrapInSwitch, must_go_on ? WrapInSwitch : WrapInIf})(insertion.values, count,
                                                                                            merge);
  insertion.code.Begin(merge);
  insertion.code.Close();
  return true;
}

// It would spoil the store before it, leave a construct around it, or return.
bool AddDeadBranch(Editor& editor, const Site& site, Random& random) {
  if (!site.CanCut()) return false;
  const Exits exits = site.flow->ExitsOf(site.block().label);
  Id target = random.Pick({exits.loop_merge, exits.loop_continue, exits.switch_merge});
  if (!CanBranchTo(editor, site, target)) target = 0;
  const Instr before = site.index == 0 ? Instr() : site.block().code[site.index - 1];
  const bool spoils = before.op == OpStore && editor.IsData(editor.TypeOf(before.operands[1]));
  const Id result = site.function->head[0].type;
  const bool returns = target == 0 && !exits.must_go_on && random.OneIn(spoils ? 2 : 8) &&
                       (editor.Is(result, OpTypeVoid) || editor.IsData(result));
  if (target == 0 && !spoils && !returns) return false;

  Insertion insertion(editor, site, random);
  Code& code = insertion.code;
  const Id never = insertion.values.Opaque(false);
  const Id merge = editor.NewId();
  const bool bare = target != 0 && random.OneIn(2);
  const Id arm = bare ? target : editor.NewId();
  if (!bare) code.Do(OpSelectionMerge, {merge, 0});
  code.Do(OpBranchConditional, {never, arm, merge});
  if (!bare) {
    code.Begin(arm);
    if (spoils) {
      Ids operands = before.operands;
      operands[1] = insertion.values.Constant(editor.TypeOf(operands[1]));
      code.Do(OpStore, operands);
    }
    if (!returns) code.Do(OpBranch, {target != 0 ? target : merge});
    if (returns)
      editor.IsData(result) ? code.Do(OpReturnValue, {insertion.values.Constant(result)}) : code.Do(OpReturn);
  }
  const Id from = code.label();
  code.Begin(merge);
  code.Close();
  if (target == 0) return true;
  for (Instr& phi : code.function.Find(target).code) {
    if (phi.op == OpPhi) phi.operands.insert(phi.operands.end(), {editor.Intern(OpUndef, phi.type, {}), from});
  }
  return true;
}

// Negates a condition, or turns a selection that nothing leaves sideways into a switch.
bool RewriteBranch(Editor& editor, const Site& site, Random& random) {
  const Block& block = site.block();
  if (block.code.back().op != OpBranchConditional || site.index + 1 + (block.merge() != nullptr) != block.code.size())
    return false;
  const Exits& exits = site.flow->ExitsOf(block.label);
  const Ids old = block.code.back().operands;
  const auto is_case = [&](Id label) {
    return label == block.merge()->operands[0] || (label != exits.loop_merge && label != exits.loop_continue &&
                                                   !exits.must_go_on && site.flow->Dominator(label) == block.label);
  };
  const bool to_switch = site.instr().op == OpSelectionMerge && exits.switch_merge == 0 && is_case(old[1]) &&
                         is_case(old[2]) && random.OneIn(2);
  Code code(editor, site);
  if (to_switch) {
    const Id selector = code.Emit(OpSelect, editor.Int(), {old[0], editor.Word(1), editor.Word(0)});
    code.rest.back() = {OpSwitch, 0, 0, {selector, old[2], 1, old[1]}};
  } else {
    code.rest.back().operands = {code.Emit(OpLogicalNot, editor.Bool(), {old[0]}), old[2], old[1]};
  }
  code.Close();
  return true;
}

// A merge block that nothing reaches, and that only branches on, ends with OpUnreachable instead.
bool EmptyUnreachableMerge(Editor&, const Site& site, Random&) {
  if (&site.instr() != site.block().merge() || site.flow->ExitsOf(site.block().label).must_go_on) return false;
  Block& merge = site.function->Find(site.instr().operands[0]);
  if (site.flow->Reaches(merge.label) || merge.merge() != nullptr || merge.code.back().op != OpBranch) return false;
  Block& next = site.function->Find(merge.code.back().operands[0]);
  if (!site.flow->Reaches(next.label)) return false;
  merge.code.back() = {OpUnreachable};
  for (Instr& phi : next.code) {
    const auto parent = std::ranges::find(phi.operands, merge.label);
    if (phi.op == OpPhi) phi.operands.erase(parent - 1, parent + 1);
  }
  return true;
}

// Any order in which a block follows its dominator. Unreachable code keeps its order, after all that it may use.
bool ReorderBlocks(Editor&, const Site& site, Random& random) {
  std::vector<Block>& blocks = site.function->blocks;
  if (blocks.size() < 4) return false;
  std::vector<Block> ordered;
  for (Block& block : blocks) {
    size_t first = ordered.size();
    if (site.flow->Reaches(block.label) && !ordered.empty()) {
      first = std::ranges::find(ordered, site.flow->Dominator(block.label), &Block::label) - ordered.begin() + 1;
    } else if (block.code.size() == 1 && block.code[0].op == OpUnreachable && !ordered.empty()) {
      first = 1;
    }
    ordered.insert(ordered.begin() + first + random.Below(ordered.size() - first + 1), std::move(block));
  }
  blocks = std::move(ordered);
  return true;
}

}  // namespace shrike::fuzz::edit
