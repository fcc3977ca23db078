// An outside judge: LLVM's gfx1030 code must compute on the emulator what the same source computes on the host.
#include <dlfcn.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/file.h"
#include "runtime/base/random.h"
#include "tests/compiler/emulator/bench.h"
#include "tests/compiler/isa/llvm.h"

namespace shrike::emulator {
namespace {

constexpr uint32_t kInvocations = 1000;

// The arguments of one call, and what it leaves.
struct alignas(16) Call {
  std::array<uint32_t, 16> memory;
  uint64_t a;
  uint64_t b;
  uint64_t result;

  bool operator==(const Call&) const = default;
};

// Calls a function by LLVM's convention: arguments from v0, the return address in s[30:31], the stack in s32.
constexpr std::string_view kCaller = R"(
    s_load_dwordx2 s[34:35], s[0:1], 0
    v_mul_u32_u24 v200, 96, v3
    s_waitcnt lgkmcnt(0)
    global_load_dwordx4 v[0:3], v200, s[34:35] offset:64
    v_add_nc_u32 v4, s34, v200
    v_mov_b32 v5, s35
    s_mov_b32 s32, 0
    s_getpc_b64 s[30:31]
    s_add_u32 s30, s30, 8
    s_branch {}
    global_store_dwordx2 v200, v[0:1], s[34:35] offset:80
    s_endpgm
    {})";

uint64_t RandomArgument(Random& random) {
  const auto word = [&]() -> uint64_t {
    const float small = static_cast<float>(random.Between(-4000, 4000)) / 8;
    return random.Pick<uint32_t>({static_cast<uint32_t>(random.Next()), static_cast<uint32_t>(random.Between(-40, 40)),
                                  std::bit_cast<uint32_t>(small), random.Below(8) << 29, 0x7f800000, 0x7fffffff});
  };
  if (random.OneIn(3))
    return random.OneIn(2) ? random.Next() : std::bit_cast<uint64_t>(random.Between(-999, 999) / 4.0);
  const uint64_t high = word();
  return high << 32 | word();
}

std::vector<Call> RandomCalls() {
  Random random(4);
  std::vector<Call> calls(kInvocations);
  for (Call& call : calls) {
    for (uint32_t& word : call.memory) word = random.Next();
    call.a = RandomArgument(random);
    call.b = random.OneIn(20) ? call.a : RandomArgument(random);
  }
  return calls;
}

std::vector<Call> Emulate(const std::string& assembly, const std::string& function, std::vector<Call> calls) {
  Bench bench(kInvocations);
  bench.kernel.vgprs = abi::kMaxVgprs;
  bench.kernel.sgprs = abi::kMaxSgprs;
  bench.kernel.scratch_bytes = bench.kernel.spill_bytes = 64;
  bench.options = {};
  Bytes& memory = bench.launch.contents[0];
  memory.resize(calls.size() * sizeof(Call));
  std::memcpy(memory.data(), calls.data(), memory.size());
  const EmulatorRun run = bench.RunExactly(fmt::format(kCaller, function, assembly));
  EXPECT_FALSE(run.fault) << run.fault->message;
  EXPECT_EQ(std::ranges::count(run.poison[0], 0), std::ssize(run.poison[0]));
  std::memcpy(calls.data(), run.contents[0].data(), memory.size());
  return calls;
}

TEST(LlvmCode, AgreesWithTheHost) {
  const std::string source = DecodeText(ReadFile("tests/compiler/emulator/llvm_functions.cl").value());
  const std::string clang = "clang-19 -x cl -Werror in -o out ";
  const std::string assembly = DecodeText(isa::RunTool(
      clang + "-O2 -S -target amdgcn -mcpu=gfx1030 -nogpulib -fno-slp-vectorize -mllvm -amdgpu-sdwa-peephole=0 "
              "-mllvm -amdgpu-atomic-optimizer-strategy=None -Xclang -target-feature -Xclang +enable-flat-scratch && "
              "sed -i '/amd_amdgpu_isa/d; /[.]globl/d' out",
      source));
  isa::RunTool(clang + "-O0 -shared -fPIC -lm -fuse-ld=lld && cp out host.so", source);
  void* host = dlopen((testing::TempDir() + "/host.so").c_str(), RTLD_NOW);
  ASSERT_NE(host, nullptr) << dlerror();

  uint32_t functions = 0;
  constexpr std::string_view kOpening = "\nFUNCTION(";
  for (size_t at = source.find(kOpening); at != std::string::npos; at = source.find(kOpening, at), ++functions) {
    at += kOpening.size();
    const std::string name = source.substr(at, source.find(')', at) - at);
    SCOPED_TRACE(name);
    const auto function = reinterpret_cast<uint64_t (*)(uint64_t, uint64_t, uint32_t*)>(dlsym(host, name.c_str()));
    std::vector<Call> expected = RandomCalls();
    const std::vector<Call> actual = Emulate(assembly, name, expected);
    for (Call& call : expected) call.result = function(call.a, call.b, call.memory.data());
    const auto wrong = std::ranges::mismatch(expected, actual).in1;
    EXPECT_TRUE(wrong == expected.end()) << fmt::format("a = {:#x}, b = {:#x}", wrong->a, wrong->b);
  }
  EXPECT_GT(functions, 10U);
  dlclose(host);
}

}  // namespace
}  // namespace shrike::emulator
