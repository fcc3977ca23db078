// What an exported script asks of the Amber tool and of its device.
#include "fuzz/triage/amber_export.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fuzz/triage/layout_needs.h"
#include "oracle/reference/reference.h"
#include "runtime/amber/run.h"
#include "runtime/source/glsl.h"
#include "validate/pipeline/check.h"

namespace shrike::fuzz {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

SpirvProgram Shader(std::string_view value, std::string_view declarations = "", uint32_t width = 16) {
  const std::string text = fmt::format(R"(#version 450
      #extension GL_EXT_null_initializer : require
      #extension GL_EXT_scalar_block_layout : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #extension GL_EXT_shader_subgroup_extended_types_int64 : require
      #extension GL_KHR_memory_scope_semantics : require
      #extension GL_KHR_shader_subgroup_arithmetic : require
      {}
      layout(local_size_x = {}) in;
      layout(binding = 0) buffer Results {{ uint results[]; }};
      void main() {{ uint i = gl_GlobalInvocationID.x; results[i] = {}; }})",
                                       declarations, width, value);
  return {.words = CompileGlsl(text, Stage::kCompute).value(), .entry_point = "main"};
}

// Every script must also pass on the reference interpreter.
std::string Export(const SpirvProgram& program, uint32_t subgroup_size = kDefaultSubgroupSize) {
  validate::Job job = {.program = program};
  job.cases = {SeededCases(job).at(0)};
  job.cases[0].subgroup_size = subgroup_size;
  std::string script = ExportAmber(job).value();
  const amber::Script parsed = amber::ParseScript(script, subgroup_size).value();
  EXPECT_TRUE(amber::RunScript(parsed, *oracle::MakeReferenceEngine()).value().failures.empty()) << script;
  return script;
}

TEST(AmberExport, NoNameEndsTheShader) {
  SpirvProgram program = Shader("BLEND + 2u * BLE_ND", "uint BLEND = 3u; uint BLE_ND = 4u;");
  std::string assembly = DisassembleSpirv(program.words);
  assembly.replace(assembly.find("\"main\""), 6, "\"RENDER\"");
  program = {.words = AssembleSpirv(assembly).value(), .entry_point = "RENDER"};
  const std::string script = Export(program);
  EXPECT_THAT(script, AllOf(HasSubstr("SPIRV-ASM"), HasSubstr("ENTRY_POINT RE__NDER"), HasSubstr("EQ 11 11")));
  EXPECT_EQ(script.find("END"), script.find("OpFunctionEnd\nEND") + sizeof("OpFunctionEnd"));
}

TEST(AmberExport, FixesSubgroupsOnlyWhereTheResultsDependOnThem) {
  EXPECT_THAT(Export(Shader("subgroupMax(7u) + i")),
              AllOf(HasSubstr("SubgroupSupportedOperations.arithmetic"), Not(HasSubstr("SUBGROUP")),
                    Not(HasSubstr("SubgroupSizeControl"))));
  EXPECT_THAT(Export(Shader("subgroupAdd(i)"), 8), AllOf(HasSubstr("FULLY_POPULATED on\n    REQUIRED_SIZE 8\n"),
                                                         HasSubstr("SubgroupSizeControl.subgroupSizeControl"),
                                                         HasSubstr("SubgroupSizeControl.computeFullSubgroups")));
}

TEST(AmberExport, AsksForFullSubgroupsOnlyAtAWidthThatAllowsIt) {
  EXPECT_THAT(Export(Shader("subgroupAdd(i)", "", 12), 8),
              AllOf(HasSubstr("REQUIRED_SIZE 8"), Not(HasSubstr("FULLY_POPULATED")), Not(HasSubstr("computeFull"))));
}

TEST(AmberExport, RequiresWhatTheModuleNeeds) {
  const std::string plain = Export(Shader("subgroupMax(7u)"));
  for (const auto& [value, declarations, line] : {
           std::tuple("i", "#pragma use_vulkan_memory_model",
                      "DEVICE_FEATURE VulkanMemoryModelFeatures.vulkanMemoryModel\n"),
           {"uint(subgroupMax(7ul))", "",
            "DEVICE_FEATURE ShaderSubgroupExtendedTypesFeatures.shaderSubgroupExtendedTypes\n"},
           {"u[gl_WorkGroupID.x & 1u].w", "layout(binding = 1) uniform U { uint w; } u[2];",
            "DEVICE_FEATURE shaderUniformBufferArrayDynamicIndexing\n"},
           {"s[gl_WorkGroupID.x & 1u].w", "layout(binding = 1) buffer S { uint w; } s[2];",
            "DEVICE_FEATURE shaderStorageBufferArrayDynamicIndexing\n"},
           {"zero", "shared uint zero = {};", "shaderZeroInitializeWorkgroupMemory\n"},
           {"rows[1].x", "layout(binding = 1, scalar) buffer S { uvec3 rows[2]; };",
            "DEVICE_EXTENSION VK_EXT_scalar_block_layout\n"},
       }) {
    EXPECT_THAT(Export(Shader(value, declarations)), HasSubstr(line));
    EXPECT_THAT(plain, Not(HasSubstr(line)));
  }
}

TEST(AmberExport, RefusesASpecializationConstantOfAnotherSize) {
  SpirvProgram program = Shader("uint(WIDE) + i", "layout(constant_id = 1) const uint64_t WIDE = 1ul;");
  program.specialization = {{1, 2}};
  EXPECT_THAT(ExportAmber({.program = program}).error().message, HasSubstr("constant of 64 bits"));
}

TEST(LayoutNeeds, OnlyABlockThatBreaksTheUsualRulesNeedsTheScalarLayout) {
  const auto needs = [](std::string_view members) {
    return NeedsScalarBlockLayout(
        Shader("rows[1].x", fmt::format("layout(binding = 1, scalar) buffer S {{ {} }};", members)).words);
  };
  EXPECT_TRUE(needs("uvec3 rows[2];"));
  EXPECT_FALSE(needs("uvec4 rows[2];"));
  EXPECT_FALSE(NeedsScalarBlockLayout(std::vector<uint32_t>{1, 2, 3}));
}

}  // namespace
}  // namespace shrike::fuzz
