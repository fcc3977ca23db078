// Starts from the instructions that differ by lane, and follows dependences of data and of control until nothing new is
// found, after Coutinho and others, "Divergence Analysis and Optimizations". Loops need not be in closed SSA form.
#include "compiler/analysis/divergence.h"

#include <algorithm>

#include "compiler/analysis/indexing.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::analysis {
namespace {

using ir::InstrId;
using ir::NodeId;
using ir::Op;

enum class Spread : uint8_t { kUniform, kAsSources, kDivergent };

Spread SpreadOfLoad(ir::Mode mode, ir::Access access) {
  using enum ir::Mode;
  const bool same_for_all =
      HasDescriptor(mode) || mode == kPush || mode == kConstant || mode == kShared || mode == kGlobal;
  return same_for_all && !IsVolatile(access) ? Spread::kAsSources : Spread::kDivergent;
}

Spread SpreadOf(const ir::Shader& shader, InstrId id) {
  using enum Op;
  using enum ir::SystemValue;
  const ir::Instr& instr = shader[id];
  switch (instr.op) {
    case kConst:
    case kUndef:
    case kBallot:
    case kVoteAny:
    case kVoteAll:
    case kReadFirst:
      return Spread::kUniform;
    case kReduce:
      return instr.attrs.cluster == 0 ? Spread::kUniform : Spread::kDivergent;
    case kSystemValue: {
      const ir::SystemValue value = instr.attrs.value;
      const bool uniform = value == kWorkgroupId || value == kNumWorkgroups || value == kSubgroupId ||
                           value == kNumSubgroups || value == kSubgroupSize;
      return uniform ? Spread::kUniform : Spread::kDivergent;
    }
    case kLoadDeref:
      return SpreadOfLoad(PointeeOf(shader, shader.operand(id, 0)).mode, instr.attrs.access);
    case kLoad:
      return SpreadOfLoad(instr.attrs.mode, instr.attrs.access);
    case kImageLoad:
      return SpreadOfLoad(ir::Mode::kImage, instr.attrs.access);
    case Op::kTexSample:
    case Op::kTexLod:
      // An implicit LOD is undefined in a quad that is partly asleep, and defined in the others.
      return HasImplicitLod(shader, id) ? Spread::kDivergent : Spread::kAsSources;
    case kDerefParam:
    case kImageAtomic:
      return Spread::kDivergent;
    case kPhi:
    case kShuffle:
    case kDerefAddress:
    case kArrayLength:
    case kDescriptor:
    case kBufferSize:
    case kBufferAddress:
      return Spread::kAsSources;
    default:
      return instr.kind() == ir::OpKind::kIntrinsic ? Spread::kDivergent : Spread::kAsSources;
  }
}

}  // namespace

class Divergence::Solver {
 public:
  Solver(const ir::Shader& shader, Divergence& result) : shader_(shader), indexing_(shader), result_(result) {}

  void Run() {
    for (const ir::Value value : indexing_.values()) {
      if (SpreadOf(shader_, value) == Spread::kDivergent) MarkValue(value);
    }
    while (!pending_.empty()) {
      const InstrId instr = pending_.back();
      pending_.pop_back();
      if (shader_[instr].op == Op::kCondition) MarkIf(shader_[instr].block);
      for (const ir::SrcId use : Uses(shader_, instr)) MarkUse(use);
    }
  }

 private:
  // Returns whether the flag is new.
  static bool Set(std::vector<bool>& flags, uint32_t index) {
    if (index >= flags.size()) flags.resize(size_t{index} + 1);
    if (flags[index]) return false;
    flags[index] = true;
    return true;
  }

  void MarkValue(InstrId instr) {
    if (Set(result_.values_, instr.index)) pending_.push_back(instr);
  }

  void MarkUse(ir::SrcId use) {
    Set(result_.uses_, use.index);
    const InstrId user = shader_[use].user;
    const ir::Instr& instr = shader_[user];
    // Reading one lane, or any lane of a uniform value, gives all the same.
    if (instr.op == Op::kShuffle && !(result_.divergent(instr.src_id(0)) && result_.divergent(instr.src_id(1)))) return;
    if (SpreadOf(shader_, user) == Spread::kAsSources) MarkValue(user);
  }

  // Lanes come to `block` by different edges, though never by the one from `ignored`.
  void MarkPhis(NodeId block, NodeId ignored = {}) {
    for (const InstrId phi : Phis(shader_, block)) {
      ir::Value seen;
      for (uint32_t i = 0; i < shader_[phi].num_srcs; ++i) {
        const ir::Src& src = shader_.src(phi, i);
        if (src.predecessor == ignored) continue;
        if (seen && seen != src.value) MarkValue(phi);
        seen = src.value;
      }
    }
  }

  void MarkIf(NodeId if_node) {
    Set(result_.constructs_, if_node.index);
    MarkPhis(shader_[if_node].next);
    if (const NodeId loop = EnclosingLoop(shader_, if_node)) MarkJumps(if_node, loop);
  }

  void MarkJumps(NodeId if_node, NodeId loop) {
    for (const uint32_t arm : {ir::kThen, ir::kElse}) {
      for (const NodeId child : Children(shader_, if_node, arm)) {
        if (shader_[child].kind == ir::NodeKind::kIf) MarkJumps(child, loop);
      }
      const InstrId jump = JumpOf(shader_, LastBlock(shader_, if_node, arm));
      if (!jump || shader_[jump].op == Op::kReturn) continue;
      if (shader_[jump].op == Op::kContinue && Set(result_.continues_, loop.index)) {
        MarkPhis(FirstBlock(shader_, loop), shader_[loop].previous);
      }
      // Lanes that continue miss the breaks that follow, even uniform ones.
      if (shader_[jump].op == Op::kBreak || LastBreak(loop) > indexing_.begin(if_node)) MarkExits(loop);
    }
  }

  uint32_t LastBreak(NodeId loop) {
    uint32_t& position = last_breaks_[loop];
    if (position != 0) return position;
    position = indexing_.begin(loop);
    for (const NodeId block : Predecessors(shader_, shader_[loop].next))
      position = std::max(position, indexing_.end(block));
    return position;
  }

  void MarkExits(NodeId loop) {
    if (!Set(result_.constructs_, loop.index)) return;
    MarkPhis(shader_[loop].next);
    for (const InstrId instr : AllInstrs(shader_, loop)) {
      if (shader_[instr].op == Op::kConst || shader_[instr].op == Op::kUndef) continue;
      for (const ir::SrcId use : Uses(shader_, instr)) {
        if (!indexing_.Contains(loop, shader_[shader_[use].user].block)) MarkUse(use);
      }
    }
  }

  const ir::Shader& shader_;
  const Indexing indexing_;
  Divergence& result_;
  // Divergent instructions whose users are yet to be looked at.
  std::vector<InstrId> pending_;
  ir::IdMap<NodeId, uint32_t> last_breaks_;
};

Divergence::Divergence(const ir::Shader& shader) { Solver(shader, *this).Run(); }

}  // namespace shrike::analysis
