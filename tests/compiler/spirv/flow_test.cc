// The hard shapes of control flow, one by one. A ballot shows which lanes run together.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/ir/walk.h"
#include "tests/compiler/spirv/modules.h"

namespace shrike::testing {
namespace {

struct Shape {
  std::string_view name;
  std::string_view body;
  Words expected;
};

const Shape kShapes[] = {
    {"phis are copied in parallel, in a loop of one block",
     R"(
       OpBranch %loop
       %loop = OpLabel
       %a = OpPhi %uint %1 %entry %b %loop
       %b = OpPhi %uint %2 %entry %a %loop
       %i = OpPhi %uint %0 %entry %next %loop
       %next = OpIAdd %uint %i %1
       %again = OpULessThan %bool %i %lane
       OpLoopMerge %done %loop None
       OpBranchConditional %again %loop %done
       %done = OpLabel
       OpStore %slot %a
       OpReturn)",
     {1, 2, 1, 2}},
    {"both targets are equal, with and without a merge",
     R"(
       %odd = OpULessThan %bool %lane %1
       OpSelectionMerge %merge None
       OpBranchConditional %odd %both %both
       %both = OpLabel
       %votes = OpGroupNonUniformBallot %uvec4 %3 %true
       OpBranchConditional %odd %merge %merge
       %merge = OpLabel
       %mask = OpCompositeExtract %uint %votes 0
       OpStore %slot %mask
       OpReturn)",
     {15, 15, 15, 15}},
    {"unreachable blocks feed a phi, and a merge is unreachable",
     R"(
       %low = OpULessThan %bool %lane %2
       OpSelectionMerge %never None
       OpBranchConditional %low %then %else
       %dead = OpLabel
       OpBranch %then
       %never = OpLabel
       OpUnreachable
       %else = OpLabel
       OpStore %slot %7
       OpReturn
       %then = OpLabel
       %value = OpPhi %uint %9 %dead %lane %entry
       OpStore %slot %value
       OpReturn)",
     {0, 1, 7, 7}},
    {"a case falls into the default, and that into a case listed before both",
     R"(
       OpSelectionMerge %merge None
       OpSwitch %lane %default 1 %last 0 %first 3 %merge
       %last = OpLabel
       %from = OpPhi %uint %0 %entry %sum %default
       %votes = OpGroupNonUniformBallot %uvec4 %3 %true
       %mask = OpCompositeExtract %uint %votes 0
       %total = OpIAdd %uint %from %mask
       OpBranch %merge
       %first = OpLabel
       OpBranch %default
       %default = OpLabel
       %start = OpPhi %uint %1 %entry %2 %first
       %sum = OpIMul %uint %start %8
       OpBranch %last
       %merge = OpLabel
       %result = OpPhi %uint %total %last %5 %entry
       OpStore %slot %result
       OpReturn)",
     {16 + 7, 7, 8 + 7, 5}},
    {"a switch on 64 bits sees the high word",
     R"(
       %wide = OpUConvert %ulong %lane
       %selector = OpShiftLeftLogical %ulong %wide %thirty_two
       OpSelectionMerge %merge None
       OpSwitch %selector %merge 0x200000000 %two 1 %one
       %one = OpLabel
       OpStore %slot %1
       OpBranch %merge
       %two = OpLabel
       OpStore %slot %2
       OpBranch %merge
       %merge = OpLabel
       OpReturn)",
     {0, 0, 2, 0}},
    {"a value and a pointer outlive the switch that a loop is left from",
     R"(
       OpBranch %loop
       %loop = OpLabel
       %i = OpPhi %uint %0 %entry %next %continue
       OpLoopMerge %done %continue None
       OpBranch %switch
       %switch = OpLabel
       OpSelectionMerge %after None
       OpSwitch %0 %case
       %case = OpLabel
       %early = OpULessThan %bool %i %lane
       OpSelectionMerge %late None
       OpBranchConditional %early %nested %late
       %nested = OpLabel
       OpSelectionMerge %inner None
       OpBranchConditional %true %after %inner
       %inner = OpLabel
       OpBranch %late
       %late = OpLabel
       %value = OpIMul %uint %i %3
       %place = OpAccessChain %word %data %0 %i
       OpBranch %done
       %after = OpLabel
       OpBranch %continue
       %continue = OpLabel
       %next = OpIAdd %uint %i %1
       OpBranch %loop
       %done = OpLabel
       OpStore %place %value
       OpReturn)",
     {0, 3, 6, 9}},
    {"lanes meet before a continue construct that uses the body's values",
     R"(
       OpBranch %loop
       %loop = OpLabel
       OpLoopMerge %done %continue None
       OpBranch %body
       %body = OpLabel
       %base = OpIMul %uint %lane %thirty_two
       %low = OpULessThan %bool %lane %2
       OpSelectionMerge %rest None
       OpBranchConditional %low %nested %rest
       %nested = OpLabel
       %first = OpIEqual %bool %lane %0
       OpBranchConditional %first %continue %rest
       %rest = OpLabel
       OpStore %slot %9
       OpBranch %continue
       %continue = OpLabel
       %votes = OpGroupNonUniformBallot %uvec4 %3 %true
       OpBranchConditional %false %loop %done
       %done = OpLabel
       %mask = OpCompositeExtract %uint %votes 0
       %result = OpIAdd %uint %base %mask
       OpStore %slot %result
       OpReturn)",
     {15, 47, 79, 111}},
    {"a loop whose continue target and merge are never reached",
     R"(
       OpBranch %loop
       %loop = OpLabel
       %value = OpPhi %uint %4 %entry %5 %continue
       OpLoopMerge %done %continue None
       OpBranch %body
       %body = OpLabel
       OpStore %slot %value
       OpReturn
       %continue = OpLabel
       OpBranch %loop
       %done = OpLabel
       OpUnreachable)",
     {4, 4, 4, 4}},
};

