#include "tests/compiler/spirv/modules.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "compiler/ir/walk.h"
#include "compiler/spirv/translate.h"
#include "oracle/ir/run.h"
#include "runtime/source/glsl.h"
#include "runtime/source/spirv.h"
#include "validate/ir/validator.h"

namespace shrike::testing {
namespace {

constexpr std::string_view kModule = R"(
  OpCapability Shader
  OpCapability Int64
  OpCapability GroupNonUniformBallot
  OpCapability VariablePointers
  {capabilities}
  %glsl = OpExtInstImport "GLSL.std.450"
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %index {interface}
  OpExecutionMode %main LocalSize {lanes} 1 1
  {annotations}
  OpDecorate %index BuiltIn LocalInvocationIndex
  OpDecorate %words ArrayStride 4
  OpDecorate %word ArrayStride 4
  OpDecorate %buffer Block
  OpMemberDecorate %buffer 0 Offset 0
  OpDecorate %data DescriptorSet 0
  OpDecorate %data Binding 0
  %void = OpTypeVoid
  %procedure = OpTypeFunction %void
  %bool = OpTypeBool
  %uint = OpTypeInt 32 0
  %ulong = OpTypeInt 64 0
  %float = OpTypeFloat 32
  %uvec4 = OpTypeVector %uint 4
  %words = OpTypeRuntimeArray %uint
  %buffer = OpTypeStruct %words
  %local = OpTypePointer Function %uint
  %word = OpTypePointer StorageBuffer %uint
  %input = OpTypePointer Input %uint
  %buffer_pointer = OpTypePointer StorageBuffer %buffer
  %index = OpVariable %input Input
  %data = OpVariable %buffer_pointer StorageBuffer
  %true = OpConstantTrue %bool
  %false = OpConstantFalse %bool
  {digits}
  {declarations}
  %main = OpFunction %void None %procedure
  %entry = OpLabel
  %lane = OpLoad %uint %index
  %slot = OpAccessChain %word %data %0 %lane
  {body}
  OpFunctionEnd
  {functions}
)";

constexpr std::string_view kMain = R"(#version 460
  #extension GL_EXT_shader_explicit_arithmetic_types : require
  #extension GL_EXT_buffer_reference2 : require
  #extension GL_EXT_null_initializer : require
  #extension GL_EXT_shared_memory_block : require
  #extension GL_KHR_shader_subgroup_arithmetic : require
  #extension GL_KHR_shader_subgroup_ballot : require
  #extension GL_KHR_shader_subgroup_clustered : require
  #extension GL_KHR_shader_subgroup_quad : require
  #extension GL_KHR_shader_subgroup_rotate : require
  #extension GL_KHR_shader_subgroup_shuffle : require
  #extension GL_KHR_shader_subgroup_shuffle_relative : require
  #extension GL_KHR_shader_subgroup_vote : require
  layout(local_size_x = {}) in;
  layout(binding = 0) buffer Data {{ uint data[]; }};
  {}
  void main() {{ {} }}
)";

template <typename T>
T OrThrow(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

}  // namespace

SpirvProgram Assemble(const Module& module) {
  std::string digits;
  for (int digit = 0; digit < 10; ++digit) digits += fmt::format("%{0} = OpConstant %uint {0}\n", digit);
  std::string text =
      fmt::format(kModule, fmt::arg("capabilities", module.capabilities), fmt::arg("lanes", module.lanes),
                  fmt::arg("annotations", module.annotations), fmt::arg("digits", digits),
                  fmt::arg("interface", module.interface), fmt::arg("declarations", module.declarations),
                  fmt::arg("body", module.body), fmt::arg("functions", module.functions));
  // The assembler would keep an id that is a number, and 0 is none.
  for (size_t at = text.find('%'); at != std::string::npos; at = text.find('%', at + 1)) text.insert(at + 1, "_");
  return {.words = OrThrow(AssembleSpirv(text, SpirvVersion::k16)), .entry_point = "main"};
}

SpirvProgram Compile(std::string_view glsl, Stage stage) {
  return {.words = OrThrow(CompileGlsl(glsl, stage, SpirvVersion::k15)), .entry_point = "main", .stage = stage};
}

SpirvProgram CompileMain(std::string_view body, std::string_view declarations, uint32_t lanes) {
  return Compile(fmt::format(kMain, lanes, declarations, body), Stage::kCompute);
}

ir::Shader TranslateValid(const SpirvProgram& program) {
  ir::Shader shader = OrThrow(spirv::Translate(program));
  if (const auto errors = validate::ValidateIr(shader)) throw std::runtime_error(errors->listing);
  return shader;
}

Words Execute(const SpirvProgram& program, const Words& data) {
  const ByteSpan bytes = AsBytes(data);
  Case launch;
  launch.descriptors.push_back(
      {.memory = launch.AddMemory({bytes.begin(), bytes.end()}), .size = static_cast<uint32_t>(bytes.size())});
  const oracle::IrRun run = oracle::RunIr(TranslateValid(program), launch);
  if (run.fault) throw std::runtime_error(run.fault->message);
  if (std::ranges::any_of(run.undefined[0], std::identity{})) throw std::runtime_error("the result is undefined");
  Words result(data.size());
  std::memcpy(result.data(), run.contents[0].data(), bytes.size());
  return result;
}

size_t CountOps(const ir::Shader& shader, ir::Op op) {
  return std::ranges::count(AllInstrs(shader), op, [&](ir::InstrId instr) { return shader[instr].op; });
}

}  // namespace shrike::testing
