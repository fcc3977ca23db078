#include "compiler/spirv/translate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <unordered_map>
#include <utility>

#include "compiler/analysis/dominance.h"
#include "compiler/analysis/repair_ssa.h"
#include "compiler/ir/walk.h"
#include "compiler/spirv/calls.h"
#include "compiler/spirv/context.h"
#include "compiler/spirv/declarations.h"
#include "compiler/spirv/function.h"
#include "compiler/spirv/variables.h"

namespace shrike::spirv {
namespace {

void Declare(Context& context, const Instruction& instruction) {
  context.Begin(instruction);
  if (IsVariable(instruction)) {
    context.DeferGlobal(instruction);
  } else if (!DeclareType(context, instruction) && !DeclareConstant(context, instruction)) {
    Reject("no supported capability allows this instruction outside a function");
  }
}

// Restructuring can leave a use outside its definition's reach. Mending that takes up to a phi at each join around the
// definition, which counts against the limits first.
void RestoreDominance(Context& context) {
  ir::Shader& shader = context.shader;
  const analysis::Dominance dominance(shader);
  for (const ir::InstrId instr : AllInstrs(shader)) {
    const ir::NodeId block = shader[instr].block;
    const auto is_dominated = [&](ir::SrcId use) { return dominance.Dominates(block, UseBlock(shader, use)); };
    if (std::ranges::all_of(Uses(shader, instr), is_dominated)) continue;
    for (ir::NodeId around = shader[block].parent; shader[around].next; around = shader[around].parent) {
      context.Spend(dominance.predecessors(FirstBlock(shader, around)).size() +
                    dominance.predecessors(shader[around].next).size());
    }
  }
  analysis::RepairSsa(shader, dominance);
}

// Each use of a scalar constant or a variable has made an instruction of its own, which is a third of all. This keeps
// one wherever an equal one stands earlier in the same list, or in one around it.
class OperandSharer {
 public:
  explicit OperandSharer(ir::Shader& shader) : shader_(shader) {}

  void ShareIn(ir::NodeId parent, uint32_t arm) {
    for (const ir::NodeId node : Children(shader_, parent, arm)) {
      in_scope_[node] = true;
      for (const ir::InstrId instr : Instrs(shader_, node)) Share(instr);
      for (uint32_t inner = 0; inner < NumArms(shader_[node]); ++inner) ShareIn(node, inner);
    }
    for (const ir::NodeId node : Children(shader_, parent, arm)) in_scope_[node] = false;
  }

 private:
  void Share(ir::InstrId id) {
    const ir::Instr& instr = shader_[id];
    const bool is_variable = instr.op == ir::Op::kDerefVar;
    if (!is_variable && (instr.op != ir::Op::kConst || instr.shape.components != 1)) return;
    const uint64_t key =
        is_variable ? uint64_t{shader_.operand(id, 0).index} << 32 | instr.attrs.var.index : instr.constant[0];
    ir::Value& earlier = latest_[std::bit_width(instr.shape.bits)][key];
    if (earlier && in_scope_[shader_[earlier].block]) {
      shader_.Replace(id, earlier);
    } else {
      earlier = id;
    }
  }

  ir::Shader& shader_;
  ir::IdMap<ir::NodeId, bool> in_scope_;
  // A table for each bit size. A deref's is 0.
  std::array<std::unordered_map<uint64_t, ir::Value>, 8> latest_;
};

ir::Shader TranslateProgram(const SpirvProgram& program, Place& place) {
  Context context(program, place);
  context.shader.info.stage = program.stage;
  context.shader.info.name = program.entry_point;
  for (const Instruction* declaration : context.module.declarations) Declare(context, *declaration);
  ApplyExecutionModes(context);
  for (const Id variable : context.module.interface) context.Get(variable);

  Calls calls(context);
  while (Calls::Instance* instance = calls.TakePending()) TranslateFunction(context, calls, *instance);
  calls.CheckDepth();
  FinishGlobals(context);
  RestoreDominance(context);
  OperandSharer sharer(context.shader);
  for (const ir::FunctionId function : context.shader.functions.ids()) sharer.ShareIn(context.shader[function].body, 0);
  return std::move(context.shader);
}

}  // namespace

Result<ir::Shader> Translate(const SpirvProgram& program) {
  Place place;
  Result<ir::Shader> shader = Guard([&] { return TranslateProgram(program, place); });
  if (!shader) shader.error().message = fmt::format("{}: {}", place.Describe(), shader.error().message);
  return shader;
}

}  // namespace shrike::spirv
