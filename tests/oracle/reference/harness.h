// Runs small shaders on the reference interpreter, and shows what the envelope holds as text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "oracle/reference/reference.h"

namespace shrike::oracle {

// Validated. GLSL gets a version line and the extensions that the tests use.
SpirvProgram FromGlsl(Stage stage, std::string_view text);
SpirvProgram FromAssembly(std::string_view text);

struct Ran {
  Case launch;
  FirstRun run;

  // A word that is exact, "~" if it is bounded, or "?" if a later run may put anything there.
  std::string Word(MemoryId memory, uint32_t offset) const;
  // The same for an exact float.
  std::string Float(MemoryId memory, uint32_t offset) const;
  // Words from the start of a memory, with spaces between.
  std::string Words(MemoryId memory, uint32_t count) const;
};

Ran RunCase(const SpirvProgram& program, Case launch, const RunOptions& options = {});

// Adds a buffer of zeros at the next binding of set 0.
Descriptor& AddBuffer(Case& launch, uint32_t bytes);

// The body of a compute shader, and what it leaves in its two buffers of words, `o` and `p`. It can use `i`, the
// global invocation's number, and `maybe`, which is nominally false and cannot be decided.
struct ComputeTest {
  std::string_view body;
  // The first words of `o`; then, after " | ", any of `p`.
  std::string_view expected;
  std::string_view cause;
  std::string_view declarations;
  uint32_t invocations = 4;
  uint32_t workgroups = 1;
  uint32_t subgroup_size = kDefaultSubgroupSize;
  Precision precision = Precision::kOurs;
  DeviceTraits device;
  bool keeps_infinities = false;
};

SpirvProgram ComputeProgram(const ComputeTest& test);
Ran RunCompute(const ComputeTest& test);
void ExpectAll(std::initializer_list<ComputeTest> tests);

}  // namespace shrike::oracle
