// An if is a selection construct. A loop has a header for its phis, and a continue block where all back edges meet, so
// lanes reconverge where the IR says. Code that no written edge reaches is left out: all that it defines is used only
// in other such code. Each edge notes its values for the target's phis, which are written when the target's turn comes.
#include "compiler/spirv/writer/functions.h"

#include <vector>

#include "compiler/ir/walk.h"

namespace shrike::spirv::writer {
namespace {

using enum spv::Op;
using ir::InstrId;
using ir::NodeId;
using ir::Op;

class FunctionWriter {
 public:
  FunctionWriter(Context& context, InstructionWriter& instructions)
      : context_(context),
        shader_(context.shader),
        module_(context.module),
        code_(context.code),
        instructions_(instructions) {}

  Id Run() {
    const Id entry = IdOf(shader_.entry);
    while (!pending_.empty()) {
      const ir::FunctionId function = pending_.back();
      pending_.pop_back();
      WriteFunction(function);
    }
    return entry;
  }

 private:
  // A SPIR-V block where edges meet that lead to an IR block.
  struct Join {
    Id label = 0;
    std::vector<InstrId> phis;
    // For each phi, its type and pairs of a value and a label.
    std::vector<Form> forms;
    std::vector<Operands> incoming;
    bool reached = false;
  };

  Id IdOf(ir::FunctionId function) {
    if (ids_[function] == 0) {
      ids_[function] = module_.NewId();
      pending_.push_back(function);
    }
    return ids_[function];
  }

  Id TypeOf(const ir::Param& param) {
    if (param.shape != ir::kPointer) return module_.TypeOf(FormOf(param.shape));
    return module_.PointerTo(StorageClassOf(param.mode), context_.types.Logical(param.type));
  }

  void WriteFunction(ir::FunctionId id) {
    const ir::Function& function = shader_[id];
    const Id nothing = module_.Type(OpTypeVoid);
    Words signature = {nothing};
    for (const ir::Param& param : function.params) signature.emplace_back(TypeOf(param));
    module_.Name(ids_[id], function.name);
    code_.Do(OpFunction,
             {nothing, ids_[id], spv::FunctionControlMask::MaskNone, module_.Type(OpTypeFunction, signature)});
    params_.clear();
    for (const ir::Param& param : function.params) {
      params_.push_back({FormOf(param.shape), code_.Make(OpFunctionParameter, TypeOf(param), {})});
    }
    code_.Begin(module_.NewId());
    instructions_.memory().DeclareLocals(id);
    WriteList(function.body, 0);
    if (code_.block() != 0) code_.End(OpReturn);
    code_.Do(OpFunctionEnd);
  }

  // Floats stay floats, so that other compilers see what they would see in a shader from a front end.
  Form FormOfPhi(InstrId phi) const {
    for (uint32_t i = 0; i < shader_[phi].num_srcs; ++i) {
      const ir::Value source = shader_.operand(phi, i);
      if (shader_[source].info().result.is_float() || context_.terms.Get(source).kind == ir::ScalarKind::kFloat) {
        return FormOf(shader_.shape(phi), ir::ScalarKind::kFloat);
      }
    }
    return FormOf(shader_.shape(phi));
  }

  Join MakeJoin(NodeId block) {
    Join join{.label = module_.NewId(), .phis = Phis(shader_, block)};
    for (const InstrId phi : join.phis) join.forms.push_back(FormOfPhi(phi));
    join.incoming.resize(join.phis.size());
    return join;
  }

  // Closes the open block, if there is one, which holds the end of `from`.
  void BranchTo(Join& join, NodeId from) {
    if (code_.block() == 0) return;
    for (size_t i = 0; i < join.phis.size(); ++i) {
      const Term value = context_.Read(join.phis[i], shader_.PhiPosition(join.phis[i], from), join.forms[i].kind);
      join.incoming[i].insert(join.incoming[i].end(), {value, code_.block()});
    }
    join.reached = true;
    code_.End(OpBranch, {join.label});
  }

  void Enter(const Join& join) {
    code_.Begin(join.label);
    if (!join.reached) return code_.End(OpUnreachable);
    for (size_t i = 0; i < join.phis.size(); ++i) {
      context_.terms[join.phis[i]] = code_.Emit(OpPhi, join.forms[i], join.incoming[i]);
    }
  }

