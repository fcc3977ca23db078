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
  TreeChecker(const ir::Shader& shader, ErrorList& errors) : shader_(shader), errors_(errors) {
    outline_.instrs.reserve(shader.instr_limit());
    outline_.srcs.reserve(size_t{2} * shader.instr_limit());
    outline_.blocks.reserve(shader.node_limit());
    outline_.instr_indices.assign(shader.instr_limit(), Outline::kAbsent);
    outline_.block_indices.assign(shader.node_limit(), Outline::kAbsent);
  }

  Outline Run() && {
    for (const ir::FunctionId function : shader_.functions.ids()) CheckFunction(function);
    return std::move(outline_);
  }

 private:
  void CheckFunction(ir::FunctionId function) {
    function_ = function;
    const NodeId body = shader_[function].body;
    const bool linked = shader_.alive(body) && shader_[body].kind == NodeKind::kBody &&
                        shader_[body].function == function && !shader_[body].parent;
    if (errors_.Require(linked, {}, "a function and its body must name each other")) CheckList(body, 0, 0);
  }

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
      if (!errors_.Require(held, {}, "an if must have a condition") || !Admit(node.condition, shader_[node.condition]))
        return false;
    }
    return CheckList(id, 0, depth + 1) && (NumArms(node) == 1 || CheckList(id, ir::kElse, depth + 1));
  }

  [[gnu::flatten]] bool CheckBlock(NodeId block) {
    constexpr fmt::format_string<> kLinked = "an instruction's links disagree with its neighbours'";
    outline_.block_indices[block.index] = outline_.blocks.size();
    outline_.blocks.push_back({block, function_});
    InstrId previous;
    for (InstrId id = shader_[block].first_instr; id;) {
      if (!errors_.Require(shader_.alive(id), {}, kLinked)) return false;
      const ir::Instr& instr = shader_[id];
      const bool linked = instr.block == block && instr.previous == previous && instr.op != ir::Op::kCondition;
      if (!errors_.Require(linked, {}, kLinked) || !Admit(id, instr)) return false;
      previous = std::exchange(id, instr.next);
    }
    return errors_.Require(shader_[block].last_instr == previous, {}, "a block must know its last instruction");
  }

  // Adds an instruction and its sources to the outline.
  bool Admit(InstrId id, const ir::Instr& instr) {
    const auto index = static_cast<uint32_t>(outline_.instrs.size());
    outline_.instr_indices[id.index] = index;
    outline_.instrs.push_back({id, static_cast<uint32_t>(outline_.blocks.size() - 1), &instr});
    for (uint32_t i = 0; i < instr.num_srcs; ++i) {
      const SrcId src = instr.src_id(i);
      if (!errors_.Require(shader_.alive(src) && shader_[src].user == id, {}, "a source must name its user"))
        return false;
      outline_.srcs.push_back({index, i, &shader_[src]});
    }
    return true;
  }

  const ir::Shader& shader_;
  ErrorList& errors_;
  Outline outline_;
  ir::FunctionId function_;
};

}  // namespace

Outline CheckTree(const ir::Shader& shader, ErrorList& errors) { return TreeChecker(shader, errors).Run(); }

void CheckUseLists(const ir::Shader& shader, const Outline& outline, ErrorList& errors) {
  std::vector<uint32_t> uses(outline.instrs.size());
  for (const auto& [user, position, src] : outline.srcs) {
    if (const uint32_t definition = outline.Find(src->value); definition != Outline::kAbsent) {
      ++uses[definition];
    } else {
      errors.Require(!src->value, {outline.instrs[user].id, position}, "the value was erased, or never inserted");
    }
  }
  for (size_t index = 0; index < uses.size(); ++index) {
    const InstrId id = outline.instrs[index].id;
    uint32_t listed = 0;
    SrcId use = outline.instrs[index].node->first_use;
    for (SrcId previous; shader.alive(use); ++listed) {
      const ir::Src& src = shader[use];
      if (src.value != id || src.previous_use != previous || outline.Find(src.user) == Outline::kAbsent) break;
      previous = std::exchange(use, src.next_use);
    }
    errors.Require(!use && listed == uses[index], id, "the use list must hold exactly the value's uses");
  }
}

}  // namespace shrike::validate
