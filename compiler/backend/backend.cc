#include "compiler/backend/backend.h"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/backend/stages.h"
#include "compiler/ir/query.h"
#include "compiler/ir/walk.h"

namespace shrike::backend {
namespace {

template <void (*kRun)(Program&)>
void OnProgram(const ir::Shader&, const Options&, Program& program) {
  kRun(program);
}

void Select(const ir::Shader& shader, const Options&, Program& program) { program = SelectInstructions(shader); }

void Allocate(const ir::Shader&, const Options& options, Program& program) {
  AllocateRegisters(program, options.max_vgprs, options.max_sgprs);
}

constexpr auto kStages = std::to_array<CompileStage>({
    {kSelectInstructions, Select},
    {kCombineInstructions, OnProgram<CombineInstructions>},
    {kAllocateRegisters, Allocate},
    {kExpandCopies, OnProgram<ExpandCopies>},
    {kSimplifyBranches, OnProgram<SimplifyBranches>},
    {kShortenEncodings, OnProgram<ShortenEncodings>},
    {kInsertWaits, OnProgram<InsertWaits>},
    {kEncode, OnProgram<Encode>},
});

void CheckBudget(std::string_view registers, uint32_t budget, uint32_t least, uint32_t most) {
  if (budget < least || budget > most) Reject("a budget of {} {} is not from {} to {}", budget, registers, least, most);
}

}  // namespace

std::string_view FindMissingFeature(const ir::Shader& shader) {
  if (kRayStages.contains(shader.info.stage)) return "ray tracing stages";
  const auto is_query = [&](ir::VarId var) { return shader[var].mode == ir::Mode::kRayQuery; };
  if (std::ranges::any_of(shader.variables.ids(), is_query)) return "ray queries";
  for (const ir::InstrId id : AllInstrs(shader)) {
    const ir::Instr& instr = shader[id];
    if (instr.attrs.residency) return "sparse images";
    if (instr.op == ir::Op::kClock) return "clocks";
    if (instr.op == ir::Op::kBeginInterlock || instr.op == ir::Op::kEndInterlock) return "interlocks";
  }
  return "";
}

void Lower(const ir::Shader& shader, const passes::ApplyStep& apply) {
  const auto run = [&](std::string_view steps) { passes::ApplySteps(steps, shader, apply); };
  run("lower_regs_to_ssa lower_returns lower_explicit_io add_const_offset_to_base lower_system_values");
  // Each of these may emit what a later one takes away.
  run("lower_float_atomics lower_tex lower_subgroups lower_idiv lower_int64 lower_bit_size");
  run("lower_alu_to_scalar lower_phis_to_scalar lower_load_const_to_scalar");
  // Tidies up what the lowerings made. It is not the whole loop, so that unoptimised code still reaches selection.
  run("opt_copy_prop opt_constant_folding:vecs=0 opt_cse opt_load_store_vectorize opt_dce");
}

std::span<const CompileStage> CompileStages() { return kStages; }

Result<Output> Compile(const ir::Shader& shader, const Options& options, const StageHook& after_stage) {
  return Guard([&] {
    if (const std::string_view missing = FindMissingFeature(shader); !missing.empty())
      Unsupported("gfx10 has no {}", missing);
    CheckBudget("vector registers", options.max_vgprs, kMinVgprs, abi::kMaxVgprs);
    CheckBudget("scalar registers", options.max_sgprs, kMinSgprs, abi::kMaxSgprs);
    Program program;
    for (const CompileStage& stage : kStages) {
      stage.run(shader, options, program);
      if (after_stage) after_stage(stage.name, program);
    }
    const Stats stats = {program.instructions, program.kernel.vgprs, program.kernel.sgprs, program.spills};
    return Output{std::move(program.kernel), stats};
  });
}

}  // namespace shrike::backend
