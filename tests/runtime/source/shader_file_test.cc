#include "runtime/source/shader_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <string>

#include "runtime/base/file.h"
#include "runtime/source/glsl.h"
#include "runtime/source/spirv.h"

namespace shrike {
namespace {

using testing::HasSubstr;

constexpr std::string_view kAssembly = R"(; Version: 1.4
OpCapability Shader
OpMemoryModel Logical GLSL450  ; not OpNop
OpEntryPoint GLCompute %main "one OpNop"
OpEntryPoint Vertex %other "two"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%1 = OpLabel
OpReturn
OpFunctionEnd
%other = OpFunction %void None %type
%2 = OpLabel
OpReturn
OpFunctionEnd
)";

constexpr std::string_view kGlsl = R"(#version 450
uniform sampler2D first;
uniform sampler2D second;
out vec4 color;
void main() { color = texture(first, vec2(0)) + texture(second, vec2(0)); }
)";

std::string Replace(std::string_view text, std::string_view from, std::string_view to) {
  return std::string(text).replace(text.find(from), from.size(), to);
}

std::string Repeat(std::string_view text, size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST(ShaderFile, ListsEachEntryPoint) {
  const auto programs = LoadShaderFile("a.SpvAsm", AsBytes(kAssembly)).value();
  ASSERT_EQ(programs.size(), 2);
  EXPECT_EQ(programs[0].entry_point, "one OpNop");
  EXPECT_EQ(programs[1].stage, Stage::kVertex);
  EXPECT_EQ(programs[0].words[1], 0x10400);
}

TEST(ShaderFile, ReadsEitherByteOrder) {
  std::vector<uint32_t> words = AssembleSpirv(kAssembly).value();
  const auto expected = LoadShaderFile("a.spv", AsBytes(words)).value();
  for (uint32_t& word : words) word = std::byteswap(word);
  EXPECT_EQ(LoadShaderFile("a.spv", AsBytes(words)).value(), expected);
}

TEST(ShaderFile, AssignsBindingsAndLocations) {
  const auto programs = LoadShaderFile("a.FRAG", AsBytes(kGlsl)).value();
  const std::string text = DisassembleSpirv(programs[0].words);
  EXPECT_THAT(text, HasSubstr("OpDecorate %second Binding 1"));
  EXPECT_THAT(text, HasSubstr("OpDecorate %color Location 0"));
  EXPECT_TRUE(ValidateSpirv(AssembleSpirv(text).value()));
  EXPECT_EQ(LoadShaderFile("a.frag.glsl", AsBytes("\xef\xbb\xbf" + Replace(kGlsl, "\n", "\r\n"))).value(), programs);
}

TEST(ShaderFile, ErrorsGivePlaceAndCause) {
  using enum Error::Kind;
  std::vector<uint32_t> many_ids = AssembleSpirv(kAssembly).value();
  many_ids[3] = kMaxIdBound + 1;
  const struct {
    std::string path, contents;
    Error::Kind kind;
    std::string message;
  } cases[] = {
      {"a.frag", Replace(kGlsl, "color =", "colour ="), kInvalid, "line 5: 'colour' : undeclared identifier"},
      {"a.spvasm", Replace(kAssembly, "OpTypeVoid", "OpTypeVain"), kInvalid, "line 7: Invalid Opcode name"},
      {"a.spvasm", Replace(kAssembly, "OpReturn", "OpReturnValue %void"), kInvalid, "line 11: "},
      {"a.spvasm", Replace(kAssembly, "1.4", "1.9"), kUnsupported, "version 1.9"},
      {"a.spv", std::string(24, 'x'), kInvalid, "magic number is 0x78787878"},
      {"a.spv", "", kInvalid, "only 0 bytes"},
      {"a.spv", std::string(AsText(AsBytes(many_ids))), kUnsupported, "id bound"},
      {"a.spv", std::string(kMaxModuleBytes + 4, 'x'), kUnsupported, "the limit is 16777216"},
      {"a.comp", std::string(kMaxGlslBytes + 1, ' '), kUnsupported, "the limit is 4194304"},
      {"a.frag", Replace(kGlsl, "color =", "color =" + Repeat("max(color, 1) +", 50000)), kUnsupported,
       "line 5: an expression passes the limit of 2048"},
      {"a.frag", Replace(kGlsl, "color =", Repeat("if (color.x > 0)", 257) + "color ="), kUnsupported,
       "nested past the limit of 256"},
      {"a.frag", Replace(kGlsl, "out", "#extension GL_GOOGLE_include_directive : require\n#include \"absent\"\nout"),
       kInvalid, "line 5: #include \"absent\": there is no such file"},
      {"a.rgen", "", kInvalid, "ray tracing shaders require"},
      {"a.txt", "", kInvalid, "extension"},
  };
  for (const auto& [path, contents, kind, message] : cases) {
    const auto programs = LoadShaderFile(path, AsBytes(contents));
    ASSERT_FALSE(programs) << message;
    EXPECT_EQ(programs.error().kind, kind) << message;
    EXPECT_THAT(programs.error().message, HasSubstr(message));
  }
}

TEST(ShaderFile, AModuleOnWhichTheValidatorThrowsIsInvalid) {
  const std::string text = R"(
; Version: 1.4
OpCapability Shader
OpCapability VariablePointers
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%true = OpConstantTrue %bool
%main = OpFunction %void None %function
%start = OpLabel
%same = OpPtrEqual %bool %true %true
OpReturn
OpFunctionEnd
)";
  const auto programs = LoadShaderFile("a.spvasm", AsBytes(text));
  ASSERT_FALSE(programs);
  EXPECT_EQ(programs.error().kind, Error::Kind::kInvalid);
  EXPECT_THAT(programs.error().message, HasSubstr("an operand is of the wrong kind"));
}

