#include "compiler/spirv/translate.h"

#include <algorithm>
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
  if (instruction.opcode == spv::Op::OpVariable) {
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
