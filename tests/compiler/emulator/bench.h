// A small launch to run hand-written code on.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/emulator/emulator.h"

namespace shrike::emulator {

using Words = std::vector<uint32_t>;

Bytes ToBytes(const Words& words);
Words ToWords(ByteSpan bytes);
Words Tabulate(uint32_t count, const std::function<uint32_t(uint32_t)>& function);

// One workgroup, with a buffer of a word for each invocation as memory 0 and as the kernel's first binding.
struct Bench {
  explicit Bench(uint32_t invocations = 32);

  // Runs the assembly as it stands.
  EmulatorRun RunExactly(std::string_view assembly);
  // Runs it with the buffer's address in s[12:13] and four times the invocation's index in v4, then stores v5 there.
  EmulatorRun Run(std::string_view assembly);
  // The buffer after Run. The test fails on a fault or poison.
  Words Results(std::string_view assembly);
  // The check that Run breaks, or nothing.
  std::string FailedCheck(std::string_view assembly);

  abi::Kernel kernel;
  Case launch;
  EmulatorOptions options = {.fuel = 1000};
};

}  // namespace shrike::emulator
