// The encoder, decoder and disassembler, judged by each other and by LLVM's assembler.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/isa/decoder.h"
#include "compiler/isa/disassembler.h"
#include "compiler/isa/encoder.h"
#include "tests/compiler/isa/llvm.h"
#include "tests/compiler/isa/random_instruction.h"

namespace shrike::isa {
namespace {

using enum Opcode;
using testing::HasSubstr;

std::vector<Instruction> SamplesOfEveryRow() {
  Random random(1);
  std::vector<Instruction> samples;
  for (const OpcodeInfo& info : Opcodes()) {
    const uint32_t count = info.opcode == kVMovB32 ? 400 : 24;
    for (uint32_t i = 0; i < count; ++i) samples.push_back(RandomInstruction(info.opcode, random));
  }
  return samples;
}

Bytes EncodeAll(const std::vector<Instruction>& instructions) {
  Bytes code;
  for (const Instruction& instruction : instructions) Encode(instruction, code);
  return code;
}

void ExpectLlvmAgrees(const Bytes& code) {
  const Bytes theirs = AssembleWithLlvm(Disassemble(code).value());
  const std::vector<DecodedInstruction> instructions = Decode(code).value();
  for (const auto& [instruction, offset, size] : instructions) {
    // A wrong size would show first in a branch across it.
    if (Info(instruction.opcode).Has(kBranch)) continue;
    ASSERT_TRUE(offset + size <= theirs.size() && std::equal(&code[offset], &code[offset] + size, &theirs[offset]))
        << ToText(instruction);
  }
  EXPECT_TRUE(theirs == code);
}

TEST(Isa, LlvmAssemblesEveryRowToOurBytes) { ExpectLlvmAgrees(EncodeAll(SamplesOfEveryRow())); }

TEST(Isa, DecodingUndoesEncoding) {
  const std::vector<Instruction> samples = SamplesOfEveryRow();
  const std::vector<DecodedInstruction> decoded = Decode(EncodeAll(samples)).value();
  ASSERT_EQ(decoded.size(), samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    ASSERT_TRUE(decoded[i].instruction == samples[i]) << ToText(samples[i]) << " / " << ToText(decoded[i].instruction);
    ASSERT_EQ(decoded[i].size, EncodeAll({samples[i]}).size()) << ToText(samples[i]);
  }
}

TEST(Isa, DamagedCodeIsRefusedOrStillAgreesWithLlvm) {
  Random random(2);
  Bytes accepted;
  uint32_t refused = 0;
  for (const Instruction& sample : SamplesOfEveryRow()) {
    Bytes code = EncodeAll({sample});
    code[random.Below(code.size())] ^= 1 << random.Below(8);
    if (random.OneIn(50)) code.pop_back();
    if (Decode(code)) {
      accepted.insert(accepted.end(), code.begin(), code.end());
    } else {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000U);
  ExpectLlvmAgrees(accepted);
}

TEST(Isa, ChoosesTheShortestEncoding) {
  const std::pair<Instruction, uint32_t> sizes[] = {
      {{kVAddF32, Vgpr(0), {Sgpr(1), Vgpr(2)}}, 4},
      {{kVAddF32, Vgpr(0), {Constant(0x3f800000), Vgpr(2)}}, 4},
      {{kVAddF32, Vgpr(0), {Constant(0x3f800001), Vgpr(2)}}, 8},
      {{kVAddF32, Vgpr(0), {Vgpr(2), Sgpr(1)}}, 8},
      {{kVAddF32, Vgpr(0), {Vgpr(2), Constant(65)}}, 12},
      {{kVCmpLtU32, Sgpr(kVcc), {Constant(-16), Vgpr(2)}}, 4},
      {{kVCmpLtU32, Sgpr(0), {Vgpr(1), Vgpr(2)}}, 8},
      {{.opcode = kVMovB32, .dst = Vgpr(0), .src = {Vgpr(1)}, .force_vop3 = true}, 8},
  };
  for (const auto& [instruction, size] : sizes) EXPECT_EQ(EncodeAll({instruction}).size(), size) << ToText(instruction);
}

TEST(Isa, RefusesWhatTheHardwareForbids) {
  const std::pair<Instruction, std::string> violations[] = {
      {{kVFmaF32, Vgpr(0), {Sgpr(0), Sgpr(1), Constant(100)}}, "constant bus"},
      {{kVCndmaskB32, Vgpr(0), {Sgpr(0), Sgpr(1), Sgpr(kVcc)}}, "constant bus"},
      {{kVLshlrevB64, Vgpr(0), {Sgpr(0), Sgpr(2)}}, "constant bus"},
      {{kSAddU32, Sgpr(0), {Constant(100), Constant(101)}}, "two different literals"},
      {{kSMovB64, Sgpr(1), {Sgpr(2)}}, "misaligned"},
      {{kSMovB32, Sgpr(0), {Vgpr(2)}}, "vector register is not allowed"},
      {{kVAddF64, Vgpr(0), {Constant(0x3ff0000000000001), Vgpr(2)}}, "does not fit"},
      {{kVAddF64, Vgpr(255), {Vgpr(0), Vgpr(2)}}, "no such vector register"},
      {{kVAddCoU32, Vgpr(0), {Vgpr(0), Vgpr(2)}}, "missing"},
      {{.opcode = kGlobalLoadDword, .dst = Vgpr(0), .src = {Vgpr(0)}, .immediate = 2048}, "out of range"},
      {{.opcode = kSBranch, .immediate = 1 << 15}, "out of range"},
  };
  for (const auto& [instruction, cause] : violations) {
    EXPECT_THAT(std::string(FindViolation(instruction)), HasSubstr(cause));
    EXPECT_THROW(EncodeAll({instruction}), InternalError);
  }
}

TEST(Isa, DisassemblesWithLabels) {
  const Bytes code = EncodeAll({{.opcode = kSWaitcnt, .immediate = WaitCounts{.vm = 17}.Pack()},
                                {.opcode = kSCbranchExecnz, .immediate = -2},
                                {kSEndpgm}});
  EXPECT_EQ(Disassemble(code).value(), ".L0:\n  s_waitcnt vmcnt(17)\n  s_cbranch_execnz .L0\n  s_endpgm\n");
}

TEST(Isa, AnErrorGivesThePlace) {
  const Bytes code = AssembleWithLlvm("s_nop 0\n v_add_f32_e64 v0, v1, v2 mul:2\n");
  EXPECT_THAT(Decode(code).error().message, HasSubstr("offset 0x4: v_add_f32"));
}

}  // namespace
}  // namespace shrike::isa
