// Tactics that replace values in IR, and the order of all tactics for IR: those that may gain the most come first.
#include <algorithm>

#include "compiler/analysis/dominance.h"
#include "compiler/ir/walk.h"
#include "fuzz/triage/reduce/ir_edit.h"
#include "validate/subjects/shrike/compile.h"

namespace shrike::fuzz {
namespace {

using ir::Op;

// Tactics whose sites are pairs of values wait until a shader is this small.
constexpr size_t kSmallShader = 64;

// By what each value first was, or last. The last values come first, since they cut off the most.
void ReplaceByObserved(IrEdit& edit, ir::Constant ObservedValue::* which) {
  std::vector<std::pair<ir::Value, ir::Constant>> taken;
  for (auto value = edit.instrs.rbegin(); value != edit.instrs.rend(); ++value) {
    if (edit.IsData(*value) && edit.shader[*value].op != Op::kConst && edit.Take())
      taken.emplace_back(*value, edit.Observe(*value).*which);
  }
  for (const auto& [value, constant] : taken) edit.ReplaceByConstant(value, constant);
}

void ReplaceByNumber(IrEdit& edit, uint64_t number) {
  for (const ir::InstrId value : edit.instrs) {
    if (!edit.IsData(value)) continue;
    const ir::Instr& instr = edit.shader[value];
    ir::Constant constant = {};
    std::fill_n(constant.begin(), instr.shape.components, number & ir::BitMask(instr.shape.bits));
    if ((instr.op != Op::kConst || instr.constant > constant) && edit.Take()) edit.ReplaceByConstant(value, constant);
  }
}

void ReplaceByOperand(IrEdit& edit, uint32_t position) {
  ir::Shader& shader = edit.shader;
  for (const ir::InstrId value : edit.instrs) {
    if (!edit.IsData(value) || position >= shader[value].num_srcs) continue;
    const ir::Value source = shader.operand(value, position);
    const ir::Shape shape = shader.shape(value);
    if (!edit.IsData(source) || source == value || shader.shape(source).bits != shape.bits || !edit.Take()) continue;
    ir::Operand operand = source;
    if (shader.shape(source) != shape) {
      operand = OperandOf(shader, value, position);
      const uint32_t read = operand.components != 0 ? operand.components : shader.shape(source).components;
      std::fill(operand.swizzle.begin() + read, operand.swizzle.end(), operand.swizzle[0]);
      operand.components = shape.components;
    }
    shader.Replace(value, ir::Builder(shader, After(shader, value)).Materialize(operand));
  }
}

// By any value of the same shape that dominates it. Constants count as if they stood at the start.
void ReplaceByDominator(IrEdit& edit) {
  ir::Shader& shader = edit.shader;
  if (edit.instrs.size() > kSmallShader) return;
  const analysis::Dominance dominance(shader);
  for (size_t late = edit.instrs.size(); late-- > 0;) {
    const ir::Value value = edit.instrs[late];
    for (size_t early = 0; early < edit.instrs.size(); ++early) {
      const ir::Value other = edit.instrs[early];
      if (early == late || shader.shape(value) == ir::kNoResult || shader.shape(other) != shader.shape(value) ||
          shader[other].op == Op::kUndef || edit.IsData(other) != edit.IsData(value))
        continue;
      const bool constant = shader[other].op == Op::kConst;
      const bool dominates = early < late && dominance.Dominates(shader[other].block, shader[value].block);
      if (!(dominates || constant) || !edit.Take()) continue;
      return shader.Replace(value,
                            dominates ? other : edit.Constant(value, shader.shape(other), shader[other].constant));
    }
  }
}

// A vector of arithmetic or a constant keeps one component, which all its users then read.
void NarrowValues(IrEdit& edit) {
  ir::Shader& shader = edit.shader;
  for (auto value = edit.instrs.rbegin(); value != edit.instrs.rend(); ++value) {
    ir::Instr& instr = shader[*value];
    const bool by_component =
        instr.op == Op::kConst || (instr.kind() == ir::OpKind::kAlu && instr.info().result.components == 0);
    if (!by_component || instr.shape.components < 2 || !shader.has_uses(*value)) continue;
    uint8_t kept = ir::kMaxComponents;
    bool swizzled = true;
    for (const ir::SrcId use : Uses(shader, *value)) {
      swizzled = swizzled && shader[shader[use].user].kind() == ir::OpKind::kAlu;
      kept = std::min(kept, shader[use].swizzle[0]);
    }
    if (!swizzled || !edit.Take()) continue;
    for (const ir::SrcId use : Uses(shader, *value)) shader[use].swizzle = {};
    for (uint32_t position = 0; position < instr.num_srcs; ++position) {
      ir::Swizzle& swizzle = shader[instr.src_id(position)].swizzle;
      swizzle[0] = swizzle[kept];
    }
    instr.constant = {instr.constant[kept]};
    instr.shape.components = 1;
  }
}

void DropFlags(IrEdit& edit) {
  for (const ir::InstrId instr : edit.instrs) {
    ir::Attributes& attrs = edit.shader[instr].attrs;
    if ((attrs.exact || attrs.relaxed) && edit.Take()) attrs.exact = attrs.relaxed = false;
  }
}

void ShrinkWorkgroup(IrEdit& edit) {
  for (uint32_t& size : edit.shader.info.workgroup_size) {
    for (uint32_t smaller = 1; smaller < size; smaller *= 2) {
      if (edit.Take()) size = smaller;
    }
  }
}

// A dispatch becomes one invocation, which has the built-ins of one of the many as constants.
void KeepOneInvocation(IrEdit& edit) {
  constexpr uint32_t kMaxTried = 32;
  std::vector<Case>& cases = edit.attempt.job().cases;
  std::array<uint32_t, 3>& size = edit.shader.info.workgroup_size;
  if (cases.size() != 1 || cases[0].stage != Stage::kCompute) return;
  uint32_t count = 1;
  for (size_t axis = 0; axis < size.size(); ++axis) count *= size[axis] * cases[0].workgroups[axis];
  for (uint32_t invocation = 0; count > 1 && invocation < count; invocation += count / kMaxTried | 1) {
    if (!edit.Take()) continue;
    for (const ir::InstrId instr : edit.instrs) {
      if (edit.shader[instr].op == Op::kSystemValue)
        edit.ReplaceByConstant(instr, edit.Observe(instr, invocation).first);
    }
    size = cases[0].workgroups = {1, 1, 1};
    return;
  }
}

// Some passes that work well together, and then each pass alone. The guilty one never runs.
void RunHarmlessPasses(IrEdit& edit) {
  constexpr std::string_view kTidy =
      " opt_copy_prop opt_remove_phis opt_constant_folding:vecs=0 opt_cse opt_dead_cf remove_dead_variables opt_dce";
  const passes::ApplyStep apply = [&](const passes::Step& step) {
    return step.pass->name != edit.attempt.finding.step && validate::RunAlone(step, edit.shader);
  };
  for (const std::string start :
       {"inline_functions lower_var_copies lower_global_vars_to_local lower_vars_to_ssa", "inline_functions",
        "lower_vars_to_ssa", "opt_dce", "lower_alu_to_scalar lower_phis_to_scalar lower_load_const_to_scalar",
        "opt_trivial_loops opt_peephole_select"}) {
    if (edit.Take()) ApplySteps(start + std::string(kTidy), edit.shader, apply);
    if (edit.Take()) ApplySteps(start + " opt_copy_prop", edit.shader, apply);
  }
  for (const passes::Pass& pass : passes::AllPasses()) {
    if (!pass.moves && edit.Take()) ApplyWithPrerequisites(DefaultStep(pass), edit.shader, apply);
  }
}

void EraseDeadCode(IrEdit& edit) {
  if (edit.Take()) edit.ForgetDeadCode();
}

void MergeConstants(IrEdit& edit) {
  if (edit.Take()) MergeEqualConstants(edit.shader, 0);
}

// For a finding that needs some code, but not its result.
void LeavingOperands(IrEdit& edit, void (*erase)(IrEdit&)) {
  edit.KeepDeadCode();
  erase(edit);
}

Tactic OnIr(const std::function<void(IrEdit&)>& change, Tactic::Pace pace = Tactic::Pace::kHalving) {
  return {[change](Attempt& attempt) {
            if (!std::holds_alternative<ir::Shader>(attempt.job().program)) return;
            IrEdit edit(attempt);
            change(edit);
            edit.Finish();
          },
          pace};
}

template <typename Argument>
Tactic OnIrWith(void (*change)(IrEdit&, Argument), std::type_identity_t<Argument> argument,
                Tactic::Pace pace = Tactic::Pace::kHalving) {
  return OnIr([=](IrEdit& edit) { change(edit, argument); }, pace);
}

}  // namespace

Tactics IrTactics() {
  using enum Tactic::Pace;
  return {OnIr(EraseDeadCode),
          OnIr(ShrinkWorkgroup, kSingly),
          OnIr(EraseEffects),
          OnIr(DropDeclarations),
          OnIr(EraseConstructs),
          OnIr(KeepOneInvocation, kSingly),
          OnIr(RunHarmlessPasses, kSingly),
          OnIrWith(KeepOneArm, ir::kThen),
          OnIrWith(KeepOneArm, ir::kElse),
          OnIr(UnwrapLoops),
          OnIrWith(ReplaceByObserved, &ObservedValue::first),
          OnIr(NarrowStores, kSingly),
          OnIrWith(StoreEarlierValue, true, kSingly),
          OnIrWith(ReplaceByOperand, 0),
          OnIrWith(ReplaceByOperand, 1),
          OnIrWith(ReplaceByOperand, 2),
          OnIrWith(ReplaceByObserved, &ObservedValue::last),
          OnIrWith(StoreEarlierValue, false, kSingly),
          OnIr(EraseJumps),
          OnIr(NarrowValues),
          OnIr(MergeConstants),
          OnIrWith(ReplaceByNumber, 0),
          OnIrWith(ReplaceByNumber, 1),
          OnIr(FlattenAccesses),
          OnIr(ReplaceByInput, kSingly),
          OnIr(ReplaceByDominator, kSingly),
          OnIrWith(ReplaceByNumber, 2),
          OnIrWith(LeavingOperands, EraseEffects),
          OnIrWith(LeavingOperands, EraseConstructs),
          OnIr(DropFlags)};
}

}  // namespace shrike::fuzz
