// Structured control flow. Where all lanes go the same way it becomes plain branches, and elsewhere exec masks.
//
// Under masks, the wave runs every arm that some lane takes. exec is never empty inside a block of the IR: whenever it
// may have become so, the wave skips to the next place that wakes lanes. A lane that jumps is cleared from exec, and
// woken by its loop: at the latch if it continued, and after the loop, with all that entered, if it broke. So an if
// wakes only the lanes that reached the end of an arm, and need not know where the others went.
//
// A lane fills a vector phi as it leaves the predecessor, and sleeps until the phi's block. A phi can be scalar only
// where the lanes arrive together.
//
// The code is plain, with branches to the next block and arms that may turn out empty. SimplifyBranches tidies it.
#include <algorithm>
#include <utility>

#include "compiler/backend/select/selector.h"
#include "compiler/ir/walk.h"
#include "runtime/base/error.h"

namespace shrike::backend {
namespace {

using enum isa::Opcode;
using ir::NodeId;
using ir::Op;
using Label = Emitter::Label;

class ControlFlow {
 public:
  explicit ControlFlow(Selector& selector)
      : selector_(selector), shader_(selector.shader), uniformity_(selector.uniformity), out_(selector.out) {}

  void SelectBody(NodeId body) {
    if (uniformity_.terminates(body)) alive_ = out_.Accumulator(out_.Scalar(kSMovB32, kExec));
    skip_ = out_.NewLabel();
    SelectList(body, 0);
    out_.Start(skip_);
    out_.Emit(kSEndpgm, {}, {});
  }

 private:
  // Where lanes go, in the IR and in the machine code.
  struct Destination {
    NodeId block;
    Label label;
  };
  struct OpenLoop {
    Destination header;
    Destination exit;
    bool masked = false;
    // The lanes that wait for the next iteration. Absent if all continue together.
    Operand continued;
  };

  // Returns whether lanes reach the end of the list. If not, the wave has branched away.
  bool SelectList(NodeId parent, uint32_t arm) {
    for (const NodeId node : Children(shader_, parent, arm)) {
      if (shader_[node].kind == ir::NodeKind::kIf) {
        SelectIf(node);
      } else if (shader_[node].kind == ir::NodeKind::kLoop) {
        SelectLoop(node);
      } else if (selector_.dominance.reachable(node)) {
        SelectBlock(node);
      } else {
        out_.Jump(skip_);
        return false;
      }
    }
    return !JumpOf(shader_, LastBlock(shader_, parent, arm));
  }

  // An arm that all lanes that are awake take, and after which they go on to `next`.
  bool SelectArm(NodeId parent, uint32_t arm, const Destination& next) {
    const size_t known_addresses = selector_.known_addresses();
    const bool whole_quads = selector_.whole_quads;
    if (uniformity_.masked(parent)) selector_.whole_quads = false;
    const bool goes_on = SelectList(parent, arm);
    if (goes_on) Leave(next);
    selector_.whole_quads = whole_quads && !uniformity_.terminates(parent);
    selector_.ForgetAddresses(known_addresses);
    return goes_on;
  }

  // An arm that other lanes sleep through, until the wave comes to `end`.
  bool SelectMaskedArm(NodeId parent, uint32_t arm, const Destination& next, Label end) {
    const Label outer_skip = std::exchange(skip_, end);
    const uint32_t last_block = selector_.dominance.index(LastBlock(shader_, parent, arm));
    const uint32_t outer_scope = std::exchange(selector_.scope_end, last_block);
    const bool goes_on = SelectArm(parent, arm, next);
    selector_.scope_end = outer_scope;
    skip_ = outer_skip;
    return goes_on;
  }

  void SelectBlock(NodeId block) {
    selector_.block = block;
    for (const ir::InstrId instr : Instrs(shader_, block)) {
      switch (shader_[instr].op) {
        case Op::kPhi:
          IsScalarPhi(instr) ? selector_.Define(instr, PhiWords(instr))
                             : selector_.DefineFromData(instr, PhiWords(instr));
          break;
        case Op::kContinue:
          if (loop_.continued.present()) out_.Assign(loop_.continued, kSOrB32, loop_.continued, kExec);
          SelectJump(loop_.header, loop_.continued.present());
          break;
        case Op::kBreak:
          SelectJump(loop_.exit, loop_.masked);
          break;
        case Op::kTerminate:
        case Op::kLaunchMeshes:
          shader_[instr].op == Op::kTerminate ? MarkDiscarded(selector_) : SelectGroupCounts(selector_, instr);
          out_.Assign(alive_, kSAndn2B32, alive_, kExec);
          out_.Assign(kExec, kSMovB32, Constant(0));
          SkipIfEmpty(skip_);
          break;
        default:
          SelectInstr(selector_, instr);
      }
    }
  }

