// The launch ABI: initial registers, windows and stages.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/compiler/emulator/bench.h"

namespace shrike::emulator {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr uint32_t kStride = LocationOffset(1);

// Location 0 of record I holds `first` + I, or 0 if `first` is.
RecordTable AddRecords(Case& launch, uint32_t count, uint32_t first = 0) {
  Bytes bytes(count * kStride);
  for (uint32_t i = 0; i < count && first != 0; ++i) StoreBits(bytes, i * kStride + LocationOffset(0), 4, first + i);
  return {launch.AddMemory(bytes), kStride};
}

Words Column(const EmulatorRun& run, const std::optional<RecordTable>& table, uint32_t offset = LocationOffset(0)) {
  EXPECT_FALSE(run.fault) << run.fault->message;
  const Bytes& bytes = run.contents[table->memory];
  return Tabulate(bytes.size() / table->stride,
                  [&](uint32_t i) { return LoadBits(bytes, i * table->stride + offset, 4); });
}

Bench StageBench(Stage stage, uint32_t invocations) {
  Bench bench;
  bench.kernel.stage = bench.launch.stage = stage;
  bench.launch.invocations = invocations;
  bench.launch.inputs = AddRecords(bench.launch, invocations, 100);
  bench.launch.outputs = AddRecords(bench.launch, invocations);
  return bench;
}

// Puts the window's address in s[20:21].
std::string Select(abi::Window window) {
  return fmt::format("s_mov_b32 s20, 0\n s_mov_b32 s21, {:#x}\n", abi::WindowAddress(window) >> 32);
}

TEST(Launch, ComputeIds) {
  Bench bench(36);
  bench.kernel.workgroup_size = {3, 4, 3};
  EXPECT_EQ(bench.Results("v_lshl_or_b32 v5, v1, 4, v0\n v_lshl_or_b32 v5, v2, 8, v5\n v_lshl_or_b32 v5, s7, 12, v5"),
            Tabulate(36, [](uint32_t i) { return i % 3 | i / 3 % 4 << 4 | i / 12 << 8 | i / 32 << 12; }));

  bench = Bench(1);
  bench.launch.workgroups = {2, 1, 3};
  bench.launch.print_log = RecordTable{bench.launch.AddMemory(Bytes(6 * kPrintLogBytes)), kPrintLogBytes};
  const std::string log = Select(abi::Window::kPrintLog) + R"(
      v_lshl_or_b32 v5, s6, 4, s4
      v_lshl_or_b32 v5, s10, 8, v5
      global_store_dword v3, v5, s[20:21]
      global_load_dword v5, v3, s[20:21])";
  EXPECT_THAT(Column(bench.Run(log), bench.launch.print_log, 0), ElementsAre(0x300, 0x301, 0x310, 0x311, 0x320, 0x321));
  bench.launch.print_log.reset();
  EXPECT_THAT(bench.Results(log), Each(0));
}

TEST(Launch, ConstantsAndDescriptors) {
  Bench bench(3);
  bench.kernel.constant_data = ToBytes({7, 8, 9});
  EXPECT_THAT(bench.Results(Select(abi::Window::kConstantData) + "global_load_dword v5, v4, s[20:21]"),
              ElementsAre(7, 8, 9));
  bench.launch.push_constants = bench.launch.AddMemory(ToBytes({4, 5, 6}));
  EXPECT_THAT(bench.Results("global_load_dword v5, v4, s[2:3]"), ElementsAre(4, 5, 6));

  const MemoryId memory = bench.launch.AddMemory(ToBytes({10, 11, 12}));
  bench.launch.descriptors.push_back({.set = 2, .element = 0, .memory = memory, .offset = 4, .size = 8});
  bench.launch.descriptors.push_back({.set = 2, .element = 1, .memory = memory, .offset = 8, .size = 4});
  bench.kernel.bindings.push_back({2, 0});
  static_assert(abi::DescriptorHandle(1, 2, 3) == 3 * 128 + 64);
  const std::string fetch =
      "v_lshl_add_u32 v6, v0, 7, 64\n global_load_dwordx3 v[6:8], v6, s[0:1]\n s_waitcnt vmcnt(0)\n";
  EXPECT_THAT(bench.Results(fetch + "v_mov_b32 v5, v8"), ElementsAre(8, 4, 0));
  EXPECT_THAT(bench.Results(fetch + "s_mov_b32 exec_lo, 3\n global_load_dword v5, v[6:7], off"),
              ElementsAre(11, 12, 0));
  EXPECT_EQ(bench.FailedCheck(fetch + "global_load_dword v5, v[6:7], off"), "out of bounds");
}

