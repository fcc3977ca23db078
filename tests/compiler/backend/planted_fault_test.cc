// Faults planted between two stages are caught, and by the right check.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "tests/compiler/backend/differential.h"
#include "tests/compiler/backend/random_program.h"
#include "validate/machine/allocation.h"

namespace shrike::backend {
namespace {

using ::testing::HasSubstr;

// Why a program that spills both files fails once `plant` has changed it after `stage`.
std::string FailureWith(std::string_view stage, const std::function<void(Program&)>& plant) {
  const auto [shader, launch] = MakeRandomProgram(2, 24);
  const auto tamper = [&](std::string_view finished, Program& program) {
    if (finished == stage) plant(program);
  };
  return RunsLikeIr(shader, launch, {.steps = "lower_vars_to_ssa", .options = kSmallestBudget, .tamper = tamper})
      .message();
}

void EraseAll(Program& program, const std::function<bool(const Instr&)>& matches) {
  for (Block& block : program.blocks) std::erase_if(block.instrs, matches);
}

void ForEachOperand(Program& program, const std::function<void(Operand&)>& change) {
  for (Block& block : program.blocks) {
    for (Instr& instr : block.instrs) {
      for (Operand& operand : instr.defs) change(operand);
      for (Operand& operand : instr.srcs) change(operand);
    }
  }
}

TEST(PlantedFaultTest, NoFaultNoFailure) {
  EXPECT_EQ(FailureWith(kAllocateRegisters, [](Program&) {}), "");
}

TEST(PlantedFaultTest, TwoPlacesMadeOne) {
  for (const File file : {File::kScalar, File::kVector}) {
    for (const bool spilled : {false, true}) {
      const auto merge = [&](Operand& operand) {
        if (operand.is_virtual() && operand.file == file && operand.place == Place{spilled, 3}) operand.place.index = 2;
      };
      EXPECT_THAT(FailureWith(kAllocateRegisters, [&](Program& program) { ForEachOperand(program, merge); }),
                  HasSubstr("clobbered register"));
    }
  }
}

TEST(PlantedFaultTest, DroppedPhiCopies) {
  const auto is_phi_copy = [](const Instr& instr) { return instr.pseudo == Pseudo::kPhiCopy; };
  EXPECT_THAT(FailureWith(kAllocateRegisters, [&](Program& program) { EraseAll(program, is_phi_copy); }),
              HasSubstr("clobbered register"));
}

TEST(PlantedFaultTest, DroppedReloads) {
  const auto is_reload = [](const Instr& instr) {
    return instr.pseudo == Pseudo::kCopy && instr.srcs[0].place.spilled;
  };
  EXPECT_THAT(FailureWith(kAllocateRegisters, [&](Program& program) { EraseAll(program, is_reload); }),
              HasSubstr("clobbered register"));
}

TEST(PlantedFaultTest, RegisterBeyondTheCount) {
  EXPECT_THAT(FailureWith(kAllocateRegisters, [](Program& program) { --program.kernel.vgprs; }),
              HasSubstr("place out of range"));
}

TEST(PlantedFaultTest, DroppedWaits) {
  const auto is_wait = [](const Instr& instr) { return instr.is(isa::Opcode::kSWaitcnt); };
  EXPECT_THAT(FailureWith(kInsertWaits, [&](Program& program) { EraseAll(program, is_wait); }),
              HasSubstr("missing wait"));
}

Operand Scalar(uint32_t id, uint32_t index) {
  return {.kind = Operand::Kind::kVirtual, .file = File::kScalar, .id = id, .place = {.index = index}};
}
Instr Move(Operand dst, Operand src) { return {.opcode = isa::Opcode::kSMovB32, .defs = {dst}, .srcs = {src}}; }

std::string CheckOf(std::vector<Block> blocks) {
  const Program program = {.blocks = std::move(blocks), .registers = {2, {File::kScalar, 1}}, .kernel = {.sgprs = 2}};
  return validate::CheckAllocation(program).value_or(validate::AllocationError{}).check;
}

TEST(AllocationCheckerTest, SeesAClobberThatOnlyTheNextIterationMeets) {
  const auto loop_writing = [](uint32_t index) {
    const Instr repeat = {.opcode = isa::Opcode::kSCbranchExecnz, .target = 1};
    return CheckOf({{.instrs = {Move(Scalar(0, 0), Constant(1))}},
                    {.instrs = {Move(Scalar(1, index), Scalar(0, 0)), repeat}},
                    {}});
  };
  EXPECT_EQ(loop_writing(1), "");
  EXPECT_EQ(loop_writing(0), "clobbered register");
}

TEST(AllocationCheckerTest, SeesAStaleCopyOfARewrittenRegister) {
  const auto reading = [](uint32_t index) {
    const Instr copy = {.pseudo = Pseudo::kCopy, .defs = {Scalar(0, 1)}, .srcs = {Scalar(0, 0)}};
    return CheckOf({{.instrs = {Move(Scalar(0, 0), Constant(1)), copy, Move(Scalar(0, 0), Constant(2)),
                                Move(kExec, Scalar(0, index))}}});
  };
  EXPECT_EQ(reading(0), "");
  EXPECT_EQ(reading(1), "clobbered register");
}

}  // namespace
}  // namespace shrike::backend
