#include "tests/compiler/emulator/judge/judge.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "compiler/emulator/emulator.h"
#include "compiler/isa/encoder.h"
#include "runtime/base/file.h"
#include "runtime/image/layout.h"
#include "tests/compiler/emulator/judge/inputs.h"
#include "tests/compiler/isa/llvm.h"

namespace shrike::emulator::judge {
namespace {

constexpr uint32_t kGroupSize = 64;
constexpr uint32_t kSlots = 128;
constexpr uint32_t kScratchBytes = 128;

struct Source {
  std::string_view file;
  bool uniform;
  // For gfx1030.
  std::string_view flags = {};
};

constexpr Source kSources[] = {
    {"integers", false},
    {"integers", true},
    {"integers", true, "-mllvm -global-isel"},
    {"comparisons", false},
    {"comparisons", true},
    {"floats", false},
    {"control", false},
    {"control", true},
    {"control", true, "-mllvm -amdgpu-s-branch-bits=6"},
    {"memory", false, "-mllvm -amdgpu-atomic-optimizer-strategy=None"},
    {"memory", true},
    {"lanes", false, "-mllvm -amdgpu-atomic-optimizer-strategy=DPP"},
    {"images", false},
};

// No packed math, SDWA or DPP arithmetic, which our subset lacks, and scratch that needs no setting up.
constexpr std::string_view kGpuFlags =
    "-O2 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -munsafe-fp-atomics -fno-slp-vectorize "
    "-mllvm -amdgpu-sdwa-peephole=0 -mllvm -amdgpu-dpp-combine=0 "
    "-Xclang -target-feature -Xclang +architected-flat-scratch";

std::string ReadSource(std::string_view name) {
  const std::string path = fmt::format("tests/compiler/emulator/judge/{}.cl", name);
  return fmt::format("#line 1 \"{}\"\n{}", path, DecodeText(ReadFile(path).value()));
}

// From our launch ABI to LLVM's: the arguments, which are our push constants, in s[0:1], and the workgroup in s2.
Bytes Prologue() {
  Bytes code;
  isa::Encode({isa::Opcode::kSMovB64, isa::Sgpr(0), {isa::Sgpr(abi::sgpr::kPushConstants)}}, code);
  isa::Encode({isa::Opcode::kSMovB32, isa::Sgpr(2), {isa::Sgpr(abi::sgpr::kWorkgroupId)}}, code);
  return code;
}

// LLVM's far branch adds the high word of its distance as a literal, even though that is 0 or -1. Our decoder refuses a
// needless literal, so this makes it an inline constant and an s_nop.
void ShortenFarBranches(Bytes& code) {
  constexpr uint64_t kAddcMask = 0xff80ff00, kAddcOfLiteral = 0x8200ff00, kNop = 0xbf800000;
  constexpr uint8_t kZero = 128, kMinusOne = 193;
  for (size_t offset = 0; offset + 8 <= code.size(); offset += 4) {
    const auto literal = static_cast<int32_t>(LoadBits(code, offset + 4, 4));
    if ((LoadBits(code, offset, 4) & kAddcMask) != kAddcOfLiteral || (literal != 0 && literal != -1)) continue;
    code[offset + 1] = literal == 0 ? kZero : kMinusOne;
    StoreBits(code, offset + 4, 4, kNop);
  }
}

void Compile(const Source& source, std::vector<CompiledKernel>& kernels) {
  const std::string text = ReadSource("prelude") + ReadSource(source.file);
  const std::string clang = fmt::format(
      "clang-19 -x cl -Werror -Xclang -fpreserve-vec3-type -DUNIFORM={:d} -DGROUP_SIZE={} -DSLOTS={} -DCASE_BYTES={} "
      "in",
      source.uniform, kGroupSize, kSlots, kCaseBytes);
  const std::string library = fmt::format("{}/host{}.so", testing::TempDir(), kernels.size());
  isa::RunTool(fmt::format("{} -O0 -shared -fPIC -lm -fuse-ld=lld -o '{}'", clang, library), text);
  void* host = dlopen(library.c_str(), RTLD_NOW);
  ASSERT_NE(host, nullptr) << dlerror();

  Bytes code = isa::RunTool(fmt::format("{} {} {} -c -o object && llvm-objcopy-19 -O binary -j .text object out", clang,
                                        kGpuFlags, source.flags),
                            text);
  ShortenFarBranches(code);
  std::istringstream symbols(DecodeText(isa::RunTool("llvm-nm-19 -P -t d object | grep ' T ' > out", "")));
  std::string name;
  char section = 0;
  for (size_t start = 0, size = 0; symbols >> name >> section >> start >> size;) {
    CompiledKernel kernel = {
        fmt::format("{}.cl, {}{} {}", source.file, source.uniform ? "uniform " : "", name, source.flags),
        source.uniform, Prologue()};
    kernel.code.insert(kernel.code.end(), &code[start], &code[start] + size);
    kernel.host = reinterpret_cast<decltype(kernel.host)>(dlsym(host, name.c_str()));
    ASSERT_NE(kernel.host, nullptr) << name;
    kernels.push_back(std::move(kernel));
  }
}

enum Memory : MemoryId { kResults, kOwnMemory, kOperands, kTexels };

void AddImage(Case& launch, Memory memory, std::string_view format, ImageState state) {
  state.format = image::FindFormat(format)->format;
  launch.descriptors.push_back({.binding = static_cast<uint32_t>(launch.descriptors.size()),
                                .memory = memory,
                                .size = static_cast<uint32_t>(image::ImageBytes(state)),
                                .image = state,
                                .sampler = SamplerState()});
}

Case MakeLaunch(uint32_t cases, bool uniform) {
  Case launch = {.workgroups = {uniform ? cases : cases / kGroupSize, 1, 1}};
  AddImage(launch, kTexels, "R32_SFLOAT", {.extent = {16, 8, 1}, .layers = 2, .levels = 4});
  AddImage(launch, kOwnMemory, "R32_UINT", {.extent = {kCaseBytes / 4, kCases, 1}});
  AddImage(launch, kOwnMemory, "R32G32B32A32_UINT", {.extent = {kCaseBytes / 16, kCases, 1}});
  launch.contents = {Bytes(cases * kSlots * 8), Operands(), Operands(), Texels(launch.descriptors[0].size / 4)};
  // LLVM may load the arguments with one wider access.
  const uint64_t arguments[8] = {MemoryAddress(kResults), MemoryAddress(kOwnMemory), MemoryAddress(kOperands),
                                 abi::WindowAddress(abi::Window::kDescriptors), MemoryAddress(kTexels)};
  launch.push_constants = launch.AddMemory(Bytes(sizeof(arguments)));
  std::memcpy(launch.contents.back().data(), arguments, sizeof(arguments));
  return launch;
}

// A short launch, which shows most differences, and then the whole.
const std::array<Case, 2>& Launches(bool uniform) {
  static const std::array<Case, 2> launches[] = {{MakeLaunch(kGroupSize, false), MakeLaunch(kCases, false)},
                                                 {MakeLaunch(kGroupSize, true), MakeLaunch(kCases, true)}};
  return launches[uniform];
}

std::string DescribeCase(size_t number) {
  std::string text = fmt::format("case {}, whose operands are", number);
  for (const uint32_t size : {2, 4, 8}) {
    const auto operand = [&](uint32_t index) { return LoadBits(Operands(), number * kCaseBytes + index * size, size); };
    text += fmt::format(" ({:#x}, {:#x}, {:#x})", operand(4), operand(5), operand(6));
  }
  return text;
}

}  // namespace

const std::vector<CompiledKernel>& Kernels() {
  static const std::vector<CompiledKernel> all = [] {
    std::vector<CompiledKernel> kernels;
    for (const Source& source : kSources) Compile(source, kernels);
    return kernels;
  }();
  return all;
}

Judge::Judge(const CompiledKernel& kernel) : uniform_(kernel.uniform), slots_(kCases * kSlots), memory_(Operands()) {
  kernel.host(slots_.data(), memory_.data(), Operands().data(), nullptr, Launches(uniform_)[0].contents[kTexels].data(),
              kCases);
}

std::optional<std::string> Judge::FindDifference(const Bytes& code) const {
  for (const Case& launch : Launches(uniform_)) {
    if (std::optional<std::string> difference = FindDifferenceIn(launch, code)) return difference;
  }
  return std::nullopt;
}

std::optional<std::string> Judge::FindDifferenceIn(const Case& launch, const Bytes& code) const {
  const size_t cases = launch.contents[kResults].size() / (kSlots * 8);
  const EmulatorRun run = Run({.code = code,
                               .workgroup_size = {uniform_ ? 1 : kGroupSize, 1, 1},
                               .vgprs = 64,
                               .sgprs = abi::kMaxSgprs,
                               .lds_bytes = uniform_ ? 0 : kGroupSize * kCaseBytes,
                               .scratch_bytes = kScratchBytes,
                               .spill_bytes = kScratchBytes,
                               .bindings = {{0, 0}, {0, 1}, {0, 2}}},
                              launch, {.fuel = 256 * cases});
  if (run.fault) return fmt::format("{}: {}", run.fault->check, run.fault->message);
  if (!std::ranges::all_of(run.poison, &Bytes::empty)) return "poison was stored";

  const uint8_t* results = run.contents[kResults].data();
  const Slot* slots = slots_.data();
  for (size_t i = 0; i < cases * kSlots; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, results + 8 * i, 8);
    const Slot& slot = slots[i];
    if ((bits & slot.mask) < slot.least || (bits & slot.mask) > slot.most) {
      return fmt::format("`{}` is {:#x}, not {:#x} to {:#x}, in {}", slot.expression, bits, slot.least, slot.most,
                         DescribeCase(i / kSlots));
    }
  }
  for (size_t number = 0; number < cases; ++number) {
    const size_t start = number * kCaseBytes;
    if (std::memcmp(&run.contents[kOwnMemory][start], &memory_[start], kCaseBytes) != 0) {
      return "memory differs in " + DescribeCase(number);
    }
  }
  return std::nullopt;
}

}  // namespace shrike::emulator::judge
