// What the machine code looks like. Each sample is also run.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "compiler/isa/disassembler.h"
#include "compiler/spirv/translate.h"
#include "runtime/source/glsl.h"
#include "tests/compiler/backend/differential.h"

namespace shrike::backend {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kTidyUp = "lower_vars_to_ssa opt_copy_prop opt_remove_phis opt_dead_cf opt_dce";

// A compute shader in which `x` is the lane's word of `words`, and is stored there at the end.
ir::Shader WordShader(std::string_view body) {
  const std::string source = fmt::format(R"(#version 460
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Data {{ uint words[8]; uint table[32]; vec4 floats[8]; }};
    layout(binding = 1) uniform Settings {{ uvec4 u; }};
    void main() {{
      uint id = gl_LocalInvocationID.x, x = words[id];
      {}
      words[id] = x;
    }})",
                                         body);
  return spirv::Translate({.words = CompileGlsl(source, Stage::kCompute).value(), .entry_point = "main"}).value();
}

Case OneWorkgroup(const ir::Shader& shader) {
  Case launch = SeededCase(shader, 1);
  launch.workgroups = {1, 1, 1};
  return launch;
}

std::string CodeOf(std::string_view body, Options options = {}, std::string_view more_steps = "opt_dce") {
  const std::string steps = fmt::format("{} {}", kTidyUp, more_steps);
  const ir::Shader shader = WordShader(body);
  EXPECT_TRUE(RunsLikeIr(shader, OneWorkgroup(shader), {.steps = steps, .options = options}));
  return isa::Disassemble(Compile(Lowered(shader, steps), options)->kernel.code).value();
}

TEST(CodeTest, UniformLoopsAndBranchesLeaveExecAlone) {
  EXPECT_THAT(CodeOf("for (uint i = 0; i < (u.x & 7) + 2; ++i) { if (i * u.y > 3) x = x * x + 1; else x ^= i; }"),
              AllOf(HasSubstr("s_cmp_"), HasSubstr("s_cbranch_scc"), HasSubstr("s_mul_i32"), Not(HasSubstr("exec"))));
}

TEST(CodeTest, ADivergentLoopCountsOnTheScalarUnitAndCopiesNothing) {
  EXPECT_THAT(CodeOf("for (uint i = 0; i < id; ++i) x = x * x + i;"),
              AllOf(HasSubstr("s_add_i32"), HasSubstr("v_cmpx_"), Not(HasSubstr("v_mov_b32"))));
}

TEST(CodeTest, AnArmThatChangesNothingIsGone) {
  const std::string code = CodeOf("uint y = id; if (x > 2) { x *= x; y += x; } x ^= y;");
  EXPECT_THAT(code, AllOf(Not(HasSubstr("s_cbranch")), Not(HasSubstr("s_andn2"))));
}

TEST(CodeTest, WritableMemoryIsReadAsAScalarOnlyBeforeAnyStore) {
  EXPECT_THAT(CodeOf("x += table[u.x & 15];"), ContainsRegex("s_load_dword s[0-9]+, s\\[[0-9:]+\\], s[0-9]"));
  EXPECT_THAT(CodeOf("x += table[3];"), ContainsRegex("s_load_dword .*(44|0x2c)"));
  for (const char* body : {"floats[id].x = 1; x += table[3];",
                           "for (uint i = 0; i < 2; ++i) { x += table[3]; floats[id].x = float(x & 7); }"}) {
    EXPECT_THAT(CodeOf(body), ContainsRegex("global_load_dword .*offset:44")) << body;
  }
}

TEST(CodeTest, IntegerArithmeticIsFused) {
  EXPECT_THAT(CodeOf("x = x + id + u.x;"), HasSubstr("v_add3_u32"));
  EXPECT_THAT(CodeOf("x = (x << 3) + id;"), HasSubstr("v_lshl_add_u32"));
  EXPECT_THAT(CodeOf("x = (x + id) << 3;"), HasSubstr("v_add_lshl_u32"));
  EXPECT_THAT(CodeOf("x = (x & 1000) | id;"), HasSubstr("v_and_or_b32"));
  EXPECT_THAT(CodeOf("x = min(x, min(id, u.x));"), HasSubstr("v_min3_u32"));
  EXPECT_THAT(CodeOf("x ^= u.x * 4 + u.y;"), HasSubstr("s_lshl2_add_u32"));
  // Two literals do not fit one instruction.
  EXPECT_THAT(CodeOf("x = (x & 1000) | 3000;"), Not(HasSubstr("v_and_or_b32")));
}