TEST(Launch, AFragmentReadsItsQuad) {
  Bench bench = StageBench(Stage::kFragment, 40);
  const EmulatorRun run = bench.RunExactly(R"(
      v_xor_b32 v2, 0x3000, v0
      global_load_dword v2, v2, s[4:5] offset:256
      s_waitcnt vmcnt(0)
      global_store_dword v0, v2, s[6:7] offset:256
      s_endpgm)");
  EXPECT_EQ(Column(run, bench.launch.outputs), Tabulate(40, [](uint32_t i) { return 100 + (i ^ 3); }));
  EXPECT_EQ(bench.RunExactly("global_store_dword v0, v0, s[4:5]").fault.value().check, "read-only memory");
  EXPECT_EQ(bench.RunExactly("global_store_dword v0, v0, s[6:7] offset:272").fault.value().check, "out of bounds");
}

TEST(Launch, AGoodAccessExcusesNoLaterOne) {
  const auto failed_check = [](uint32_t records, std::string_view assembly) {
    Bench bench = StageBench(Stage::kVertex, records);
    bench.launch.invocations = 3;
    const std::string code =
        fmt::format("v_mov_b32 v1, 0\n global_load_dword v2, v1, s[4:5]\n {}\n s_endpgm", assembly);
    return bench.RunExactly(code).fault.value_or(Fault()).check;
  };
  const std::string_view next_record = "v_add_nc_u32 v0, 4096, v0\n global_load_dword v2, v0, s[4:5]";
  EXPECT_EQ(failed_check(3, "global_load_dword v2, v0, s[4:5] offset:268"), "");
  EXPECT_EQ(failed_check(3, "global_store_dword v0, v0, s[4:5]"), "read-only memory");
  // Past a record, past the group, and past the table.
  EXPECT_EQ(failed_check(4, "global_load_dword v2, v0, s[4:5] offset:269"), "out of bounds");
  EXPECT_EQ(failed_check(4, next_record), "out of bounds");
  EXPECT_EQ(failed_check(2, "global_load_dword v2, v0, s[4:5]"), "out of bounds");
}

TEST(Launch, APatchIsAGroup) {
  Bench bench = StageBench(Stage::kTessControl, 6);
  bench.launch.invocations_per_primitive = 3;
  bench.launch.vertices_per_primitive = 2;
  bench.launch.vertex_inputs = AddRecords(bench.launch, 4, 20);
  bench.launch.patch_outputs = AddRecords(bench.launch, 2);
  const EmulatorRun run = bench.RunExactly(Select(abi::Window::kVertexInputs) + R"(
      v_add_nc_u32 v1, 4096, v1
      global_load_dword v2, v1, s[20:21] offset:256
      s_waitcnt vmcnt(0)
      global_store_dword v0, v2, s[6:7] offset:256
      s_waitcnt_vscnt null, 0
      s_barrier
      v_mov_b32 v1, 2 * 4096
      global_load_dword v2, v1, s[6:7] offset:256
      s_waitcnt vmcnt(0)
      v_mov_b32 v1, 0
      )" + Select(abi::Window::kPatchOutputs) +
                                           "global_store_dword v1, v2, s[20:21] offset:256\n s_endpgm");
  EXPECT_THAT(Column(run, bench.launch.outputs), ElementsAre(21, 21, 21, 23, 23, 23));
  EXPECT_THAT(Column(run, bench.launch.patch_outputs), ElementsAre(21, 23));
}

TEST(Launch, GeometryEmitsAndCuts) {
  Bench bench = StageBench(Stage::kGeometry, 2);
  bench.launch.vertices_per_primitive = 3;
  bench.launch.max_emitted_vertices = 2;
  bench.launch.vertex_inputs = AddRecords(bench.launch, 6, 20);
  bench.launch.emitted = AddRecords(bench.launch, 4);
  const std::string store = Select(abi::Window::kVertexInputs) + R"(
      global_load_dword v2, v1, s[20:21] offset:256
      s_waitcnt vmcnt(0)
      global_store_dword v0, v2, s[6:7] offset:256
      )";
  const std::string wait = "s_waitcnt_vscnt null, 0\n";
  const std::string emit = "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 2)\n";
  const std::string cut = "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 1)\n";
  const EmulatorRun run =
      bench.RunExactly(store + wait + cut + emit + "s_mov_b32 exec_lo, 2\n" + cut + emit + "s_endpgm");
  EXPECT_THAT(Column(run, bench.launch.outputs, slot::kEmittedCount), ElementsAre(1, 2));
  EXPECT_THAT(Column(run, bench.launch.emitted), ElementsAre(20, 0, 23, 23));
  EXPECT_THAT(Column(run, bench.launch.emitted, slot::kStream), ElementsAre(2, 0, 2, 2));
  EXPECT_THAT(Column(run, bench.launch.emitted, slot::kEndsPrimitive), ElementsAre(0, 0, 2, 0));
  EXPECT_EQ(bench.RunExactly(store + emit).fault.value().check, "store not waited for");
  EXPECT_EQ(bench.RunExactly(emit + emit + emit).fault.value().check, "bad message");
}

}  // namespace
}  // namespace shrike::emulator
