#include "tests/oracle/reference/harness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "runtime/source/glsl.h"
#include "runtime/source/spirv.h"

namespace shrike::oracle {
namespace {

constexpr std::string_view kPrelude = R"(#version 460
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_clustered : enable
#extension GL_KHR_shader_subgroup_quad : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
#extension GL_KHR_shader_subgroup_shuffle_relative : enable
#extension GL_KHR_shader_subgroup_vote : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_buffer_reference2 : enable
#extension GL_EXT_debug_printf : enable
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_EXT_maximal_reconvergence : enable
#extension GL_EXT_nonuniform_qualifier : enable
#extension GL_EXT_null_initializer : enable
#extension GL_EXT_shared_memory_block : enable
#define maybe (sqrt(4.0 * float(gl_SubgroupSize / gl_SubgroupSize)) < 2.0)
)";

template <typename T>
T Must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

uint32_t CountWords(std::string_view text) { return text.empty() ? 0 : std::ranges::count(text, ' ') + 1; }

}  // namespace

SpirvProgram FromGlsl(Stage stage, std::string_view text) {
  return Must(ListPrograms(Must(CompileGlsl(std::string(kPrelude).append(text), stage, SpirvVersion::k15))))[0];
}

SpirvProgram FromAssembly(std::string_view text) {
  return Must(ListPrograms(Must(AssembleSpirv(text, SpirvVersion::k16))))[0];
}

std::string Ran::Word(MemoryId memory, uint32_t offset) const {
  const uint64_t bits = LoadBits(run.nominal[memory], offset, 4);
  const auto admits = [&](uint64_t word) {
    Contents later = run.nominal;
    StoreBits(later[memory], offset, 4, word);
    return !run.envelope.Check(launch, later);
  };
  if (admits(~bits)) return "?";
  return admits(bits + 1) || admits(bits - 1) ? "~" : std::to_string(bits);
}

std::string Ran::Float(MemoryId memory, uint32_t offset) const {
  const std::string word = Word(memory, offset);
  return word == "?" || word == "~" ? word
                                    : fmt::to_string(std::bit_cast<float>(static_cast<uint32_t>(std::stoul(word))));
}

std::string Ran::Words(MemoryId memory, uint32_t count) const {
  std::string text;
  for (uint32_t i = 0; i < count; ++i) text += (i == 0 ? "" : " ") + Word(memory, 4 * i);
  return text;
}

Ran RunCase(const SpirvProgram& program, Case launch, const RunOptions& options) {
  launch.stage = program.stage;
  const ReferenceProgram loaded = Must(ReferenceProgram::Load(program));
  FirstRun run = loaded.Run(launch, options);
  EXPECT_EQ(loaded.RunNominally(launch, options).nominal, run.nominal);
  return {std::move(launch), std::move(run)};
}

Descriptor& AddBuffer(Case& launch, uint32_t bytes) {
  const auto binding = static_cast<uint32_t>(launch.descriptors.size());
  launch.descriptors.push_back({.binding = binding, .memory = launch.AddMemory(Bytes(bytes)), .size = bytes});
  return launch.descriptors.back();
}

SpirvProgram ComputeProgram(const ComputeTest& test) {
  const std::string text = fmt::format(R"(
      layout(local_size_x = {}) in;
      layout(binding = 0) buffer O {{ uint o[]; }};
      layout(binding = 1) buffer P {{ uint p[]; }};
      uint i = gl_GlobalInvocationID.x;
      {}
      void main() {{ {} }})",
                                       test.invocations, test.declarations, test.body);
  return FromGlsl(Stage::kCompute, text);
}

Ran RunCompute(const ComputeTest& test) {
  Case launch = {.subgroup_size = test.subgroup_size, .workgroups = {test.workgroups, 1, 1}};
  AddBuffer(launch, 64);
  AddBuffer(launch, 64);
  return RunCase(
      ComputeProgram(test), launch,
      {.fuel = 1000, .precision = test.precision, .device = test.device, .keeps_infinities = test.keeps_infinities});
}

void ExpectAll(std::initializer_list<ComputeTest> tests) {
  for (const ComputeTest& test : tests) {
    const Ran ran = RunCompute(test);
    const size_t bar = test.expected.find(" | ");
    std::string actual = ran.Words(0, CountWords(test.expected.substr(0, bar)));
    if (bar != std::string_view::npos) actual += " | " + ran.Words(1, CountWords(test.expected.substr(bar + 3)));
    EXPECT_EQ(actual, test.expected) << test.body;
    EXPECT_EQ(ran.run.envelope.cause(), test.cause) << test.body;
  }
}

}  // namespace shrike::oracle