TEST(CodeTest, SignsBecomeModifiers) {
  EXPECT_THAT(CodeOf("vec4 f = floats[id]; floats[id].x = -abs(f.x) * abs(-f.y);"),
              AllOf(ContainsRegex("v_mul_f32.*-\\|v[0-9]+\\|, \\|v[0-9]+\\|"), Not(HasSubstr("v_xor_b32"))));
}

TEST(CodeTest, SaturationJoinsTheInstructionBefore) {
  EXPECT_THAT(CodeOf("vec4 f = floats[id]; floats[id].x = clamp(f.x * f.y, 0.0, 1.0);", {}, "opt_algebraic"),
              ContainsRegex("v_mul_f32[^\n]* clamp"));
}

TEST(CodeTest, ShortEncodingsAreChosen) {
  EXPECT_THAT(CodeOf("x = x - u.x;"), HasSubstr("v_subrev_nc_u32"));
  EXPECT_THAT(CodeOf("x = mix(x, id, x < u.x);"),
              AllOf(ContainsRegex("v_cmp_gt_u32[_e32]* vcc_lo"), ContainsRegex("v_cndmask_b32.*vcc_lo")));
  EXPECT_THAT(CodeOf("vec4 f = floats[id]; floats[id].x = fma(f.x, f.y, 100.0);"), HasSubstr("v_fmaak_f32"));
  EXPECT_THAT(CodeOf("vec4 f = floats[id]; floats[id].x = fma(f.x, 100.0, f.y) * f.y;"), HasSubstr("v_fmamk_f32"));
  EXPECT_THAT(CodeOf("if (u.x < 1000) x *= x;"), HasSubstr("s_cmpk_lt_u32"));
}

// `count` values that are live from the start of the shader to its end, around `middle`.
std::string Crowded(uint32_t count, std::string_view middle) {
  std::string body;
  for (uint32_t i = 0; i < count; ++i) body += fmt::format("uint v{} = x * {};\n", i, 1001 + 2 * i);
  body += middle;
  for (uint32_t i = 0; i < count; ++i) body += fmt::format("x = x * x + v{};\n", i);
  return body;
}

TEST(CodeTest, ALoopRunsWithoutSpillCode) {
  const std::string code = CodeOf(Crowded(40, "for (uint i = 0; i < id; ++i) x = x * v3 + v20;"), kSmallestBudget);
  EXPECT_THAT(code, HasSubstr("scratch_load"));
  const size_t first = code.find("v_cmpx_");
  ASSERT_NE(first, std::string::npos) << code;
  EXPECT_THAT(code.substr(first, code.rfind("branch") - first), Not(HasSubstr("scratch_")));
}

TEST(CodeTest, NoWaitCouldBeLooser) {
  const ir::Shader shader = WordShader(R"(
    uint a = table[id], b = table[id + 8], c = table[id + 16];
    if (id > 2) floats[id].x = float(x * a & 7);
    x = (x * b) ^ c;)");
  const Case launch = OneWorkgroup(shader);
  uint32_t loosened = 0;
  for (bool found = true; found;) {
    found = false;
    const auto loosen = [&](std::string_view stage, Program& program) {
      uint32_t seen = 0;
      for (Block& block : program.blocks) {
        for (Instr& instr : block.instrs) {
          if (stage != kInsertWaits || !instr.is(isa::Opcode::kSWaitcnt)) continue;
          isa::WaitCounts counts = isa::WaitCounts::Unpack(instr.immediate);
          if (counts.vm == isa::WaitCounts::kMax || seen++ != loosened) continue;
          ++counts.vm;
          instr.immediate = counts.Pack();
          found = true;
        }
      }
    };
    const std::string failure = RunsLikeIr(shader, launch, {.steps = kTidyUp, .tamper = loosen}).message();
    EXPECT_EQ(failure.contains("missing wait"), found) << "wait " << loosened << ": " << failure;
    loosened += found ? 1 : 0;
  }
  EXPECT_GE(loosened, 3U);
}

}  // namespace
}  // namespace shrike::backend
