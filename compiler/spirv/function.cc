// Turns the statements of structure.h into IR control flow, in which a jump leaves only the innermost loop.
//
// - A scope becomes a loop that runs once. A jump through several loops sets a flag, which is tested after each.
// - Lanes must meet before a continue construct runs. If the body reaches it only by ending, it simply follows the
//   body. Otherwise it moves to the top of the loop, where a flag skips it the first time; or, if it is short and no
//   lane can observe the others in it, it is repeated before each continue.
// - A phi is a variable, which each predecessor stores and the phi's block loads. All loads of a block come before the
//   next stores, so phis are copied in parallel.
#include "compiler/spirv/function.h"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compiler/ir/walk.h"
#include "compiler/spirv/families.h"
#include "compiler/spirv/flow_graph.h"
#include "compiler/spirv/pointer.h"
#include "compiler/spirv/structure.h"
#include "runtime/base/error.h"
#include "runtime/device/opcodes.h"

namespace shrike::spirv {
namespace {

using enum spv::Op;
using ir::Op;
using ir::Value;
using Kind = Statement::Kind;

// The most common first, but for the two that take instructions from later ones when they have unusual types.
constexpr std::array kFamilies = {TranslateMemory,     TranslateCooperative, TranslateBfloat,     TranslateComposite,
                                  TranslateArithmetic, TranslateExtended,    TranslateConversion, TranslateMatrix,
                                  TranslateImage,      TranslateAtomic,      TranslateSubgroup,   TranslateStage,
                                  TranslateDotProduct, TranslateRay};

constexpr size_t kMaxRepeatedInstructions = 12;

// Whether the instruction does the same whichever other lanes are active.
bool IsLaneLocal(const Instruction& instruction) {
  const spv::Op opcode = instruction.opcode;
  constexpr std::array kOthers = {OpPhi, OpLine, OpLoad, OpStore, OpCopyMemory, OpAccessChain, OpInBoundsAccessChain};
  return ClassOf(opcode) == OpClass::kComputation || std::ranges::count(kOthers, opcode) != 0;
}

class FunctionTranslator {
 public:
  FunctionTranslator(Context& context, Calls& calls, Calls::Instance& instance)
      : context_(context),
        builder_(context.builder),
        calls_(calls),
        instance_(instance),
        blocks_(ReadBlocks(context, instance.code)),
        branches_(blocks_.size()) {}

  void Translate() {
    const Statements body = Structure(blocks_, context_.place);
    context_.function = instance_.function;
    context_.block = 0;
    context_.dominators = DominatorTree(blocks_.size());
    builder_.cursor = {FirstBlock(context_.shader, context_.shader[instance_.function].body), {}};
    context_.Begin(instance_.code.front());
    result_ = calls_.BindParameters(instance_);
    Emit(body);
  }

 private:
  // An IR loop under construction.
  struct Frame {
    ir::NodeId loop;
    BlockIndex break_target;
    BlockIndex continue_target = kNoBlock;
    // The continue construct, if it is repeated before each continue.
    BlockIndex repeated = kNoBlock;
    // For each target further out that is jumped to from inside, the flag that says so.
    std::vector<std::pair<BlockIndex, ir::VarId>> flags;
  };

  // What the end of a block decides on.
  struct Branch {
    Value selector;
    Value last_test;
  };

  bool HasJumped() const { return static_cast<bool>(JumpOf(context_.shader, builder_.cursor.block)); }

  void Emit(const Statements& list) {
    for (const Statement& statement : list) {
      if (HasJumped()) return;
      switch (statement.kind) {
        case Kind::kCode:
          EmitBlock(statement.block);
          break;
        case Kind::kIf:
          EmitIf(statement);
          break;
        case Kind::kScope:
          EmitScope(statement);
          break;
        case Kind::kLoop:
          EmitLoop(statement);
          break;
        case Kind::kJump:
          EmitJump(statement.block);
          break;
        case Kind::kReturn:
          if (depth_ > 0 || &statement != &list.back()) builder_.Jump(Op::kReturn);
          break;
      }
    }
  }

  ir::NodeId PushIf(Value condition) {
    CheckNesting(depth_++);
    context_.Spend();
    return builder_.PushIf(condition);
  }

  void Pop(ir::NodeId construct) {
    --depth_;
    builder_.Pop(construct);
  }

  void PushFrame(BlockIndex break_target, BlockIndex continue_target = kNoBlock) {
    CheckNesting(depth_++);
    frames_.push_back({.loop = builder_.PushLoop(), .break_target = break_target, .continue_target = continue_target});
  }

  // Ends the loop, and passes on the jumps that only left it on their way.
  void PopFrame() {
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    for (const auto& [target, flag] : frame.flags) {
      builder_.cursor = EndOf(context_.shader, context_.shader[frame.loop].previous);
      builder_.StoreVar(flag, builder_.Bool(false));
    }
    Pop(frame.loop);
    for (const auto& [target, flag] : frame.flags) {
      const ir::NodeId test = PushIf(builder_.LoadVar(flag));
      EmitJump(target);
      Pop(test);
    }
  }

  ir::VarId AddFlag(std::string name) {
    return builder_.AddLocal(context_.shader.types.Holding({1, 1}), std::move(name));
  }

  void EmitJump(BlockIndex target) {
    Frame& frame = frames_.back();
    if (target == frame.continue_target) {
      if (frame.repeated != kNoBlock) EmitBlock(frame.repeated);
      builder_.Jump(Op::kContinue);
      return;
    }
    if (target != frame.break_target) {
      auto flag = std::ranges::find(frame.flags, target, &std::pair<BlockIndex, ir::VarId>::first);
      if (flag == frame.flags.end()) flag = frame.flags.emplace(flag, target, AddFlag("leaving"));
      builder_.StoreVar(flag->second, builder_.Bool(true));
    }
    builder_.Jump(Op::kBreak);
  }

