// How large an input is.
#include <algorithm>
#include <bit>

#include "compiler/ir/walk.h"
#include "fuzz/triage/reduce/tactic.h"
#include "runtime/source/instructions.h"

namespace shrike::fuzz {
namespace {

// The entries of a ReductionCost.
enum CostEntry : uint8_t {
  kPassesCost,
  kSubjectsCost,
  kLanguageCost,
  kInstructionsCost,
  kComputationsCost,
  kInvocationsCost,
  kOperandsCost,
  kDeclarationsCost,
  kMemoriesCost,
  kBytesCost,
  kSettingsCost,
  kSetBitsCost,
};

void AddBytesCost(ByteSpan bytes, ReductionCost& cost) {
  cost[kBytesCost] += bytes.size();
  cost[kSetBitsCost] += bytes.size() - std::ranges::count(bytes, 0);
}

void AddProgramCost(const ir::Shader& shader, ReductionCost& cost) {
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    ++cost[kInstructionsCost];
    cost[kComputationsCost] += instr.op != ir::Op::kConst;
    cost[kOperandsCost] += instr.num_srcs + instr.shape.components;
    cost[kSettingsCost] += instr.attrs.exact + instr.attrs.relaxed;
    for (const uint64_t component : instr.constant) cost[kSetBitsCost] += std::bit_width(component);
  }
  for (const ir::FunctionId function : shader.functions.ids()) {
    cost[kInstructionsCost] += Constructs(shader, shader[function].body).size();
    ++cost[kDeclarationsCost];
  }
  for (const ir::VarId var : shader.variables.ids()) {
    const ir::Type& type = shader[shader[var].type];
    cost[kDeclarationsCost] += type.depth + 2 + !shader[var].initializer.empty();
  }
  cost[kDeclarationsCost] += (shader.info.scratch_bytes != 0) + (shader.info.shared_bytes != 0);
  const auto [x, y, z] = shader.info.workgroup_size;
  cost[kInvocationsCost] += x * y * z;
}

void AddProgramCost(const SpirvProgram& program, ReductionCost& cost) {
  cost[kLanguageCost] = 1;
  bool in_functions = false;
  for (const SpirvInstruction& instr : SplitInstructions(program.words)) {
    in_functions = in_functions || instr.op == spv::Op::OpFunction;
    ++cost[in_functions ? kInstructionsCost : kDeclarationsCost];
    cost[kOperandsCost] += in_functions ? instr.operands.size() : 0;
    if (instr.op == spv::Op::OpExecutionMode && instr.operands.size() == 5)
      cost[kInvocationsCost] += instr.operands[2] * instr.operands[3] * instr.operands[4];
  }
  cost[kSettingsCost] += program.specialization.size();
}

void AddSubjectsCost(const validate::SubjectUses& uses, ReductionCost& cost) {
  cost[kSubjectsCost] = uses.size();
  for (const validate::SubjectUse& use : uses) {
    for (const std::string& option : use.options) {
      cost[kPassesCost] += option == validate::kStandardPasses ? UINT32_MAX : 1;
      cost[kSettingsCost] += option.contains(':');
    }
  }
}

}  // namespace

ReductionCost CostOf(const Reducible& input) {
  ReductionCost cost = {};
  if (const Bytes* bytes = std::get_if<Bytes>(&input)) {
    AddBytesCost(*bytes, cost);
    return cost;
  }
  const auto& job = std::get<validate::Job>(input);
  AddSubjectsCost(job.subjects, cost);
  std::visit([&](const auto& program) { AddProgramCost(program, cost); }, job.program);
  if (job.cases.empty()) cost[kInvocationsCost] += UINT32_MAX;
  for (const Case& launch : job.cases) {
    cost[kInvocationsCost] +=
        1 + launch.invocations + launch.workgroups[0] * launch.workgroups[1] * launch.workgroups[2];
    cost[kMemoriesCost] += launch.contents.size() + launch.descriptors.size() + !launch.state.empty();
    for (const Bytes& memory : launch.contents) AddBytesCost(memory, cost);
  }
  return cost;
}

InputSize SizeOf(const Reducible& input) {
  const ReductionCost cost = CostOf(input);
  if (std::holds_alternative<Bytes>(input)) return {cost[kBytesCost], "bytes"};
  return {cost[kInstructionsCost], cost[kLanguageCost] != 0 ? "SPIR-V instructions" : "IR instructions"};
}

}  // namespace shrike::fuzz
