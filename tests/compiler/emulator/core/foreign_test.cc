// What other compilers' code needs: wave64, code of unknown length, and the hardware's own rules.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/emulator/core/wave.h"
#include "compiler/isa/encoder.h"
#include "tests/compiler/emulator/core/wave_bench.h"
#include "tests/compiler/isa/random_instruction.h"

namespace shrike::emulator {
namespace {

TEST(Wave64, BothHalvesReadAScalarBeforeItIsWritten) {
  EXPECT_EQ(WaveBench().Outcome("s_mov_b32 s0, 40\n v_cmp_eq_u32 s[0:1], s0, v0\n v_mov_b32 v1, s1"), "0x100");
  EXPECT_EQ(WaveBench(64, 20).Outcome("s_mov_b64 vcc, -1\n v_cmp_le_u32 vcc, 0, v0\n v_mov_b32 v1, vcc_hi"), "0x0");
}

TEST(Wave64, AnInstructionCountsOnceForAWait) {
  constexpr std::string_view kCode =
      "v_lshlrev_b32 v2, 2, v0\n ds_write_b32 v2, v0\n ds_read_b32 v3, v2\n ds_read_b32 v4, v2\n s_waitcnt "
      "lgkmcnt({})\n v_mov_b32 v1, v3";
  EXPECT_EQ(WaveBench().Outcome(fmt::format(kCode, 1), 50), "0x32");
  EXPECT_EQ(WaveBench().Outcome(fmt::format(kCode, 2)), "missing wait");
}

TEST(Wave64, TheHalvesMeetInASharedRegister) {
  constexpr std::string_view kCode = R"(
      v_mov_b32 v16, v0 quad_perm:[0,1,2,3] row_mask:0xc
      v_mov_b32 v17, v0 quad_perm:[0,1,2,3] row_mask:0x3
      v_mov_b32 v1, v16 quad_perm:[0,1,2,3] row_mask:0x3
      v_mov_b32 v1, v17 quad_perm:[0,1,2,3] row_mask:0xc)";
  WaveBench bench;
  EXPECT_EQ(bench.Outcome(kCode), "register out of range");
  bench.executable.shared_vgprs = 8;
  const std::vector<Value> results = bench.Run(kCode);
  for (uint32_t lane = 0; lane < 64; ++lane) EXPECT_TRUE(results[lane] == Value{lane ^ 32}) << lane;
}

TEST(Wave64, EveryAluOpcodeRunsOnAnyOperands) {
  Random random(5);
  WaveBench bench(64, 50);
  bench.executable.vgprs = 248;
  bench.executable.shared_vgprs = 8;
  for (const isa::OpcodeInfo& info : isa::Opcodes()) {
    // Random operands name no known hardware register, and no place to jump to.
    const bool needs_more =
        info.Has(isa::kNameOnly | isa::kBranch) || info.name.contains("etreg") || info.name.contains("pc_b64");
    if (needs_more || !(isa::IsScalarAlu(info.encoding) || isa::IsVectorAlu(info.encoding))) continue;
    Bytes code;
    for (uint32_t trial = 0; trial < 8; ++trial) {
      isa::Encode(isa::RandomInstruction(info.opcode, random, /*wave64=*/true), code);
      isa::Encode({.opcode = isa::Opcode::kSDenormMode, .immediate = random.Between(0, 15)}, code);
    }
    isa::Encode({isa::Opcode::kSEndpgm}, code);
    EXPECT_NO_THROW(bench.Run(LoadProgram(bench.executable, code))) << info.name;
  }
}

TEST(OpenEnded, DecodesOnlyWhatIsReached) {
  const Program program = WaveBench().Load(R"(
      s_cbranch_execz skip
      s_getpc_b64 s[0:1]
      s_add_u32 s0, s0, 16
      s_addc_u32 s1, s1, 0
      s_setpc_b64 s[0:1]
      .long 0xffffffff
      skip: s_endpgm
      s_code_end
      .long 0xffffffff)");
  EXPECT_EQ(program.executable.code.size(), 28);
  EXPECT_EQ(program.Listing(),
            "    0: s_cbranch_execz 5  ; to 18\n    4: s_getpc_b64 s[0:1]\n    8: s_add_u32 s0, s0, 16\n"
            "    c: s_addc_u32 s1, s1, 0\n   10: s_setpc_b64 s[0:1]\n   18: s_endpgm\n");
}

// The first keeps scc in the lowest bit of the address, as ACO's does.
TEST(OpenEnded, FollowsFarJumps) {
  EXPECT_EQ(WaveBench().Outcome(R"(
      s_cmp_eq_u32 0, 0
      s_getpc_b64 s[0:1]
      s_addc_u32 s0, s0, 24
      s_addc_u32 s1, s1, 0
      s_bitcmp1_b32 s0, 0
      s_bitset0_b32 s0, 0
      s_setpc_b64 s[0:1]
      .long 0xffffffff
      v_mov_b32 v1, src_scc)"),
            "0x1");
  EXPECT_EQ(WaveBench().Outcome("s_getpc_b64 s[0:1]\n s_addk_i32 s0, 8\n s_setpc_b64 s[0:1]"),
            "unsupported instruction");
}

TEST(OpenEnded, AnInstructionIsRefusedOnlyWhenItIsRun) {
  const std::array<std::string_view, 3> rows[] = {
      {".long 0xffffffff", "illegal instruction", "unknown encoding"},
      {".long 0xd54b0001, 0x00080200", "illegal instruction", "constant bus"},
      {"s_code_end", "ran off the code", "padding"},
      {"s_branch -9", "ran off the code", "no instruction"},
      {"s_trap 2", "unsupported instruction", "s_trap"},
      {"v_cvt_i32_f32 v1, v0 clamp", "unsupported instruction", "v_cvt_i32_f32"},
      {"s_getreg_b32 s0, hwreg(HW_REG_STATUS)", "unsupported instruction", "s_getreg_b32"},
  };
  for (const auto& [instruction, check, cause] : rows) {
    WaveBench bench;
    EXPECT_EQ(bench.Outcome(fmt::format("s_cbranch_execnz past\n {}\n past: v_mov_b32 v1, 1", instruction)), "0x1");
    EXPECT_EQ(bench.Outcome(fmt::format("s_cbranch_execz past\n {}\n past:", instruction)), check);
    EXPECT_THAT(bench.message, testing::HasSubstr(cause));
  }
  EXPECT_EQ(WaveBench().Outcome("s_cbranch_execz 1\n v_mov_b32 v1, 0xbf800001"), "invalid kernel");
}

// Our own rules fail each with the check, and the hardware's give the value.
TEST(Foreign, KeepsOnlyTheRulesOfTheHardware) {
  const std::array<std::string_view, 3> rows[] = {
      {"s_cmp_eq_u32 s9, 0\n s_cbranch_scc1 0\n v_mov_b32 v1, 1", "poisoned branch", "0x1"},
      {"v_cmp_lt_i32 vcc, 0, v9\n s_and_saveexec_b64 s[0:1], vcc\n s_or_b64 exec, exec, s[0:1]\n v_mov_b32 v1, exec_hi",
       "poisoned branch", "0xffffffff"},
      {"ds_read_b32 v1, v9\n s_waitcnt 0", "poisoned address", "poison 0xffffffff"},
      {"ds_write_b8 v0, v0\n s_barrier\n v_mov_b32 v1, 1", "store not waited for", "0x1"},
      {"v_cmpx_gt_u32 64, v0\n s_cbranch_execz end\n s_barrier\n s_barrier\n v_mov_b32 v1, 1\n end:",
       "barrier cannot complete", "0x1"},
  };
  for (const auto& [assembly, check, value] : rows) {
    WaveBench bench(64, 128);
    EXPECT_EQ(bench.Outcome(assembly), value);
    bench.executable.foreign = false;
    EXPECT_EQ(bench.Outcome(assembly), check);
  }
}

// Lanes 0 to 39 have a load in flight into v2, and the others are active.
TEST(Foreign, ALoadIsPendingInItsOwnLanes) {
  const std::pair<std::string_view, bool> rows[] = {
      {"v_mov_b32 v2, 1\n v_mov_b32 v1, v2", false},
      {"v_readlane_b32 s0, v2, 40", false},
      {"v_readlane_b32 s0, v2, 39", true},
      {"s_or_saveexec_b64 s[0:1], -1\n v_cndmask_b32 v1, 0, v2, s[0:1]", false},
      {"s_or_saveexec_b64 s[0:1], -1\n v_cndmask_b32 v1, v2, 0, s[0:1]", true},
      {"s_mov_b64 exec, -1\n v_mov_b32 v16, v2", false},
      {"s_mov_b64 exec, -1\n v_mov_b32 v1, v2", true},
      {"s_mov_b64 exec, -1\n v_mov_b32 v2, 0", true},
      {"ds_read_u8 v2, v0\n s_waitcnt lgkmcnt(1)\n v_mov_b32 v1, v2", true},
      {"s_mov_b64 exec, -1\n s_waitcnt_lgkmcnt null, 0\n v_mov_b32 v1, v2", false},
      {"s_mov_b64 exec, -1\n s_waitcnt_vmcnt null, 0\n v_mov_b32 v1, v2", true},
      {"s_mov_b64 exec, -1\n s_wait_idle\n v_mov_b32 v1, v2", false},
  };
  for (const auto& [assembly, missing] : rows) {
    WaveBench bench;
    bench.executable.shared_vgprs = 8;
    const std::string outcome =
        bench.Outcome(fmt::format("v_cmpx_gt_u32 40, v0\n ds_read_u8 v2, v0\n s_not_b64 exec, exec\n {}", assembly));
    EXPECT_EQ(outcome == "missing wait", missing) << assembly << ": " << outcome;
  }
}

TEST(Foreign, AStoreThatIsNotWaitedForIsPoisonToOtherWaves) {
  constexpr std::string_view kCode =
      "v_lshlrev_b32 v2, 2, v0\n ds_write_b32 v2, v0 offset:8\n {}\n s_barrier\n v_xor_b32 v2, {}, v2\n ds_read_b32 "
      "v1, v2 offset:8\n s_waitcnt 0";
  EXPECT_EQ(WaveBench(64, 128).Outcome(fmt::format(kCode, "", 256), 40), "poison 0xffffffff");
  EXPECT_EQ(WaveBench(64, 128).Outcome(fmt::format(kCode, "s_waitcnt lgkmcnt(0)", 256), 40), "0x68");
  EXPECT_EQ(WaveBench(64, 128).Outcome(fmt::format(kCode, "s_barrier\n s_waitcnt lgkmcnt(0)", 256), 40), "0x68");
  EXPECT_EQ(WaveBench(64, 128).Outcome(fmt::format(kCode, "", 4), 100), "0x65");
}

TEST(Foreign, PoisonStaysOutOfWhatDoesNotDependOnIt) {
  // v8, v9, s8 and s9 are never written. v2 has 3 in its low half, and poison above.
  const std::pair<std::string_view, std::string_view> rows[] = {
      {"v_add_nc_u32_sdwa v1, v2, v0 src0_sel:WORD_0", "0x3"},
      {"v_add_nc_u32_sdwa v1, v2, v0 src0_sel:BYTE_2", "poison 0xffffffff"},
      {"v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE", "poison 0xffff00ff"},
      {"v_mov_b32_sdwa v1, sext(v2) dst_sel:BYTE_2 dst_unused:UNUSED_PAD src0_sel:WORD_1", "poison 0xff0000"},
      {"v_pk_add_u16 v1, v2, v0", "poison 0xffff0000"},
      {"v_pk_add_u16 v1, v2, v2 op_sel_hi:[0,0]", "0x60006"},
      {"v_pack_b32_f16 v1, v2, v2", "0x30003"},
      {"v_fma_mix_f32 v1, v2, 0, 1.0 op_sel_hi:[1,0,0]", "0x3f800000"},
      {"v_cvt_pkrtz_f16_f32 v1, 1.0, v9", "poison 0xffff0000"},
      {"v_cvt_f32_ubyte0 v1, v2", "0x40400000"},
      {"v_cvt_f32_ubyte2 v1, v2", "poison 0xffffffff"},
      {"v_perm_b32 v1, v9, v2, 0x0c000100", "0x30003"},
      {"v_alignbyte_b32 v1, v2, 0, 2", "0x30000"},
      {"v_bfi_b32 v1, 15, v2, 0", "0x3"},
      {"v_lshl_or_b32 v1, v2, 16, 1", "0x30001"},
      {"v_and_or_b32 v1, v2, 1, 4", "0x5"},
      {"v_lshlrev_b32 v1, v2, 1", "0x8"},
      {"v_sub_nc_u32 v1, v9, v9", "0x0"},
      {"v_sub_nc_u32 v1, v9, v8", "poison 0xffffffff"},
      {"v_mul_lo_u32 v1, v9, 0", "0x0"},
      {"v_cmp_ne_u32 vcc, 0, v2\n v_cndmask_b32 v1, v9, 1, vcc", "0x1"},
      {"v_cmp_ne_u32 vcc, 3, v2\n v_cndmask_b32 v1, 0, 1, vcc", "poison 0x1"},
      {"v_cmp_class_f32 vcc, -1, v2\n v_cndmask_b32 v1, 0, 1, vcc", "0x1"},
      {"v_cmp_class_f32 vcc, -1, v9\n v_cndmask_b32 v1, 0, 1, vcc", "poison 0x1"},
      {"v_cmp_class_f32 vcc, v2, 3\n v_cndmask_b32 v1, 0, 1, vcc", "poison 0x1"},
      {"v_mov_b32 v1, v9 row_shr:1 bound_ctrl:1", "0x0"},
      {"v_writelane_b32 v9, 5, 63\n v_readlane_b32 s0, v9, 63\n v_mov_b32 v1, s0", "0x5"},
      {"v_mbcnt_hi_u32_b32 v1, s9, 7", "0x7"},
      {"v_mbcnt_lo_u32_b32 v1, -1, v2", "poison 0xffff0000"},
      {"v_mbcnt_hi_u32_b32 v1, -1, v2", "poison 0xffff0000"},
      {"v_bcnt_u32_b32 v1, 7, v2\n v_and_b32 v1, 0xffff, v1", "0x6"},
      {"v_bcnt_u32_b32 v1, 7, v2", "poison 0xffff0000"},
      {"v_bcnt_u32_b32 v1, v2, 7", "poison 0xffffffff"},
      {"v_sad_u8 v1, 9, 4, v2", "poison 0xffff0000"},
      {"v_sad_u8 v1, v2, 4, 0", "poison 0xffffffff"},
      {"v_sad_u8 v1, 9, 4, v2 clamp", "poison 0xffffffff"},
      {"v_mqsad_u32_u8 v[10:13], 9, 4, v[2:5]\n v_mov_b32 v1, v10", "poison 0xffff0000"},
      {"v_mqsad_u32_u8 v[10:13], 9, 4, v[2:5]\n v_and_b32 v1, 0xffff, v10", "0x8"},
      {"v_mqsad_u32_u8 v[10:13], 9, v2, v[2:5]\n v_mov_b32 v1, v10", "poison 0xffffffff"},
      {"s_xor_b32 s0, s9, s9\n v_mov_b32 v1, s0", "0x0"},
      {"s_or_b32 s0, s9, 4\n s_cmp_lg_u32 s0, 0\n v_mov_b32 v1, src_scc", "0x1"},
      {"s_mov_b32 s8, 6\n s_xor_b32 s8, s8, s9\n s_xor_b32 s9, s8, s9\n s_xor_b32 s8, s8, s9\n v_mov_b32 v1, s9",
       "0x6"},
      {"s_mov_b32 s8, 6\n s_xor_b32 s8, s8, s9\n s_xor_b32 s9, s8, s9\n s_xor_b32 s8, s8, s9\n v_mov_b32 v1, s8",
       "poison 0xffffffff"},
      {"s_mov_b32 m0, 99\n v_movrels_b32 v1, v0", "poison 0xffffffff"},
  };
  for (const auto& [assembly, outcome] : rows) {
    EXPECT_EQ(WaveBench().Outcome(fmt::format("v_add_nc_u16 v2, 1, 2\n {}", assembly)), outcome) << assembly;
  }
  EXPECT_EQ(WaveBench(32, 32).Outcome("v_mov_b32 v1, exec_hi"), "0x0");
  EXPECT_EQ(WaveBench(32, 32).Outcome("s_mov_b32 vcc_lo, 0\n v_mov_b32 v1, src_vccz"), "0x1");
  // ACO keeps the lane masks of a wave of 32 in any scalar register.
  EXPECT_EQ(WaveBench(32, 32).Outcome("v_cmp_eq_u32 m0, 0, v0\n v_cndmask_b32 v1, 4, 5, m0"), "0x5");
}

TEST(Foreign, UnwrittenRegistersHoldSeededGarbage) {
  for (const std::string_view assembly : {"", "v_mov_b32 v1, s9"}) {
    WaveBench bench;
    const uint64_t first = bench.Run(assembly)[40].bits;
    EXPECT_EQ(bench.Run(assembly)[40].bits, first);
    ++bench.seed;
    EXPECT_NE(bench.Run(assembly)[40].bits, first);
  }
}

class Tracer final : public Observer {
 public:
  void Before(const Wave& wave, const Step& step) override {
    for (const RegisterId id : wave.machine.program.Reads(step)) trace += RegisterName(id) + " ";
  }
  void After(const Wave& wave, const Step& step) override {
    for (const RegisterId id : wave.machine.program.Writes(step)) {
      trace += "> " + RegisterName(id) +
               (id >= kFirstVgprId ? fmt::format("={} ", wave.ReadVgpr(id - kFirstVgprId, 63).bits) : " ");
    }
    trace += "; ";
  }

  std::string trace;
};

TEST(Foreign, AnObserverSeesEachStepOnce) {
  Tracer tracer;
  WaveBench bench;
  bench.observer = &tracer;
  bench.Run("s_add_u32 s0, 1, 2\n v_add_co_u32 v1, vcc, s0, v0");
  EXPECT_EQ(tracer.trace, "> s0 > src_scc ; s0 v0 > v1=66 > vcc_lo > vcc_hi ; ; ; ");
}

}  // namespace
}  // namespace shrike::emulator
