// Structured control flow as exec masks.
//
// The wave runs every arm that some lane takes. exec is never empty inside a block of the IR: whenever it may have
// become so, the wave skips to the end of the arm. A lane that jumps is cleared from exec, and woken by its loop: at
// the latch if it continued, and after the loop, with all that entered, if it broke. So an if wakes only the lanes that
// reached the end of an arm, and need not know where the others went.
//
// Phis are vector registers. A lane fills them as it leaves the predecessor, and sleeps until the phi's block.
#include <utility>

#include "compiler/backend/select/selector.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

using ir::NodeId;
using ir::Op;
using Label = Emitter::Label;

// How a lane may leave a node other than at its end.
enum Exit : uint8_t { kBreaks = 1, kContinues = 2, kTerminates = 4 };

class ControlFlow {
 public:
  explicit ControlFlow(Selector& selector) : selector_(selector), shader_(selector.shader), out_(selector.out) {}

  void SelectBody(NodeId body) {
    if ((FindExits(body) & kTerminates) != 0) alive_ = out_.Scalar(Opcode::kSMovB32, kExec);
    const Label end = out_.NewLabel();
    SelectList(body, 0, end);
    out_.Start(end);
    out_.Emit(Opcode::kSEndpgm, {}, {});
  }

 private:
  struct Loop {
    NodeId node;
    Label header;
    Label exit;
    // The lanes that wait for the next iteration. Absent if the loop has no continue.
    Operand continued;
  };

  // Records the exits of the node's contents, and returns those that lead out of the node.
  uint8_t FindExits(NodeId node) {
    uint8_t exits = 0;
    for (const ir::InstrId instr : Instrs(shader_, node)) {
      const Op op = shader_[instr].op;
      exits |= op == Op::kBreak ? kBreaks : op == Op::kContinue ? kContinues : op == Op::kTerminate ? kTerminates : 0;
    }
    for (uint32_t arm = 0; arm < NumArms(shader_[node]); ++arm) {
      for (const NodeId child : Children(shader_, node, arm)) exits |= FindExits(child);
    }
    exits_[node] = exits;
    return shader_[node].kind == ir::NodeKind::kLoop ? exits & kTerminates : exits;
  }

  // Returns whether lanes reach the end of the list. If not, exec is empty there.
  bool SelectList(NodeId parent, uint32_t arm, Label end) {
    for (const NodeId node : Children(shader_, parent, arm)) {
      if (shader_[node].kind == ir::NodeKind::kIf) {
        SelectIf(node, end);
      } else if (shader_[node].kind == ir::NodeKind::kLoop) {
        SelectLoop(node, end);
      } else if (selector_.dominance.reachable(node)) {
        SelectBlock(node, end);
      } else {
        return false;
      }
    }
    return !JumpOf(shader_, LastBlock(shader_, parent, arm));
  }

  // An arm of an if or a loop, whose lanes go on to `next`, while the wave goes on to `end`.
  void SelectArm(NodeId parent, uint32_t arm, Label end, NodeId next, Label next_label) {
    const size_t known_addresses = selector_.known_addresses();
    const bool whole_quads = std::exchange(selector_.whole_quads, false);
    if (SelectList(parent, arm, end)) Leave(next, next_label);
    selector_.whole_quads = whole_quads && (exits_[parent] & kTerminates) == 0;
    selector_.ForgetAddresses(known_addresses);
  }

  void SelectBlock(NodeId block, Label end) {
    selector_.block = block;
    for (const ir::InstrId instr : Instrs(shader_, block)) {
      switch (shader_[instr].op) {
        case Op::kPhi:
          selector_.DefineFromData(instr, PhiWords(instr));
          break;
        case Op::kContinue:
          out_.Assign(loop_.continued, Opcode::kSOrB32, loop_.continued, kExec);
          Leave(FirstBlock(shader_, loop_.node), loop_.header);
          out_.Assign(kExec, Opcode::kSMovB32, Constant(0));
          break;
        case Op::kBreak:
          Leave(shader_[loop_.node].next, loop_.exit);
          out_.Assign(kExec, Opcode::kSMovB32, Constant(0));
          break;
        case Op::kTerminate:
          MarkDiscarded(selector_);
          out_.Assign(alive_, Opcode::kSAndn2B32, alive_, kExec);
          out_.Assign(kExec, Opcode::kSMovB32, Constant(0));
          SkipIfEmpty(end);
          break;
        default:
          SelectInstr(selector_, instr);
      }
    }
  }

  void SelectIf(NodeId node, Label end) {
    const Operand condition = selector_.Read(ConditionOf(shader_, node)).front();
    for (const uint32_t arm : {ir::kThen, ir::kElse}) {
      if (IsPlainBreak(node, arm)) return SelectConditionalBreak(node, arm, condition, end);
    }
    const NodeId merge = shader_[node].next;
    const bool has_else = HasPhis(merge) || !IsEmpty(node, ir::kElse);
    const bool loses_lanes = exits_[node] != 0;
    const Label merge_label = out_.NewLabel();
    const Label then_end = has_else ? out_.NewLabel() : merge_label;
    const Label else_label = has_else ? out_.NewLabel() : merge_label;

    // The lanes to wake at the end: all that came if none can leave, else those that sleep through the current arm.
    Operand wake;
    if (loses_lanes) {
      wake = out_.Scalar(Opcode::kSAndn2B32, kExec, condition);
      out_.Assign(kExec, Opcode::kSAndB32, kExec, condition);
    } else {
      wake = out_.Scalar(Opcode::kSAndSaveexecB32, condition);
    }
    out_.AddLaneEdge(else_label);
    SkipIfEmpty(then_end);
    SelectArm(node, ir::kThen, then_end, merge, merge_label);

    if (has_else) {
      out_.Start(then_end);
      if (loses_lanes) {
        const Operand waiting = std::exchange(wake, out_.Scalar(Opcode::kSMovB32, kExec));
        out_.Assign(kExec, Opcode::kSMovB32, waiting);
      } else {
        out_.Assign(kExec, Opcode::kSAndn2B32, wake, kExec);
      }
      out_.Branch(Opcode::kSCbranchExecz, merge_label);
      out_.Start(else_label);
      SelectArm(node, ir::kElse, merge_label, merge, merge_label);
    }

    StartWithPhis(merge_label, merge);
    out_.Assign(kExec, Opcode::kSOrB32, kExec, wake);
    if (loses_lanes) SkipIfEmpty(end);
  }