  Value Test(Branch& branch, const CaseTest& test) {
    const Alu alu(builder_, {});
    builder_.relaxed = false;
    Value passes;
    for (const uint64_t literal : test.literals) {
      const Value matches = alu.Ieq(branch.selector, literal);
      passes = passes ? alu.Ior(passes, matches) : matches;
    }
    if (!passes) passes = builder_.Bool(false);
    if (test.inverted) passes = alu.Inot(passes);
    return branch.last_test = test.or_previous ? alu.Ior(branch.last_test, passes) : passes;
  }

  void EmitIf(const Statement& statement) {
    Branch& branch = branches_[statement.block];
    const bool is_switch = blocks_[statement.block].terminator->opcode == OpSwitch;
    const ir::NodeId if_node = PushIf(is_switch ? Test(branch, statement.test) : branch.selector);
    Emit(statement.first);
    builder_.PushElse(if_node);
    Emit(statement.second);
    Pop(if_node);
  }

  void EmitScope(const Statement& scope) {
    PushFrame(scope.block);
    Emit(scope.first);
    if (!HasJumped()) builder_.Jump(Op::kBreak);
    PopFrame();
  }

  bool IsRepeatable(const Statements& continuing) const {
    if (continuing.size() != 1 || continuing[0].kind != Kind::kCode) return false;
    const std::span<const Instruction> code = blocks_[continuing[0].block].code;
    return code.size() <= kMaxRepeatedInstructions && std::ranges::all_of(code, IsLaneLocal);
  }

  void EmitLoop(const Statement& loop) {
    if (!loop.second.empty() && !IsRepeatable(loop.second)) return EmitRotatedLoop(loop);
    PushFrame(loop.block, loop.continue_target);
    if (!loop.second.empty()) frames_.back().repeated = loop.second[0].block;
    Emit(loop.first);
    Emit(loop.second);
    PopFrame();
  }

  void EmitRotatedLoop(const Statement& loop) {
    const ir::VarId continued = AddFlag("continued");
    builder_.StoreVar(continued, builder_.Bool(false));
    PushFrame(loop.block, loop.continue_target);
    const ir::NodeId continuing = PushIf(builder_.LoadVar(continued));
    Pop(continuing);
    builder_.StoreVar(continued, builder_.Bool(true));
    Emit(loop.first);
    // The continue construct is translated last, since it uses the body's values.
    builder_.cursor = {FirstBlock(context_.shader, continuing, ir::kThen), {}};
    ++depth_;
    Emit(loop.second);
    --depth_;
    PopFrame();
  }

  const Pointer& VariableOf(const Instruction& phi) {
    const auto [entry, is_new] = phis_.try_emplace(phi.result);
    if (is_new) entry->second = AddLocal(context_, context_.ResultType(phi), context_.module.DebugName(phi.result));
    return entry->second;
  }

  void EmitBlock(BlockIndex index) {
    const Block& block = blocks_[index];
    context_.block = index;
    for (const Instruction& instruction : block.code) EmitInstruction(instruction);
    for (const Block::PhiSource& source : block.phi_sources) {
      context_.Begin(*source.phi);
      Store(context_, VariableOf(*source.phi), context_.Get(source.value));
    }
    EmitTerminator(*block.terminator, branches_[index]);
    for (const BlockIndex target : block.targets) context_.dominators.AddEdge(index, target);
    for (const Block::Case& given : block.cases) context_.dominators.AddEdge(index, given.target);
  }

  void EmitInstruction(const Instruction& instruction) {
    context_.Begin(instruction);
    switch (instruction.opcode) {
      case OpNop:
      case OpLine:
      case OpNoLine:
      case OpLoopMerge:
      case OpSelectionMerge:
        return;
      case OpPhi:
        return context_.Define(instruction, Load(context_, VariableOf(instruction)));
      case OpFunctionCall:
        return calls_.TranslateCall(instance_, instruction);
      default:
        if (std::ranges::none_of(kFamilies, [&](const auto family) { return family(context_, instruction); })) {
          Reject("no supported capability allows this instruction in a block");
        }
    }
  }

  // All but the change of control, which statements make.
  void EmitTerminator(const Instruction& terminator, Branch& branch) {
    context_.Begin(terminator);
    switch (terminator.opcode) {
      case OpBranchConditional:
        branch.selector = context_.Bool(terminator[0], 1);
        break;
      case OpSwitch:
        branch.selector = context_.Int(terminator[0], 1);
        break;
      case OpReturnValue:
        if (!result_) Reject("the function has no result");
        Store(context_, *result_, context_.Get(terminator[0]));
        break;
      case OpUnreachable:
        builder_.Emit(Op::kUnreachable, ir::kNoResult, {});
        break;
      default:
        TranslateExit(context_, terminator);
    }
  }

  Context& context_;
  ir::Builder& builder_;
  Calls& calls_;
  Calls::Instance& instance_;
  const std::vector<Block> blocks_;
  std::vector<Branch> branches_;
  std::optional<Pointer> result_;
  std::unordered_map<Id, Pointer> phis_;
  std::vector<Frame> frames_;
  uint32_t depth_ = 0;
};

}  // namespace

void TranslateFunction(Context& context, Calls& calls, Calls::Instance& instance) {
  FunctionTranslator(context, calls, instance).Translate();
}

}  // namespace shrike::spirv
