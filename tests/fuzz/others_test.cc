// The programs that the targets for other compilers make. No other compiler runs here.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "fuzz/others/targets.h"
#include "fuzz/spirv/module.h"
#include "runtime/source/spirv.h"
#include "validate/job/load.h"

namespace shrike::fuzz {
namespace {

// What meets the frequent bugs of SPIRV-Cross in docs/bugs-found.md.
struct Pitfalls {
  int float_controls = 0;
  int matrix_strides = 0;
  int mixed_shifts = 0;

  void Add(ByteSpan input) {
    using enum spv::Op;
    const std::vector<uint32_t> words = std::get<SpirvProgram>(validate::ReadCaseFile(input).value().program).words;
    const std::string text = DisassembleSpirv(words);
    float_controls += text.contains("Denorm") || text.contains("SignedZeroInfNan") || text.contains("RoundingModeRT");
    const EditableModule module = EditableModule::Parse(words).value();
    // Of integer types, and of their values.
    std::map<uint32_t, uint32_t> widths;
    for (const EditableInstr& instr : module.instrs) {
      widths[instr.result] =
          instr.op == OpTypeInt ? instr.operands[0] : widths[instr.op == OpTypeVector ? instr.operands[0] : instr.type];
      if (instr.op == OpShiftLeftLogical || instr.op == OpShiftRightLogical || instr.op == OpShiftRightArithmetic)
        mixed_shifts += widths.at(instr.operands[0]) != widths.at(instr.operands[1]);
      if (instr.op == OpMemberDecorate)
        matrix_strides += static_cast<spv::Decoration>(instr.operands[2]) == spv::Decoration::MatrixStride;
    }
  }
};

Target OtherTargetNamed(std::string_view name) {
  const std::vector<Target> targets = OtherTargets({});
  return *std::ranges::find(targets, name, &Target::name);
}

// In new programs and in mutants of them, as a campaign makes both.
Pitfalls PitfallsOfTarget(std::string_view name) {
  const Target target = OtherTargetNamed(name);
  Pitfalls pitfalls;
  Random random(1);
  Bytes input;
  for (int i = 0; i < 150; ++i) pitfalls.Add(input = target.mutate(input, random, {}));
  return pitfalls;
}

TEST(OtherTargetsTest, ProgramsForSpirvCrossAloneAvoidItsKnownBugs) {
  const Pitfalls crossed = PitfallsOfTarget("spirv_cross");
  EXPECT_EQ(crossed.float_controls, 0);
  EXPECT_EQ(crossed.matrix_strides, 0);
  EXPECT_EQ(crossed.mixed_shifts, 0);

  const Pitfalls optimized = PitfallsOfTarget("spirv_opt");
  EXPECT_GT(optimized.float_controls, 0);
  EXPECT_GT(optimized.matrix_strides, 0);
  EXPECT_GT(optimized.mixed_shifts, 0);
}

TEST(OtherTargetsTest, ASeedThatMeetsAKnownBugIsStillMutatedAndGainsNoMore) {
  constexpr std::string_view kShader = R"(#version 450
layout(binding = 0) buffer Data { mat2 matrix; vec2 vector; uint word; };
void main() { word += uint((matrix * vector).x); }
)";
  const Target target = OtherTargetNamed("spirv_cross");
  const Bytes seed = target.seeds(validate::LoadJobs("matrix.comp", AsBytes(kShader)).value().at(0)).at(0);
  const validate::Program start = validate::ReadCaseFile(seed).value().program;
  Random random(1);
  int mutants = 0;
  for (int i = 0; i < 60; ++i) {
    const Bytes input = target.mutate(seed, random, {});
    Pitfalls pitfalls;
    pitfalls.Add(input);
    EXPECT_LE(pitfalls.matrix_strides + pitfalls.mixed_shifts, 1);
    const validate::Program program = validate::ReadCaseFile(input).value().program;
    mutants += pitfalls.matrix_strides == 1 && std::get<SpirvProgram>(program) != std::get<SpirvProgram>(start);
  }
  EXPECT_GE(mutants, 10);
}

}  // namespace
}  // namespace shrike::fuzz
