// Dominance, and RepairSsa, which rests on it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/analysis/analyses.h"
#include "compiler/analysis/repair_ssa.h"
#include "compiler/ir/control_flow.h"
#include "tests/support/ir_text.h"

namespace shrike::analysis {
namespace {

using shrike::testing::HasMain;
using shrike::testing::ParseMain;
using ::testing::ElementsAre;

constexpr std::string_view kLoop = R"(
  b0:
    %c:1 = undef
    loop {
      b1:
        if %c {
          b2:
            break
        } else {
          b3:
            continue
        }
      b4:
    }
  b5:)";

TEST(DominanceTest, FollowsJumpsAndIgnoresUnreachableEdges) {
  const Dominance dominance(ParseMain(kLoop));
  const std::span<const ir::NodeId> b = dominance.blocks();
  EXPECT_EQ(dominance.immediate_dominator(b[5]), b[2]);
  EXPECT_THAT(dominance.predecessors(b[1]), ElementsAre(b[0], b[3], b[4]));
  EXPECT_THAT(dominance.frontier(b[3]), ElementsAre(b[1]));
  EXPECT_TRUE(dominance.Dominates(b[1], b[5]));
  EXPECT_FALSE(dominance.Dominates(b[3], b[5]));
  EXPECT_FALSE(dominance.reachable(b[4]));
  EXPECT_TRUE(dominance.Dominates(b[2], b[4]));
  EXPECT_FALSE(dominance.Dominates(b[5], b[4]));
}

TEST(DominanceTest, AStaleCacheIsNoticed) {
  ir::Shader shader = ParseMain(kLoop);
  Analyses analyses(shader);
  const ir::NodeId exit = analyses.dominance().blocks()[2];
  EXPECT_EQ(analyses.FindStale(), std::nullopt);
  EraseJump(shader, shader[exit].last_instr);
  EXPECT_EQ(analyses.FindStale(), "dominance");
  analyses.Invalidate();
  EXPECT_EQ(analyses.FindStale(), std::nullopt);
}

TEST(RepairSsaTest, GivesValuesPhisAndRebuildsDerefs) {
  constexpr std::string_view kArray = "var @a: [u32; 4]";
  ir::Shader shader = ParseMain(R"(
    %c:1 = undef
    %root = deref_var var=@a
    if %c {
      %i:32 = const 1
      %element = deref_array %root, %i
    }
    %v:32 = load_deref %element)",
                                kArray);
  EXPECT_TRUE(RepairSsa(shader, Dominance(shader)));
  EXPECT_TRUE(HasMain(shader, R"(
    %none:32 = undef
    %c:1 = undef
    %root = deref_var var=@a
    if %c {
      yes:
        %i:32 = const 1
        %element = deref_array %root, %i
    } else {
      no:
    }
    %j:32 = phi yes: %i, no: %none
    %again = deref_array %root, %j
    %v:32 = load_deref %again)",
                      kArray));
  EXPECT_FALSE(RepairSsa(shader, Dominance(shader)));
}

}  // namespace
}  // namespace shrike::analysis