  void SelectJump(const Destination& destination, bool masked) {
    Leave(destination);
    if (masked) out_.Assign(kExec, kSMovB32, Constant(0));
    out_.Jump(masked ? skip_ : destination.label);
  }

  void SelectIf(NodeId node) {
    const Operand condition = selector_.Read(ConditionOf(shader_, node)).front();
    const Destination merge = {shader_[node].next, out_.NewLabel()};
    if (!uniformity_.masked(node)) return SelectUniformIf(node, condition, merge);
    for (const uint32_t arm : {ir::kThen, ir::kElse}) {
      if (JumpOf(shader_, LastBlock(shader_, node, arm))) return SelectJumpingIf(node, arm, condition, merge);
    }
    SelectMaskedIf(node, IsEmpty(node, ir::kThen) ? ir::kElse : ir::kThen, condition, merge);
  }

  void SelectUniformIf(NodeId node, Operand condition, const Destination& merge) {
    const Label else_label = out_.NewLabel();
    out_.TestAny(condition);
    out_.Branch(kSCbranchScc0, else_label);
    out_.AddLaneEdge(else_label);
    out_.Continue(out_.NewLabel());
    if (SelectArm(node, ir::kThen, merge)) out_.Jump(merge.label);
    out_.Start(else_label);
    SelectArm(node, ir::kElse, merge);
    StartWithPhis(merge);
  }

  // No lane comes back from the first arm, so the other needs no mask of its own.
  void SelectJumpingIf(NodeId node, uint32_t first, Operand condition, const Destination& merge) {
    const Label first_end = out_.NewLabel();
    const Label second = out_.NewLabel();
    const Operand entered = EnterArm(first, condition);
    out_.AddLaneEdge(second);
    SkipIfEmpty(first_end);
    SelectMaskedArm(node, first, merge, first_end);

    out_.Start(first_end);
    out_.Assign(kExec, KeepArm(1 - first), entered, condition);
    out_.Branch(kSCbranchExecz, skip_);
    out_.Start(second);
    SelectArm(node, 1 - first, merge);
    StartWithPhis(merge);
  }

  void SelectMaskedIf(NodeId node, uint32_t first, Operand condition, const Destination& merge) {
    const bool has_second = HasPhis(merge.block) || !IsEmpty(node, 1 - first);
    const bool loses_lanes = uniformity_.loses_lanes(node);
    const Label first_end = has_second ? out_.NewLabel() : merge.label;
    const Label second = has_second ? out_.NewLabel() : merge.label;

    // The lanes to wake at the end: all that came if none can leave, else those that sleep through the current arm.
    Operand wake;
    if (loses_lanes) {
      wake = out_.Scalar(KeepArm(1 - first), kExec, condition);
      out_.Assign(kExec, KeepArm(first), kExec, condition);
    } else {
      wake = EnterArm(first, condition);
    }
    out_.AddLaneEdge(second);
    SkipIfEmpty(first_end);
    SelectMaskedArm(node, first, merge, first_end);

    if (has_second) {
      out_.Start(first_end);
      if (loses_lanes) {
        const Operand waiting = std::exchange(wake, out_.Scalar(kSMovB32, kExec));
        out_.Assign(kExec, kSMovB32, waiting);
      } else {
        out_.Assign(kExec, kSAndn2B32, wake, kExec);
      }
      out_.Branch(kSCbranchExecz, merge.label);
      out_.Start(second);
      SelectMaskedArm(node, 1 - first, merge, merge.label);
    }

    StartWithPhis(merge);
    if (!loses_lanes) return out_.Assign(kExec, kSMovB32, wake);
    out_.Assign(kExec, kSOrB32, kExec, wake);
    SkipIfEmpty(skip_);
  }