  void WriteList(NodeId parent, uint32_t arm) {
    for (const NodeId node : Children(shader_, parent, arm)) {
      if (code_.block() == 0) return;
      if (shader_[node].kind == ir::NodeKind::kBlock) WriteBlock(node);
      if (shader_[node].kind == ir::NodeKind::kIf) WriteIf(node);
      if (shader_[node].kind == ir::NodeKind::kLoop) WriteLoop(node);
    }
  }

  void WriteIf(NodeId node) {
    const std::array arms = {module_.NewId(), module_.NewId()};
    Join merge = MakeJoin(shader_[node].next);
    const Term condition = context_.Read(shader_[node].condition, 0);
    code_.Do(OpSelectionMerge, {merge.label, spv::SelectionControlMask::MaskNone});
    code_.End(OpBranchConditional, {condition, arms[ir::kThen], arms[ir::kElse]});
    for (const uint32_t arm : {ir::kThen, ir::kElse}) {
      code_.Begin(arms.at(arm));
      WriteList(node, arm);
      BranchTo(merge, LastBlock(shader_, node, arm));
    }
    Enter(merge);
  }

  void WriteLoop(NodeId node) {
    Join header = MakeJoin(FirstBlock(shader_, node));
    Join again = MakeJoin(FirstBlock(shader_, node));
    Join exit = MakeJoin(shader_[node].next);
    BranchTo(header, shader_[node].previous);
    std::vector<Id> carried;
    for (Operands& incoming : header.incoming) {
      incoming.insert(incoming.end(), {carried.emplace_back(module_.NewId()), again.label});
    }
    Enter(header);
    const Id body = module_.NewId();
    code_.Do(OpLoopMerge, {exit.label, again.label, spv::LoopControlMask::MaskNone});
    code_.End(OpBranch, {body});

    code_.Begin(body);
    const Loop outer = std::exchange(loop_, {&again, &exit});
    WriteList(node, 0);
    BranchTo(again, LastBlock(shader_, node));
    loop_ = outer;

    code_.Begin(again.label);
    for (size_t i = 0; i < carried.size(); ++i) {
      again.incoming[i].insert(again.incoming[i].begin(), {module_.TypeOf(again.forms[i]), carried[i]});
      code_.Do(again.reached ? OpPhi : OpUndef, again.incoming[i]);
    }
    code_.End(OpBranch, {header.label});
    Enter(exit);
  }

  void WriteCall(InstrId call) {
    Operands operands = {IdOf(shader_[call].attrs.callee)};
    for (uint32_t i = 0; i < shader_[call].num_srcs; ++i) {
      const ir::Value argument = shader_.operand(call, i);
      operands.push_back(shader_.shape(argument) == ir::kPointer ? Operand(instructions_.memory().PointerTo(argument))
                                                                 : context_.ReadBits(call, i));
    }
    code_.Make(OpFunctionCall, module_.Type(OpTypeVoid), operands);
  }

  void WriteBlock(NodeId block) {
    for (const InstrId id : Instrs(shader_, block)) {
      const ir::Instr& instr = shader_[id];
      if (instr.op == Op::kLoadParam || instr.op == Op::kDerefParam) {
        context_.terms[id] = params_[instr.attrs.index];
      } else if (instr.op == Op::kCall) {
        instructions_.FlushPrint();
        WriteCall(id);
      } else if (instr.op != Op::kPhi && instr.kind() != ir::OpKind::kJump) {
        instructions_.Write(id);
      }
      if (code_.block() == 0) return;
    }
    instructions_.FlushPrint();
    const InstrId jump = JumpOf(shader_, block);
    if (!jump) return;
    if (shader_[jump].op == Op::kReturn) return code_.End(OpReturn);
    BranchTo(shader_[jump].op == Op::kBreak ? *loop_.exit : *loop_.again, block);
  }

  struct Loop {
    Join* again = nullptr;
    Join* exit = nullptr;
  };

  Context& context_;
  const ir::Shader& shader_;
  Module& module_;
  Code& code_;
  InstructionWriter& instructions_;
  ir::IdMap<ir::FunctionId, Id> ids_;
  std::vector<ir::FunctionId> pending_;
  std::vector<Term> params_;
  Loop loop_;
};

}  // namespace

Id WriteFunctions(Context& context, InstructionWriter& instructions) {
  return FunctionWriter(context, instructions).Run();
}

}  // namespace shrike::spirv::writer
