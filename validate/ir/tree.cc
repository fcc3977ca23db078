// Links are followed only after they have been checked, and nothing is visited twice, so a corrupt shader cannot send
// these walks astray.
#include "compiler/ir/walk.h"
#include "validate/ir/checks.h"

namespace shrike::validate {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::NodeKind;
using ir::SrcId;

class TreeChecker {
 public:
  TreeChecker(const ir::Shader& shader, ErrorList& errors) : shader_(shader), errors_(errors) {}

  void CheckFunction(ir::FunctionId function) {
    const NodeId body = shader_[function].body;
    const bool linked = shader_.alive(body) && shader_[body].kind == NodeKind::kBody &&
                        shader_[body].function == function && !shader_[body].parent;
    if (errors_.Require(linked, {}, "a function and its body must name each other")) CheckList(body, 0, 0);
  }

 private:
  bool CheckList(NodeId parent, uint32_t arm, uint32_t depth) {
    if (!errors_.Require(depth <= ir::kMaxNesting, {}, "control flow is nested deeper than {}", ir::kMaxNesting))
      return false;
    NodeId previous;
    bool block_is_due = true;
    for (NodeId id = shader_[parent].arms[arm].first; id; previous = std::exchange(id, shader_[id].next)) {
      const bool linked = shader_.alive(id) && shader_[id].parent == parent && shader_[id].arm == arm &&
                          shader_[id].previous == previous;
      if (!errors_.Require(linked, {}, "a node's links disagree with its neighbours'")) return false;
      const bool in_turn =
          shader_[id].kind != NodeKind::kBody && (shader_[id].kind == NodeKind::kBlock) == block_is_due;
      if (!errors_.Require(in_turn, {}, "blocks must alternate with ifs and loops")) return false;
      if (!(block_is_due ? CheckBlock(id) : CheckConstruct(id, depth))) return false;
      block_is_due = !block_is_due;
    }
    return errors_.Require(!block_is_due && shader_[parent].arms[arm].last == previous, {},
                           "a list must end with a block");
  }

  bool CheckConstruct(NodeId id, uint32_t depth) {
    const ir::Node& node = shader_[id];
    if (node.kind == NodeKind::kIf) {
      const bool held = shader_.alive(node.condition) && shader_[node.condition].op == ir::Op::kCondition &&
                        shader_[node.condition].block == id && shader_[node.condition].num_srcs == 1;
      if (!errors_.Require(held, {}, "an if must have a condition") || !CheckSrcs(node.condition)) return false;
    }
    return CheckList(id, 0, depth + 1) && (NumArms(node) == 1 || CheckList(id, ir::kElse, depth + 1));
  }

  bool CheckBlock(NodeId block) {
    InstrId previous;
    for (InstrId id = shader_[block].first_instr; id; previous = std::exchange(id, shader_[id].next)) {
      const bool linked = shader_.alive(id) && shader_[id].block == block && shader_[id].previous == previous &&
                          shader_[id].op != ir::Op::kCondition;
      if (!errors_.Require(linked, {}, "an instruction's links disagree with its neighbours'") || !CheckSrcs(id))
        return false;
    }
    return errors_.Require(shader_[block].last_instr == previous, {}, "a block must know its last instruction");
  }

  bool CheckSrcs(InstrId id) {
    for (uint32_t i = 0; i < shader_[id].num_srcs; ++i) {
      const SrcId src = shader_[id].src_id(i);
      if (!errors_.Require(shader_.alive(src) && shader_[src].user == id, {}, "a source must name its user"))
        return false;
    }
    return true;
  }

  const ir::Shader& shader_;
  ErrorList& errors_;
};

}  // namespace

void CheckTree(const ir::Shader& shader, ErrorList& errors) {
  for (const ir::FunctionId function : shader.functions.ids()) TreeChecker(shader, errors).CheckFunction(function);
}

void CheckUseLists(const ir::Shader& shader, ErrorList& errors) {
  const std::vector<InstrId> instrs = AllInstrsAndConditions(shader);
  std::vector<uint8_t> present(shader.instr_limit());
  for (const InstrId instr : instrs) present[instr.index] = 1;
  const auto is_present = [&](InstrId instr) { return instr.index < present.size() && present[instr.index] != 0; };

  std::vector<uint32_t> uses(shader.instr_limit());
  for (const InstrId instr : instrs) {
    for (uint32_t i = 0; i < shader[instr].num_srcs; ++i) {
      const ir::Value value = shader.operand(instr, i);
      if (value && errors.Require(is_present(value), {instr, i}, "the value was erased, or never inserted"))
        ++uses[value.index];
    }
  }
  for (const InstrId instr : instrs) {
    SrcId previous;
    SrcId use = shader[instr].first_use;
    while (shader.alive(use) && shader[use].value == instr && shader[use].previous_use == previous &&
           is_present(shader[use].user)) {
      --uses[instr.index];
      previous = std::exchange(use, shader[use].next_use);
    }
    errors.Require(!use && uses[instr.index] == 0, instr, "the use list must hold exactly the value's uses");
  }
}

}  // namespace shrike::validate