  // Puts the lanes that do not take the arm to sleep, and returns those that were awake.
  Operand EnterArm(uint32_t arm, Operand condition) {
    return out_.Scalar(arm == ir::kThen ? kSAndSaveexecB32 : kSAndn1SaveexecB32, condition);
  }
  // Of some lanes and a condition, gives those that take the arm.
  static Opcode KeepArm(uint32_t arm) { return arm == ir::kThen ? kSAndB32 : kSAndn2B32; }

  void SelectLoop(NodeId node) {
    const Destination header = {FirstBlock(shader_, node), out_.NewLabel()};
    const Destination exit = {shader_[node].next, out_.NewLabel()};
    const bool masked = uniformity_.masked(node);
    const OpenLoop outer = std::exchange(loop_, {header, exit, masked, {}});
    const Operand entered = masked ? out_.Scalar(kSMovB32, kExec) : Operand{};
    Leave(header);

    StartWithPhis(header);
    if (uniformity_.masks_continues(node)) {
      loop_.continued = out_.Accumulator(out_.Scalar(kSMovB32, Constant(0)));
      const Label latch = out_.NewLabel();
      SelectMaskedArm(node, 0, header, latch);
      out_.Start(latch);
      out_.Assign(kExec, kSOrB32, kExec, loop_.continued);
      out_.Branch(kSCbranchExecnz, header.label);
    } else if (masked ? SelectMaskedArm(node, 0, header, exit.label) : SelectArm(node, 0, header)) {
      out_.Jump(header.label);
    }

    StartWithPhis(exit);
    loop_ = outer;
    if (uniformity_.terminates(node)) {
      out_.Assign(kExec, kSAndB32, entered, alive_);
      SkipIfEmpty(skip_);
    } else if (masked) {
      out_.Assign(kExec, kSMovB32, entered);
    }
  }

  void SkipIfEmpty(Label target) {
    out_.Branch(kSCbranchExecz, target);
    out_.Continue(out_.NewLabel());
  }

  // Sends the lanes that are awake from the current block to another.
  void Leave(const Destination& destination) {
    Instr copy = {.pseudo = Pseudo::kPhiCopy};
    for (const ir::InstrId phi : Phis(shader_, destination.block)) {
      const ir::Value value = shader_.PhiValue(phi, selector_.block);
      const bool scalar = IsScalarPhi(phi);
      std::ranges::copy(PhiWords(phi), std::back_inserter(copy.defs));
      for (const Operand& word : scalar ? selector_.Read(value) : selector_.ReadData(value)) {
        copy.srcs.push_back(scalar && word.is_vector() ? out_.Vector(kVReadfirstlaneB32, word) : word);
      }
    }
    if (!copy.defs.empty()) out_.Emit(std::move(copy));
    out_.AddLaneEdge(destination.label);
  }

  void StartWithPhis(const Destination& destination) {
    out_.Start(destination.label);
    if (!selector_.dominance.reachable(destination.block) || !HasPhis(destination.block)) return;
    Instr phis = {.pseudo = Pseudo::kPhis};
    for (const ir::InstrId phi : Phis(shader_, destination.block)) {
      std::ranges::copy(PhiWords(phi), std::back_inserter(phis.defs));
    }
    out_.Emit(std::move(phis));
  }

  // A lane mask need not be uniform for that.
  bool IsScalarPhi(ir::InstrId phi) const {
    return shader_.shape(phi).bits == 1 ? uniformity_.entered_together(shader_[phi].block) : uniformity_.scalar(phi);
  }

  const Words& PhiWords(ir::InstrId phi) {
    Words& words = phi_words_[phi];
    const ir::Shape shape = shader_.shape(phi);
    while (words.size() < shape.components * WordsPerComponent(shape.bits)) {
      const File file = IsScalarPhi(phi) ? File::kScalar : File::kVector;
      std::ranges::copy(Split(out_.NewRegister(file, WordsPerComponent(shape.bits))), std::back_inserter(words));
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

  Selector& selector_;
  const ir::Shader& shader_;
  const Uniformity& uniformity_;
  Emitter& out_;
  ir::IdMap<ir::InstrId, Words> phi_words_;
  // The innermost.
  OpenLoop loop_ = {};
  // Where the wave goes when no lane is awake.
  Label skip_ = {};
  // The lanes that have not terminated.
  Operand alive_;
};

}  // namespace

void SelectControlFlow(Selector& selector) {
  ControlFlow(selector).SelectBody(selector.shader[selector.shader.entry].body);
}

}  // namespace shrike::backend
