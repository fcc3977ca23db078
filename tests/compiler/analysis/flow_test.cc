// Indexing, liveness, loops, divergence and the reports.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "compiler/analysis/analyses.h"
#include "compiler/analysis/divergence.h"
#include "compiler/analysis/indexing.h"
#include "compiler/analysis/liveness.h"
#include "compiler/analysis/loops.h"
#include "compiler/analysis/report.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/fold.h"
#include "compiler/ir/walk.h"
#include "tests/support/ir_text.h"

namespace shrike::analysis {
namespace {

using shrike::testing::ParseMain;
using ::testing::HasSubstr;
using ::testing::Not;

// Ifs, loops and jumps, among instructions that use any value that comes before them.
void AddRandomCode(ir::Builder& builder, std::mt19937& random, std::vector<ir::Value>& values, int depth,
                   bool in_loop) {
  for (uint32_t count = 1 + random() % 3; count > 0; --count) {
    values.push_back(builder.Inot(values[random() % values.size()]));
    if (depth == 0) continue;
    const bool is_loop = random() % 3 == 0;
    const ir::NodeId node = is_loop ? builder.PushLoop() : builder.PushIf(values[random() % values.size()]);
    for (uint32_t arm = 0; arm < NumArms(builder.shader[node]); ++arm) {
      if (arm == ir::kElse) builder.PushElse(node);
      AddRandomCode(builder, random, values, depth - 1, in_loop || is_loop);
      const uint32_t jump = random() % 8;
      if (jump == 0) builder.Jump(ir::Op::kReturn);
      if (in_loop && jump > 4) builder.Jump(jump == 5 ? ir::Op::kContinue : ir::Op::kBreak);
    }
    builder.Pop(node);
  }
}

// Walks back from a use to the definition.
void MarkLiveIn(const Dominance& dominance, ir::NodeId block, ir::NodeId home, ir::IdMap<ir::NodeId, bool>& live) {
  if (block == home || !dominance.reachable(block) || std::exchange(live[block], true)) return;
  for (const ir::NodeId earlier : dominance.predecessors(block)) MarkLiveIn(dominance, earlier, home, live);
}

TEST(LivenessTest, AgreesWithWalkingThePaths) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  int live_pairs = 0;
  for (int round = 0; round < 60; ++round) {
    ir::Shader shader = ParseMain("");
    ir::Builder builder(shader, {FirstBlock(shader, shader[shader.entry].body), {}});
    std::vector<ir::Value> values = {builder.Bool(true)};
    AddRandomCode(builder, random, values, 3, false);
    const Dominance dominance(shader);
    for (const ir::Value value : std::span(values).subspan(1)) {
      for (const ir::SrcId use : Uses(shader, value)) {
        if (!dominance.Dominates(shader[value].block, UseBlock(shader, use))) shader.SetValue(use, values[0]);
      }
    }
    const Liveness liveness(shader, dominance);
    for (const ir::Value value : values) {
      ir::IdMap<ir::NodeId, bool> live;
      for (const ir::SrcId use : Uses(shader, value))
        MarkLiveIn(dominance, UseBlock(shader, use), shader[value].block, live);
      for (const ir::NodeId block : dominance.blocks()) {
        const auto [a, b] = Successors(shader, block);
        ASSERT_EQ(liveness.IsLiveIn(value, block), live[block]) << round;
        ASSERT_EQ(liveness.IsLiveOut(value, block), dominance.reachable(block) && (live.Get(a) || live.Get(b)))
            << round;
        live_pairs += live[block] ? 1 : 0;
      }
    }
  }
  EXPECT_GT(live_pairs, 1000);
}

// %i starts at `first` and becomes `next`; the loop is left when %c holds. All may use %a, %b and the unknown %n.
std::string CountingLoop(std::string_view shape, std::string_view first, std::string_view a, std::string_view b,
                         std::string_view test, std::string_view next = "iadd %i, %a") {
  return fmt::format(R"(
    start:
    %first:{0} = const {1}
    %a:{0} = const {2}
    %b:{0} = const {3}
    %n:{0} = load_param
    loop {{
      %i:{0} = phi start: %first, latch: %next
      {4}
      if %c {{
        break
      }}
      latch:
      %next:{0} = {5}
    }})",
                     shape, first, a, b, test, next);
}

Loop OnlyLoop(const std::string& body) {
  const ir::Shader shader = ParseMain(body);
  return Loops(shader, Dominance(shader)).all().at(0);
}

std::optional<uint64_t> RepeatsOf(const std::string& body, bool exact = true) {
  const Loop loop = OnlyLoop(body);
  if (!loop.limit) return std::nullopt;
  EXPECT_EQ(loop.exact, exact) << body;
  return loop.limit->iteration;
}

