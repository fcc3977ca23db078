#include "fuzz/others/programs.h"

#include <algorithm>

#include "fuzz/mutate/job_mutator.h"
#include "fuzz/mutate/spirv_job.h"
#include "fuzz/spirv/module.h"
#include "fuzz/targets/target.h"
#include "runtime/source/instructions.h"
#include "runtime/source/spirv.h"
#include "validate/others/others.h"

namespace shrike::fuzz {
namespace {

// Compilers unroll few loops unless they are asked to.
void AskForUnrolling(std::vector<uint32_t>& words, Random& random) {
  for (const SpirvInstruction& instr : SplitInstructions(words)) {
    if (instr.op != spv::Op::OpLoopMerge || instr.operands[2] != 0 || random.OneIn(3)) continue;
    words[&instr.operands[2] - words.data()] = static_cast<uint32_t>(spv::LoopControlMask::Unroll);
  }
}

// Our writer declares these for every exact instruction. GLSL cannot say them, and not every driver has them.
void DropFloatControls(std::vector<uint32_t>& words) {
  EditableModule module = EditableModule::Parse(words).value();
  std::erase_if(module.instrs, [](const EditableInstr& instr) {
    const auto between = [](uint32_t word, auto first, auto last) {
      return word >= std::to_underlying(first) && word <= std::to_underlying(last);
    };
    if (instr.op == spv::Op::OpCapability)
      return between(instr.operands[0], spv::Capability::DenormPreserve, spv::Capability::RoundingModeRTZ);
    return instr.op == spv::Op::OpExecutionMode &&
           between(instr.operands[1], spv::ExecutionMode::DenormPreserve, spv::ExecutionMode::RoundingModeRTZ);
  });
  words = module.Words();
}

// The instructions that meet two frequent bugs of SPIRV-Cross: a matrix stride, which GLSL can seldom say, and a shift
// by a count of another width. Those bugs would hide the rest, so it gets only the ones that the seeds bring.
ptrdiff_t CountCrossPitfalls(const validate::Job& job) {
  const EditableModule module = EditableModule::Parse(std::get<SpirvProgram>(job.program).words).value();
  const auto width_of = [&](uint32_t value) {
    const EditableInstr* type = module.Definition(module.Definition(value)->type);
    return (type->op == spv::Op::OpTypeVector ? module.Definition(type->operands[0]) : type)->operands[0];
  };
  return std::ranges::count_if(module.instrs, [&](const EditableInstr& instr) {
    if (instr.op >= spv::Op::OpShiftRightLogical && instr.op <= spv::Op::OpShiftLeftLogical)
      return width_of(instr.operands[0]) != width_of(instr.operands[1]);
    return instr.op == spv::Op::OpMemberDecorate &&
           instr.operands[2] == std::to_underlying(spv::Decoration::MatrixStride);
  });
}

// A fault of our own passes or writer is for our own targets to find.
bool MakeReady(validate::Job& job, const validate::Route& route) {
  validate::Job ready;
  if (!validate::Succeeds([&] { ready = ForOthers(job, route, kFuzzingFuel); })) return false;
  if (!ValidateSpirv(std::get<SpirvProgram>(ready.program).words)) return false;
  job = std::move(ready);
  return true;
}

}  // namespace

validate::Job GenerateForOthers(const validate::Route& route, Random& random) {
  for (;;) {
    validate::Job job = random.OneIn(2) ? GenerateJob(random) : GenerateSpirvJob(random);
    if (job.cases.empty() || (route.vulkan && job.cases[0].stage != Stage::kCompute) || !MakeReady(job, route))
      continue;
    if (route.spirv_cross && CountCrossPitfalls(job) > 0) continue;
    std::vector<uint32_t>& words = std::get<SpirvProgram>(job.program).words;
    if (random.OneIn(3)) AskForUnrolling(words, random);
    if (route.spirv_cross || route.vulkan || random.OneIn(2)) DropFloatControls(words);
    return job;
  }
}

void MutateForOthers(validate::Job& job, Random& random) {
  validate::Job mutant = job;
  MutateJob(mutant, random);
  if (!MakeReady(mutant, *job.route)) return;
  if (job.route->spirv_cross) {
    if (CountCrossPitfalls(mutant) > CountCrossPitfalls(job)) return;
    DropFloatControls(std::get<SpirvProgram>(mutant.program).words);
  }
  job = std::move(mutant);
}

}  // namespace shrike::fuzz