TEST(Flow, Shapes) {
  for (const Shape& shape : kShapes) {
    const Module module{.body = shape.body, .declarations = "%thirty_two = OpConstant %uint 32"};
    EXPECT_EQ(Execute(Assemble(module), Words(4)), shape.expected) << shape.name;
  }
}

TEST(Flow, ReturnsFromNestedLoops) {
  constexpr std::string_view kRoot = R"(
      uvec2 Factors(uint n) {
        for (uint a = 2; a < n; ++a) for (uint b = a; b < n; ++b) if (a * b == n) return uvec2(a, b);
        return uvec2(1, n);
      })";
  const SpirvProgram program = CompileMain(
      "uvec2 f = Factors(data[gl_LocalInvocationIndex]); data[gl_LocalInvocationIndex] = 100 * f.x + f.y;", kRoot, 3);
  EXPECT_EQ(Execute(program, {15, 7, 49}), (Words{305, 107, 707}));
}

TEST(Flow, ALongSwitchDoesNotNest) {
  std::string cases;
  for (int i = 0; i < 400; ++i) cases += fmt::format("case {}: x += {}; {}\n", i, i, i < 100 ? "break;" : "");
  const SpirvProgram program = CompileMain(
      fmt::format("uint i = gl_LocalInvocationIndex, x = 0; switch (data[i]) {{ {} default: ++x; }} data[i] = x;",
                  cases),
      "", 4);
  EXPECT_EQ(Execute(program, {5, 99, 398, 1000}), (Words{5, 99, 398 + 399 + 1, 1}));
}

TEST(Flow, CommonShapesNeedNoFlagsOrExtraLoops) {
  const std::pair<std::string_view, int> sources[] = {
      {"if (data[0] > 1) data[1] = 1; else if (data[0] > 0) data[1] = 2;", 0},
      {"for (uint i = 0; i < data[0]; ++i) { if (data[i] == 1) continue; if (data[i] == 2) break; ++data[1]; }", 1},
      {"for (uint i = 0; i < 4; ++i) { if (data[i] > 1) { if (data[i] > 2) continue; ++data[0]; } ++data[1]; }", 1},
      {"while (data[0] < 4) ++data[0]; do { ++data[1]; } while (data[1] < 9);", 2},
      {"switch (data[0]) { case 0: ++data[1]; case 1: if (data[1] > 0) break; ++data[2]; break; default: return; }", 0},
  };
  for (const auto& [source, loops] : sources) {
    const ir::Shader shader = TranslateValid(CompileMain(source));
    const auto kind = [&](ir::NodeId node) { return shader[node].kind; };
    EXPECT_EQ(std::ranges::count(Constructs(shader, shader[shader.entry].body), ir::NodeKind::kLoop, kind), loops)
        << source;
    for (const ir::VarId var : shader.variables.ids()) EXPECT_NE(shader[shader[var].type].bits, 1) << source;
  }
}

}  // namespace
}  // namespace shrike::testing
