#include "tests/compiler/emulator/bench.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/compiler/isa/llvm.h"

namespace shrike::emulator {

Bytes ToBytes(const Words& words) {
  const ByteSpan bytes = AsBytes(words);
  return {bytes.begin(), bytes.end()};
}

Words ToWords(ByteSpan bytes) {
  return Tabulate(bytes.size() / 4, [&](uint32_t i) { return LoadBits(bytes, 4 * i, 4); });
}

Words Tabulate(uint32_t count, const std::function<uint32_t(uint32_t)>& function) {
  Words words;
  for (uint32_t i = 0; i < count; ++i) words.push_back(function(i));
  return words;
}

Bench::Bench(uint32_t invocations)
    : kernel{.workgroup_size = {invocations, 1, 1},
             .vgprs = 32,
             .sgprs = 48,
             .lds_bytes = 512,
             .scratch_bytes = 32,
             .spill_bytes = 8,
             .bindings = {{0, 0}}} {
  launch.descriptors.push_back({.memory = launch.AddMemory(Bytes(4 * invocations)), .size = 4 * invocations});
}

EmulatorRun Bench::RunExactly(std::string_view assembly) {
  kernel.code = isa::AssembleWithLlvm(assembly);
  return emulator::Run(kernel, launch, options);
}

EmulatorRun Bench::Run(std::string_view assembly) {
  return RunExactly(fmt::format(R"(
      s_load_dwordx2 s[12:13], s[0:1], 0
      v_lshlrev_b32 v4, 2, v3
      s_waitcnt lgkmcnt(0)
      {}
      s_waitcnt vmcnt(0) lgkmcnt(0)
      global_store_dword v4, v5, s[12:13]
      s_endpgm)",
                                assembly));
}

Words Bench::Results(std::string_view assembly) {
  const EmulatorRun run = Run(assembly);
  EXPECT_FALSE(run.fault) << run.fault->message;
  EXPECT_THAT(run.poison[0], testing::Each(0)) << assembly;
  return ToWords(run.contents[0]);
}

std::string Bench::FailedCheck(std::string_view assembly) { return Run(assembly).fault.value_or(Fault()).check; }

}  // namespace shrike::emulator
