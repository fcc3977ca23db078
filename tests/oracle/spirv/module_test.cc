#include "oracle/spirv/module.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "runtime/source/glsl.h"
#include "runtime/source/spirv.h"

namespace shrike::oracle {
namespace {

using Home = GlobalVariable::Home;
using testing::ElementsAre;

SpirvModule FromGlsl(Stage stage, const std::string& text, const Specialization& specialization = {}) {
  return SpirvModule::Parse({CompileGlsl("#version 460\n" + text, stage).value(), "main", stage, specialization})
      .value();
}

Result<SpirvModule> FromAssembly(const std::string& preamble, const std::string& declarations,
                                 const std::string& body = "") {
  const std::string text = "OpCapability Shader\n" + preamble + R"(
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main"
      OpExecutionMode %main LocalSize 1 1 1
  )" + declarations + R"(
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %main = OpFunction %void None %signature
      %entry = OpLabel
  )" + body + "\nOpReturn\nOpFunctionEnd";
  return SpirvModule::Parse({.words = AssembleSpirv(text).value(), .entry_point = "main"});
}

// Of all the variables with that home, sorted unless there is just one.
std::vector<uint64_t> Offsets(const SpirvModule& module, Home home) {
  std::vector<uint64_t> offsets;
  int variables = 0;
  for (const GlobalVariable& variable : module.variables()) {
    if (variable.home != home) continue;
    ++variables;
    for (const Leaf& leaf : Leaves(*variable.layout)) offsets.push_back(variable.offset + leaf.offset);
  }
  if (variables > 1) std::ranges::sort(offsets);
  return offsets;
}

TEST(SpirvModule, FollowsExplicitLayouts) {
  const SpirvModule module = FromGlsl(Stage::kCompute, R"(
      layout(std140) buffer B { float a[2]; layout(row_major) mat2x3 rows; mat2 columns; };
      void main() { a[0] = 1; })");
  EXPECT_THAT(Offsets(module, Home::kBuffer), ElementsAre(0, 16, 32, 48, 64, 36, 52, 68, 80, 84, 96, 100));
}

TEST(SpirvModule, PlacesLocationsAndComponents) {
  const SpirvModule module = FromGlsl(Stage::kFragment, R"(
      layout(location = 1, component = 2) in float a[2];
      layout(location = 3) in Block { flat dvec3 wide; float next; layout(location = 9) float far; };
      layout(location = 0, index = 1) out float second;
      void main() { second = a[0] + next + float(gl_FrontFacing); })");
  EXPECT_THAT(Offsets(module, Home::kInputs),
              ElementsAre(slot::kFrontFacing, LocationOffset(1, 2), LocationOffset(2, 2), LocationOffset(3),
                          LocationOffset(3, 2), LocationOffset(4), LocationOffset(5), LocationOffset(9)));
  EXPECT_THAT(Offsets(module, Home::kOutputs), ElementsAre(LocationOffset(kSecondSourceLocation)));
}

TEST(SpirvModule, SeparatesVerticesFromPatches) {
  const SpirvModule module = FromGlsl(Stage::kTessControl, R"(
      layout(vertices = 3) out;
      layout(location = 0) in float a[];
      layout(location = 1) out float b[];
      layout(location = 2) patch out float c[2];
      void main() { b[gl_InvocationID] = c[1] = gl_TessLevelInner[0] = a[0]; })");
  EXPECT_THAT(Offsets(module, Home::kInputs), ElementsAre(slot::kInvocationId));
  EXPECT_THAT(Offsets(module, Home::kVertexInputs), ElementsAre(LocationOffset(0)));
  EXPECT_THAT(Offsets(module, Home::kOutputs), ElementsAre(LocationOffset(1)));
  EXPECT_THAT(Offsets(module, Home::kPatchOutputs),
              ElementsAre(slot::kTessLevelInner, slot::kTessLevelInner + 4, LocationOffset(2), LocationOffset(3)));
}

TEST(SpirvModule, Specializes) {
  const std::string text = R"(
      layout(local_size_x_id = 0, local_size_y = 2) in;
      layout(constant_id = 1) const int n = 1;
      shared uint a[n > 2 ? n * 3 - 1 : 7];
      void main() { a[0] = gl_WorkGroupSize.x; })";
  EXPECT_EQ(FromGlsl(Stage::kCompute, text).workgroup_bytes(), 28);
  const SpirvModule module = FromGlsl(Stage::kCompute, text, {{0, 5}, {1, 4}});
  EXPECT_THAT(module.workgroup_size(), ElementsAre(5, 2, 1));
  EXPECT_EQ(module.workgroup_bytes(), 44);
}

TEST(SpirvModule, ExpandsDecorationGroups) {
  const Result<SpirvModule> module = FromAssembly("", R"(
      OpDecorate %bound Binding 7
      OpDecorate %placed Offset 12
      %bound = OpDecorationGroup
      %placed = OpDecorationGroup
      OpGroupDecorate %bound %buffer
      OpGroupMemberDecorate %placed %block 0
      %uint = OpTypeInt 32 0
      %block = OpTypeStruct %uint
      %pointer = OpTypePointer Uniform %block
      %buffer = OpVariable %pointer Uniform
      %unused = OpVariable %pointer Uniform)",
                                                  "%value = OpLoad %block %buffer");
  ASSERT_EQ(module->variables().size(), 1);
  EXPECT_EQ(module->variables()[0].binding, 7);
  EXPECT_THAT(Offsets(*module, Home::kBuffer), ElementsAre(12));
}

TEST(SpirvModule, NamesWhatItRefuses) {
  using enum Error::Kind;
  const std::string numbers = "%t0 = OpTypeInt 32 0\n%big = OpConstant %t0 300000\n";
  std::string nested = numbers;
  for (uint32_t i = 0; i <= kMaxTypeDepth; ++i) nested += fmt::format("%t{} = OpTypeStruct %t{}\n", i + 1, i);
  const std::tuple<Result<SpirvModule>, Error::Kind, std::string> refusals[] = {
      {FromAssembly("OpCapability TensorsARM", ""), kUnsupported, "capability TensorsARM"},
      {FromAssembly("OpExtension \"SPV_AMD_gcn_shader\"", ""), kUnsupported, "extension SPV_AMD_gcn_shader"},
      {FromAssembly("%set = OpExtInstImport \"OpenCL.std\"", ""), kUnsupported, "instruction set OpenCL.std"},
      {FromAssembly("", nested), kUnsupported, "nesting of a type is 65; the limit is 64"},
      {FromAssembly("", numbers + "%a = OpTypeArray %t0 %big\n%null = OpConstantNull %a"), kUnsupported,
       "65536 scalars"},
      {FromAssembly("", numbers + "%v = OpTypeVector %t0 2\n%c = OpSpecConstantOp %v IAdd %big %big"), kInvalid,
       "do not fit"},
      {FromAssembly("", "", "%call = OpFunctionCall %void %main"), kInvalid, "is recursive"},
      {FromAssembly("", numbers + "%p = OpTypePointer Input %t0\n%in = OpVariable %p Input", "%x = OpLoad %t0 %in"),
       kInvalid, "is not a built-in"},
      {SpirvModule::Parse({.words = {1, 2, 3}}), kInvalid, "not a SPIR-V module"},
  };
  for (const auto& [result, kind, message] : refusals) {
    ASSERT_FALSE(result) << message;
    EXPECT_EQ(result.error().kind, kind);
    EXPECT_THAT(result.error().message, testing::HasSubstr(message));
  }
}

}  // namespace
}  // namespace shrike::oracle