TEST(LivenessTest, PhisUseTheirSourcesInThePredecessor) {
  const ir::Shader shader = ParseMain(CountingLoop("32", "0", "1", "4", "%c:1 = uge %i, %b"));
  Analyses analyses(shader);
  const std::span<const ir::Value> v = analyses.indexing().values();
  const std::span<const ir::NodeId> b = analyses.dominance().blocks();
  const Liveness& liveness = analyses.liveness();
  for (size_t i = 0; i < v.size(); ++i) {
    EXPECT_EQ(liveness.IsLiveOut(v[i], b[0]), i <= 2) << i;
    EXPECT_EQ(liveness.IsLiveIn(v[i], b[1]), i == 1 || i == 2) << i;
  }
  EXPECT_TRUE(liveness.IsLiveAfter(v[5], v[5]));
  EXPECT_TRUE(liveness.IsLiveAfter(v[4], v[5]));
  EXPECT_FALSE(liveness.IsLiveAfter(v[4], v[6]));
  EXPECT_TRUE(analyses.indexing().Contains(shader[b[0]].next, b[2]));
  EXPECT_FALSE(analyses.indexing().Contains(shader[b[0]].next, b[5]));
}

TEST(LoopsTest, CountsEveryComparisonAsRunningItDoes) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 1200; ++round) {
    const char* const name = std::array{"ieq", "ine", "ilt", "ige", "ult", "uge"}[round % 6];
    const bool swapped = random() % 2 == 0;
    const auto pick = [&] {
      return random() % 2 == 0 ? random() % 256 : (random() % 2 * 128 + random() % 5 - 2) % 256;
    };
    const uint64_t first = pick();
    const uint64_t step = pick();
    const uint64_t bound = pick();
    std::optional<uint64_t> expected;
    for (uint64_t k = 256; k-- > 0;) {
      std::array<ir::FoldOperand, 2> operands = {{{(first + k * step) % 256, 8}, {bound, 8}}};
      if (swapped) std::swap(operands[0], operands[1]);
      if (FoldAlu(ir::FindOp(name).value(), 1, operands) != 0) expected = k;
    }
    const std::string body = CountingLoop("8", std::to_string(first), std::to_string(step), std::to_string(bound),
                                          fmt::format("%c:1 = {} {}", name, swapped ? "%b, %i" : "%i, %b"));
    ASSERT_EQ(RepeatsOf(body), expected) << body;
  }
}

TEST(LoopsTest, CountsLongLoopsAndOtherRecurrences) {
  EXPECT_EQ(RepeatsOf(CountingLoop("64", "0", "3", "1", "%c:1 = ieq %i, %b")), 0xaaaaaaaaaaaaaaab);
  EXPECT_EQ(RepeatsOf(CountingLoop("16", "9", "2", "0", "%c:1 = ilt %i, %b", "isub %i, %a")), 5);
  EXPECT_EQ(RepeatsOf(CountingLoop("32", "1", "1", "0", "%c:1 = ieq %i, %b", "ishl %i, %a")), 32);
  EXPECT_EQ(RepeatsOf(CountingLoop("32", "0.0", "0.25", "1.0", "%c:1 = fge %i, %b", "fadd %i, %a")), 4);
  EXPECT_EQ(RepeatsOf(CountingLoop("32", "0", "1", "4", "%c:1 = uge %i, %n")), std::nullopt);
}

TEST(LoopsTest, BoundsLoopsThatMayEndEarlier) {
  for (const char* test : {"%m:32 = umin %n, %b\n %c:1 = uge %i, %m", "%m:32 = iand %n, %b\n %c:1 = ige %i, %m",
                           "%p:1 = ieq %i, %n\n %q:1 = ieq %i, %b\n %c:1 = ior %p, %q",
                           "%p:1 = ieq %i, %n\n if %p {\n break\n }\n %c:1 = ieq %i, %b"}) {
    EXPECT_EQ(RepeatsOf(CountingLoop("32", "0", "1", "7", test), false), 7) << test;
  }
  EXPECT_EQ(RepeatsOf(CountingLoop("32", "0", "1", "-1", "%m:32 = umin %n, %b\n %c:1 = ige %i, %m")), std::nullopt);
}

// A digit for each value, then after a space for each construct: 1 if it is divergent.
std::string DivergenceOf(const std::string& body) {
  const ir::Shader shader = ParseMain(body);
  Analyses analyses(shader);
  std::string digits;
  for (const ir::Value value : analyses.indexing().values())
    digits += analyses.divergence().divergent(value) ? '1' : '0';
  digits += ' ';
  for (const ir::NodeId node : Constructs(shader, shader[shader.entry].body)) {
    digits += analyses.divergence().divergent(node) ? '1' : '0';
  }
  return digits;
}

