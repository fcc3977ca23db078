// Each edit of control flow keeps the phis right.
#include "compiler/ir/control_flow.h"

#include <gtest/gtest.h>

#include "compiler/ir/clone.h"
#include "compiler/ir/walk.h"
#include "tests/support/ir_text.h"

namespace shrike::ir {
namespace {

using shrike::testing::HasMain;
using shrike::testing::ParseMain;

constexpr std::string_view kLoop = R"(
  top:
    %c:1 = undef
    %zero:32 = const 0
    loop {
        %i:32 = phi top: %zero, latch: %next
        if %c {
          exit:
            break
        }
      latch:
        %next:32 = inot %i
    }
    %last:32 = phi exit: %i
    print %last)";

NodeId Construct(const Shader& shader, size_t position) {
  return Constructs(shader, shader[shader.entry].body).at(position);
}

TEST(ControlFlowTest, SplittingABlockRenamesItsEdge) {
  Shader shader = ParseMain(kLoop);
  const NodeId latch = LastBlock(shader, Construct(shader, 0));
  InsertIf(shader, StartOf(shader, latch), ConditionOf(shader, Construct(shader, 1)));
  EXPECT_TRUE(HasMain(shader, R"(
    top:
      %c:1 = undef
      %zero:32 = const 0
      loop {
          %i:32 = phi top: %zero, latch: %next
          if %c {
            exit:
              break
          }
          if %c {
          }
        latch:
          %next:32 = inot %i
      }
      %last:32 = phi exit: %i
      print %last)"));
}

TEST(ControlFlowTest, AJumpErasesWhatFollowsAndBringsAnUndef) {
  Shader shader = ParseMain(kLoop);
  InsertJump(shader, StartOf(shader, LastBlock(shader, Construct(shader, 0))), Op::kBreak);
  EXPECT_TRUE(HasMain(shader, R"(
    top:
      %new:32 = undef
      %gone:32 = undef
      %c:1 = undef
      %zero:32 = const 0
      loop {
          %i:32 = phi top: %zero
          if %c {
            exit:
              break
          }
        latch:
          break
      }
      %last:32 = phi exit: %i, latch: %new
      print %last)"));
}

TEST(ControlFlowTest, InliningAnArmKeepsTheValuesOfItsBreak) {
  Shader shader = ParseMain(kLoop);
  InlineArm(shader, Construct(shader, 1), kThen);
  EXPECT_TRUE(HasMain(shader, R"(
    top:
      %gone:32 = undef
      %c:1 = undef
      %zero:32 = const 0
      loop {
        exit:
          %i:32 = phi top: %zero
          break
      }
      %last:32 = phi exit: %i
      print %last)"));
}

TEST(ControlFlowTest, InliningAnArmResolvesThePhisAfterTheIf) {
  Shader shader = ParseMain(R"(
    %c:1 = undef
    if %c {
      yes:
        %a:32 = const 1
    } else {
      no:
        %b:32 = const 2
    }
    %v:32 = phi yes: %a, no: %b
    print %v)");
  InlineArm(shader, Construct(shader, 0), kElse);
  EXPECT_TRUE(HasMain(shader, "%c:1 = undef\n%b:32 = const 2\nprint %b"));
}

TEST(ControlFlowTest, ACopiedBreakFeedsThePhisOfItsLoop) {
  Shader shader = ParseMain(kLoop);
  const NodeId loop = Construct(shader, 0);
  CloneMap map;
  const Value counter = shader[FirstBlock(shader, loop)].first_instr;
  map.values[counter] = shader[LastBlock(shader, loop)].last_instr;
  CopyRange(shader, ConstructRange(shader, Construct(shader, 1)), EndOf(shader, LastBlock(shader, loop)), map);
  EXPECT_TRUE(HasMain(shader, R"(
    top:
      %c:1 = undef
      %zero:32 = const 0
      loop {
          %i:32 = phi top: %zero, latch: %next
          if %c {
            exit:
              break
          }
          %next:32 = inot %i
          if %c {
            second_exit:
              break
          }
        latch:
      }
      %last:32 = phi exit: %i, second_exit: %next
      print %last)"));
}

TEST(ControlFlowTest, MovingALoopKeepsItsPhis) {
  Shader shader = ParseMain(std::string(kLoop) + "\nif %c {\n}");
  const Range range = {{shader[Construct(shader, 0)].previous, {}}, {shader[Construct(shader, 2)].previous, {}}};
  MoveRange(shader, range, {FirstBlock(shader, Construct(shader, 2), kElse), {}});
  EXPECT_TRUE(HasMain(shader, R"(
    %c:1 = undef
    %zero:32 = const 0
    if %c {
    } else {
      top:
        loop {
            %i:32 = phi top: %zero, latch: %next
            if %c {
              exit:
                break
            }
          latch:
            %next:32 = inot %i
        }
        %last:32 = phi exit: %i
        print %last
    })"));
}

}  // namespace
}  // namespace shrike::ir