TEST(ShaderFile, AStringOrAnInstructionSetInPlaceOfAValueIsInvalid) {
  const std::string text = R"(; Version: 1.4
OpCapability Shader
OpCapability VariablePointers
%1 = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "a.comp"
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%float = OpTypeFloat 32
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%main = OpFunction %void None %function
%start = OpLabel
OpLine %file 1 1
OpNop
OpReturn
OpFunctionEnd
)";
  EXPECT_TRUE(LoadShaderFile("a.spvasm", AsBytes(text)));
  for (const char* instruction : {"%x = OpImage %image %1", "%x = OpPtrEqual %bool %file %file"}) {
    const auto programs = LoadShaderFile("a.spvasm", AsBytes(Replace(text, "OpNop", instruction)));
    ASSERT_FALSE(programs);
    EXPECT_EQ(programs.error().kind, Error::Kind::kInvalid);
    EXPECT_THAT(programs.error().message, HasSubstr("line 17: operand %"));
    EXPECT_THAT(programs.error().message, HasSubstr("is not a value"));
  }
}

TEST(ShaderFile, AssemblyWithoutAVersionTakesTheLowestValidOne) {
  const auto version = [](const std::string& text) {
    return LoadShaderFile("a.spvasm", AsBytes(text))->at(0).words[1];
  };
  const std::string bare = Replace(kAssembly, "; Version: 1.4", "");
  EXPECT_EQ(version(bare), 0x10000);
  EXPECT_EQ(version("OpCapability GroupNonUniform\n" + bare), 0x10300);
  EXPECT_EQ(version("OpCapability ShaderNonUniform\n" + bare), 0x10500);
  EXPECT_FALSE(LoadShaderFile("a.spvasm", AsBytes("; Version: 1.0\nOpCapability GroupNonUniform\n" + bare)));
}

TEST(ShaderFile, AnyWorkgroupVariableMayHaveALayoutUnderTheCapabilityForIt) {
  const std::string text = R"(
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %shared
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %array ArrayStride 4
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%four = OpConstant %uint 4
%array = OpTypeArray %uint %four
%pointer = OpTypePointer Workgroup %array
%shared = OpVariable %pointer Workgroup
%main = OpFunction %void None %function
%start = OpLabel
OpReturn
OpFunctionEnd
)";
  const std::string allowed = Replace(text, "OpMemoryModel", R"(OpCapability WorkgroupMemoryExplicitLayoutKHR
OpExtension "SPV_KHR_workgroup_memory_explicit_layout"
OpMemoryModel)");
  EXPECT_FALSE(LoadShaderFile("a.spvasm", AsBytes("; Version: 1.4" + text)));
  EXPECT_TRUE(LoadShaderFile("a.spvasm", AsBytes("; Version: 1.4" + allowed)));

  // Vulkan's other rules still hold.
  const std::string with_buffer = Replace(Replace(allowed, "%void =", R"(OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void =)"),
                                          "%main = ", R"(%words = OpTypeRuntimeArray %uint
%Block = OpTypeStruct %words
%to_block = OpTypePointer StorageBuffer %Block
%buffer = OpVariable %to_block StorageBuffer
%main = )");
  EXPECT_FALSE(LoadShaderFile("a.spvasm", AsBytes("; Version: 1.4" + with_buffer)));
  EXPECT_TRUE(LoadShaderFile(
      "a.spvasm",
      AsBytes("; Version: 1.4" + Replace(with_buffer, "%void =", "OpDecorate %words ArrayStride 4\n%void ="))));
}

// Fuzz targets give their input no path.
TEST(ShaderFile, TextWithoutAPathIncludesNothing) {
  const std::string header = testing::TempDir() + "/main.glsl";
  ASSERT_TRUE(WriteFile(header, AsBytes(std::string_view("void main() {}"))));
  const std::string text =
      fmt::format("#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"{}\"\n", header);
  EXPECT_TRUE(CompileConfined({.text = text, .path = "a.comp"}, SpirvVersion::k13));
  EXPECT_FALSE(CompileConfined({.text = text}, SpirvVersion::k13));
  EXPECT_FALSE(CompileGlsl(text, Stage::kCompute));
}

TEST(ShaderFile, KnowsItsExtensions) {
  EXPECT_TRUE(IsShaderFile("dir/a.TESC"));
  EXPECT_FALSE(IsShaderFile("dir.frag/a"));
  EXPECT_TRUE(IsShaderFile("a.glsl"));
}

}  // namespace
}  // namespace shrike
