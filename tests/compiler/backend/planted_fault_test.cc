// Faults planted between two stages are caught, and by the right check.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "tests/compiler/backend/differential.h"
#include "tests/compiler/backend/random_program.h"
#include "validate/machine/allocation.h"
#include "validate/machine/validator.h"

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

// Changes the first instruction that `plant` accepts.
std::string FailureWithOne(std::string_view stage, const std::function<bool(Program&, Instr&)>& plant) {
  return FailureWith(stage, [&](Program& program) {
    for (Block& block : program.blocks) {
      if (std::ranges::any_of(block.instrs, [&](Instr& instr) { return plant(program, instr); })) return;
    }
  });
}

TEST(ValidatorTest, RefusesBrokenInstructions) {
  using enum isa::Opcode;
  const auto broken = [](std::string_view stage, isa::Opcode opcode, const std::function<void(Instr&)>& change) {
    return FailureWithOne(stage, [&](Program&, Instr& instr) { return instr.is(opcode) && (change(instr), true); });
  };
  const auto expect = [&](isa::Opcode opcode, const std::function<void(Instr&)>& change, const char* rule) {
    EXPECT_THAT(broken(kSelectInstructions, opcode, change), HasSubstr(rule));
  };
  expect(kVAddNcU32, [](Instr& instr) { instr.opcode = kSAddI32; }, "a vector register is not allowed here");
  expect(kVAddNcU32, [](Instr& instr) { instr.srcs = {Constant(1000), Constant(2000)}; }, "two different literals");
  expect(kVAddNcU32, [](Instr& instr) { instr.srcs[0].abs = true; }, "neither neg nor abs");
  expect(kVAddNcU32, [](Instr& instr) { instr.defs[0].offset = 1; }, "operand outside its register");
  expect(kVAddNcU32, [](Instr& instr) { instr.defs[0].id = 1 << 20; }, "unknown register");
  expect(kVAddNcU32, [](Instr& instr) { instr.srcs[0] = instr.defs[0]; }, "use before definition");
  expect(kVAddNcU32, [](Instr& instr) { instr.defs[0] = instr.srcs[0]; }, "register written twice");
  expect(kGlobalLoadDwordx4, [](Instr& instr) { instr.opcode = kGlobalLoadDword; }, "operand of the wrong size");
  expect(kSCbranchExecz, [](Instr& instr) { instr.opcode = kSCbranchScc0; }, "scc does not hold a test");
  expect(kSCbranchExecz, [](Instr& instr) { instr.target = 1 << 20; }, "bad branch target");
  expect(kSEndpgm, [](Instr& instr) { instr = {}; }, "does not end");
  EXPECT_THAT(broken(kSimplifyBranches, kVAddNcU32, [](Instr& instr) { instr.pseudo = Pseudo::kCopy; }),
              HasSubstr("pseudo instruction left"));
}

TEST(ValidatorTest, RefusesPhisThatAreNotFilled) {
  const auto is_phi_copy = [](const Instr& instr) { return instr.pseudo == Pseudo::kPhiCopy; };
  EXPECT_THAT(FailureWith(kCombineInstructions, [&](Program& program) { EraseAll(program, is_phi_copy); }),
              HasSubstr("phi without a copy"));
  const auto drop_one = [&](Program&, Instr& instr) {
    if (!is_phi_copy(instr) || instr.defs.size() < 2) return false;
    instr.defs.pop_back();
    instr.srcs.pop_back();
    return true;
  };
  EXPECT_THAT(FailureWithOne(kCombineInstructions, drop_one), HasSubstr("copy does not match its phis"));
}

Operand Scalar(uint32_t id, uint32_t index) {
  return {.kind = Operand::Kind::kVirtual, .file = File::kScalar, .id = id, .place = {.index = index}};
}
Instr Move(Operand dst, Operand src) { return {.opcode = isa::Opcode::kSMovB32, .defs = {dst}, .srcs = {src}}; }

std::string CheckOf(std::vector<Block> blocks) {
  const Program program = {.blocks = std::move(blocks), .registers = {2, {File::kScalar, 1}}, .kernel = {.sgprs = 2}};
  return validate::CheckAllocation(program).value_or(validate::MachineError{}).check;
}

TEST(ValidatorTest, RefusesAScalarThatASkipPassesOver) {
  const auto check_with_target = [](uint32_t target) {
    const Program program = {.blocks = {{.instrs = {{.opcode = isa::Opcode::kSCbranchExecz, .target = target}}},
                                        {.instrs = {Move(Scalar(0, 0), Constant(1))}},
                                        {.instrs = {Move(kExec, Scalar(0, 0))}},
                                        {.instrs = {{.opcode = isa::Opcode::kSEndpgm}}}},
                             .registers = {{File::kScalar, 1}}};
    return validate::ValidateMachineIr(program).value_or(validate::MachineError{}).check;
  };
  EXPECT_EQ(check_with_target(3), "");
  EXPECT_EQ(check_with_target(2), "definition does not dominate use");
}

TEST(AllocationCheckerTest, KeepsVccWithinABlock) {
  const Instr write = Move(Scalar(0, isa::kVcc), Constant(1));
  const Instr read = Move(kExec, Scalar(0, isa::kVcc));
  EXPECT_EQ(CheckOf({{.instrs = {write, read}}}), "");
  EXPECT_EQ(CheckOf({{.instrs = {write}}, {.instrs = {read}}}), "clobbered register");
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