TEST(DivergenceTest, FollowsDataAndControl) {
  EXPECT_EQ(DivergenceOf(R"(
    %lane:32 = system_value value=subgroup_invocation
    %group:32 = system_value value=workgroup_id
    %first:32 = read_first %lane
    %picked:32 = shuffle %lane, %group
    %mixed:32 = shuffle %lane, %lane
    %c:1 = ult %lane, %first
    if %c {
      a:
    } else {
      b:
    }
    %same:32 = phi a: %group, b: %group
    %either:32 = phi a: %group, b: %first)"),
            "10001101 1");
}

TEST(DivergenceTest, ACounterIsUniformOnlyInsideADivergentLoop) {
  const auto left_when = [](std::string_view test) {
    return DivergenceOf(CountingLoop("32", "0", "1", "4", test) + "\n %after:32 = ineg %i");
  };
  EXPECT_EQ(left_when("%c:1 = uge %i, %b"), "00010000 00");
  EXPECT_EQ(left_when("%c:1 = uge %i, %n"), "00010101 11");
}

TEST(DivergenceTest, LanesThatContinueMissAUniformBreak) {
  EXPECT_EQ(DivergenceOf(R"(
    start:
    %lane:32 = system_value value=subgroup_invocation
    %one:32 = const 1
    loop {
      %i:32 = phi start: %one, skip: %next, latch: %next
      %j:32 = phi start: %one, skip: %j, latch: %next
      %next:32 = iadd %i, %one
      %mine:1 = ieq %i, %lane
      if %mine {
        skip:
        continue
      }
      %done:1 = ult %one, %i
      if %done {
        break
      }
      latch:
    }
    %after:32 = ineg %i)"),
            "10010101 110");
}

TEST(AnalysesTest, EachNoticesThatItIsStale) {
  for (const auto& [set, name] :
       {std::pair(kIndexing, "indexing"), {kLiveness, "liveness"}, {kLoops, "loops"}, {kDivergence, "divergence"}}) {
    ir::Shader shader = ParseMain(CountingLoop("32", "0", "1", "4", "%c:1 = uge %i, %b"));
    const std::vector<ir::InstrId> instrs = AllInstrs(shader);
    Analyses analyses(shader);
    analyses.Compute(set);
    EXPECT_EQ(analyses.FindStale(), std::nullopt);
    shader.Replace(instrs[2], instrs[3]);
    EXPECT_EQ(analyses.FindStale(), name);
    analyses.Invalidate(kDominance);
    EXPECT_EQ(analyses.FindStale(), std::nullopt);
  }
}

TEST(ReportTest, SaysWhatIsReadAndWritten) {
  const std::string text = DescribeShader(ParseMain(CountingLoop("32", "0", "1", "4", "%c:1 = uge %i, %b") + R"(
    %source = deref_var %first var=@source
    %x:32 = load_deref %source
    %half:16 = f2f %x
    %handle:32 = descriptor %first binding=1
    store %first, %handle, %half mode=storage)",
                                                    R"(
    var @source: u32 name="source" mode=storage
    var @result: u32 name="result" mode=storage binding=1
    var @idle: u32 name="idle" mode=storage binding=2)"));
  EXPECT_THAT(text, HasSubstr("reads @0 \"source\": storage, set 0, binding 0\n"
                              "writes @1 \"result\": storage, set 0, binding 1\nmemory read"));
  EXPECT_THAT(text, HasSubstr("float bits: 16 32\n"));
  EXPECT_THAT(text, HasSubstr("loop after b0: uniform, repeats 4 times, %4 steps by 1\n"));
  EXPECT_THAT(text, Not(HasSubstr("idle")));
}

TEST(ReportTest, DrawsGraphsInWhichNamesStayText) {
  ir::Shader shader = ParseMain(CountingLoop("32", "0", "1", "4", "%c:1 = uge %i, %b"));
  shader[shader.entry].name = R"(a"; \N &lt;)";
  EXPECT_THAT(DrawControlFlow(shader), HasSubstr(R"(label="@f0 \"a\\\"; \\\\N &amp;lt;\"";)"));
  EXPECT_THAT(DrawControlFlow(shader), HasSubstr("n4 -> n1;"));
  EXPECT_THAT(DrawDominators(shader), HasSubstr("n2 -> n5;"));
  EXPECT_THAT(DrawDominators(shader), HasSubstr("n4 -> n1 [style=dotted"));
}

}  // namespace
}  // namespace shrike::analysis