  // The usual way out of a loop needs no arm: the lanes that take it just fall asleep.
  void SelectConditionalBreak(NodeId node, uint32_t breaking_arm, Operand condition, Label end) {
    out_.Assign(kExec, breaking_arm == ir::kThen ? Opcode::kSAndn2B32 : Opcode::kSAndB32, kExec, condition);
    out_.AddLaneEdge(loop_.exit);
    SkipIfEmpty(end);
    const Label merge_label = out_.NewLabel();
    SelectArm(node, 1 - breaking_arm, end, shader_[node].next, merge_label);
    StartWithPhis(merge_label, shader_[node].next);
  }

  void SelectLoop(NodeId node, Label end) {
    const NodeId header = FirstBlock(shader_, node);
    const Loop outer = std::exchange(loop_, {node, out_.NewLabel(), out_.NewLabel(), {}});
    const Operand entered = out_.Scalar(Opcode::kSMovB32, kExec);
    Leave(header, loop_.header);

    StartWithPhis(loop_.header, header);
    if ((exits_[node] & kContinues) != 0) loop_.continued = out_.Scalar(Opcode::kSMovB32, Constant(0));
    const Label latch = out_.NewLabel();
    SelectArm(node, 0, latch, header, loop_.header);
    out_.Start(latch);
    if (loop_.continued.present()) out_.Assign(kExec, Opcode::kSOrB32, kExec, loop_.continued);
    out_.Branch(Opcode::kSCbranchExecnz, loop_.header);

    StartWithPhis(loop_.exit, shader_[node].next);
    loop_ = outer;
    if ((exits_[node] & kTerminates) != 0) {
      out_.Assign(kExec, Opcode::kSAndB32, entered, alive_);
      SkipIfEmpty(end);
    } else {
      out_.Assign(kExec, Opcode::kSMovB32, entered);
    }
  }

  void SkipIfEmpty(Label target) {
    out_.Branch(Opcode::kSCbranchExecz, target);
    out_.Continue(out_.NewLabel());
  }

  // Sends the lanes that are awake from the current block to `successor`.
  void Leave(NodeId successor, Label label) {
    Instr copy = {.pseudo = Pseudo::kPhiCopy};
    for (const ir::InstrId phi : Phis(shader_, successor)) {
      std::ranges::copy(PhiWords(phi), std::back_inserter(copy.defs));
      std::ranges::copy(selector_.ReadData(shader_.PhiValue(phi, selector_.block)), std::back_inserter(copy.srcs));
    }
    if (!copy.defs.empty()) out_.Emit(std::move(copy));
    out_.AddLaneEdge(label);
  }

  void StartWithPhis(Label label, NodeId block) {
    out_.Start(label);
    if (!selector_.dominance.reachable(block) || !HasPhis(block)) return;
    Instr phis = {.pseudo = Pseudo::kPhis};
    for (const ir::InstrId phi : Phis(shader_, block)) std::ranges::copy(PhiWords(phi), std::back_inserter(phis.defs));
    out_.Emit(std::move(phis));
  }

  const Words& PhiWords(ir::InstrId phi) {
    Words& words = phi_words_[phi];
    const ir::Shape shape = shader_.shape(phi);
    while (words.size() < shape.components * WordsPerComponent(shape.bits)) {
      const Operand component = out_.NewRegister(File::kVector, WordsPerComponent(shape.bits));
      std::ranges::copy(Split(component), std::back_inserter(words));
    }
    return words;
  }

  bool HasPhis(NodeId block) const {
    const ir::InstrId first = shader_[block].first_instr;
    return first && shader_[first].op == Op::kPhi;
  }

  bool IsEmpty(NodeId node, uint32_t arm) const {
    const NodeId block = FirstBlock(shader_, node, arm);
    return !shader_[block].next && !shader_[block].first_instr;
  }

  bool IsPlainBreak(NodeId node, uint32_t arm) const {
    const ir::InstrId first = shader_[FirstBlock(shader_, node, arm)].first_instr;
    return first && shader_[first].op == Op::kBreak && !HasPhis(shader_[loop_.node].next);
  }

  Selector& selector_;
  const ir::Shader& shader_;
  Emitter& out_;
  ir::IdMap<NodeId, uint8_t> exits_;
  ir::IdMap<ir::InstrId, Words> phi_words_;
  // The innermost.
  Loop loop_ = {};
  // The lanes that have not terminated.
  Operand alive_;
};

}  // namespace

void SelectControlFlow(Selector& selector) {
  ControlFlow(selector).SelectBody(selector.shader[selector.shader.entry].body);
}

}  // namespace shrike::backend
