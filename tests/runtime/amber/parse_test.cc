#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "runtime/amber/script.h"
#include "runtime/base/random.h"
#include "tests/runtime/amber/fake_engine.h"

namespace shrike::amber {
namespace {

using testing::StartsWith;

// Five lines, so that what follows starts at line 6.
const std::string kPreamble = "#!amber\nSHADER compute shader GLSL\n#version 450\nvoid main() {}\nEND\n";

TEST(Parse, LaysOutData) {
  const struct {
    std::string declaration;
    std::vector<uint32_t> words;
  } cases[] = {
      {"BUFFER b DATA_TYPE int32 DATA -1 0x10 \\\n +2 # three\n END", {0xffffffff, 16, 2}},
      {"BUFFER b DATA_TYPE uint8 SIZE 4 SERIES_FROM 254 INC_BY 1", {0x0100fffe}},
      {"BUFFER b DATA_TYPE uint64 DATA 18446744073709551614 END", {0xfffffffe, 0xffffffff}},
      {"BUFFER b DATA_TYPE float SIZE 2 SERIES_FROM 1 INC_BY -.5", {0x3f800000, 0x3f000000}},
      {"BUFFER b DATA_TYPE float16 DATA 1.0009 -2 END", {0xc0003c00}},
      {"BUFFER b DATA_TYPE vec3<uint32> SIZE 2 FILL 7", {7, 7, 7, 0, 7, 7, 7, 0}},
      {"BUFFER b DATA_TYPE mat2x2<int32> DATA 1 2 3 4 END", {1, 2, 3, 4}},
      {"BUFFER b DATA_TYPE mat2x2<int32> STD140 DATA 1 2 3 4 END", {1, 2, 0, 0, 3, 4, 0, 0}},
      {"BUFFER b DATA_TYPE int32 STD140 DATA 1 2 END", {1, 2}},
      {"BUFFER b DATA_TYPE int32[] STD140 DATA 1 2 END", {1, 0, 0, 0, 2, 0, 0, 0}},
      {"BUFFER b DATA_TYPE B8G8R8A8_UNORM DATA 1 2 3 4 END", {0x04030201}},
      {"BUFFER b DATA_TYPE A2B10G10R10_UNORM_PACK32 DATA 0xc00003ff END", {0xc00003ff}},
      {"IMAGE b FORMAT R32_UINT MIP_LEVELS 2 DIM_1D WIDTH 2 DATA 1 2 END", {1, 2, 0}},
      {"STRUCT s\nint32 a\nvec3<int32> b\nint32 c\nEND\nBUFFER b DATA_TYPE s DATA 1 2 3 4 5 END",
       {1, 0, 0, 0, 2, 3, 4, 5}},
      {"STRUCT s STRIDE 12\nint32 a OFFSET 4\nEND\nBUFFER b DATA_TYPE s DATA 1 2 END", {0, 1, 0, 0, 2, 0}},
  };
  for (const auto& [declaration, words] : cases) {
    const Result<Script> script = ParseScript("#!amber\n" + declaration);
    ASSERT_TRUE(script) << script.error().message;
    EXPECT_THAT(script->buffers[0].bytes, testing::ElementsAreArray(AsBytes(words))) << declaration;
  }
}

TEST(Parse, ErrorsGiveLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"RUM", "invalid: line 6: expected a command, found \"RUM\""},
      {"\n\nRUN p 1 1 1", "invalid: line 8: there is no pipeline \"p\""},
      {"BUFFER b DATA_TYPE int32 DATA\n1\n1.5\nEND", "invalid: line 8: expected an integer, found 1.5"},
      {"BUFFER b DATA_TYPE int32 DATA 1\n", "invalid: line 6: the script ends before the END of DATA"},
      {"BUFFER b DATA_TYPE vec2<int32> DATA 1 END", "invalid: line 6: the DATA has 1 values"},
      {"BUFFER b DATA_TYPE int32 SIZE 1 FILL 0 0", "invalid: line 6: expected the end of the line"},
      {"SHADER compute shader GLSL\nEND", "invalid: line 6: there is already a shader"},
      {"SHADER compute s GLSL\n#version 450\n", "invalid: line 6: this SHADER has no END"},
      {"SHADER compute s GLSL\n#version 450\nvoid main() { x; }\nEND", "invalid: line 8: 'x' : undeclared"},
      {"SHADER compute s SPIRV-ASM\n\nOpWrong\nEND", "invalid: line 8: Invalid Opcode name"},
      {"SHADER compute s SPIRV-HEX\n0x03 0xgg\nEND", "invalid: line 7: expected a byte"},
      {"PIPELINE compute p\nATTACH shader ENTRY_POINT other\nEND", "invalid: line 7: the shader has no compute entry"},
      {"PIPELINE graphics p\nEND", "invalid: line 7: the pipeline needs a vertex and a fragment shader"},
      {"BUFFER b DATA_TYPE int32 DATA 1 END\nEXPECT b IDX 4 EQ 1", "invalid: line 7: byte 4 is past the 4 bytes"},
      {"SHADER compute s OPENCL-C\nEND", "unsupported: line 6: a shader in OPENCL-C"},
      {"SHADER compute s GLSL FILE a.comp", "unsupported: line 6: a shader from a FILE, in a script that is not"},
      {"SHADER compute s SPIRV-BIN\nEND", "invalid: line 6: expected FILE"},
      {"SHADER miss s GLSL\nEND", "unsupported: line 6: ray tracing"},
      {"BUFFER b FORMAT R8_UNORM FILE PNG a.png", "unsupported: line 6: data from a FILE"},
      {"BUFFER b FORMAT R8_UNORM SAMPLES 4", "unsupported: line 6: multisampling"},
      {"PIPELINE graphics p\nBLEND\nEND\nEND", "unsupported: line 7: blending"},
      {"PIPELINE compute p\nSUBGROUP shader\nREQUIRED_SIZE 8", "unsupported: line 8: subgroups of 8"},
      {"BUFFER b DATA_TYPE double SIZE 4000000000 FILL 0", "unsupported: line 6: a buffer's size in bytes is"},
      {"IMAGE b FORMAT R32_UINT DIM_2D WIDTH 8192 HEIGHT 8192", "unsupported: line 6: a buffer's size in bytes is"},
      {"PIPELINE graphics p\nFRAMEBUFFER_SIZE 1 4097", "unsupported: line 7: a side of the framebuffer is 4097"},
      {"REPEAT 65537\nEND", "unsupported: line 6: the number of repeats is 65537; the limit is 65536"},
      {"PIPELINE compute p\nATTACH shader\nEND\nRUN p 65535 65535 1", "unsupported: line 9: the number of workgroups"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(FakeEngine().Run(kPreamble + text), StartsWith(message));
  EXPECT_THAT(FakeEngine().Run(""), StartsWith("invalid: line 1: a script starts with"));
  EXPECT_THAT(FakeEngine().Run("[test]\n\ndraw rect 0 0 1 1"), StartsWith("unsupported: line 3: drawing in VkScript"));
  EXPECT_THAT(FakeEngine().Run("[test]\ncompute 1 1 1\n\n\n"),
              StartsWith("invalid: line 2: there is no compute shader"));
}

TEST(Parse, ChoosesTheFirstVersionThatWorks) {
  const std::string subgroups = R"(VIRTUAL_FILE "a b.comp"
#version 450
#extension GL_KHR_shader_subgroup_basic : require
void main() { subgroupElect(); }
END
SHADER compute newer GLSL VIRTUAL_FILE "a b.comp"
SHADER compute newest GLSL TARGET_ENV vulkan1.2 VIRTUAL_FILE "a b.comp"
)";
  const Script script = ParseScript(kPreamble + subgroups).value();
  EXPECT_EQ(script.shaders[0].words[1], 0x10000);
  EXPECT_EQ(script.shaders[1].words[1], 0x10300);
  EXPECT_EQ(script.shaders[2].words[1], 0x10500);
}

TEST(Parse, ReadsHexadecimalShaders) {
  const Script glsl = ParseScript(kPreamble).value();
  std::string text = "#!amber\nSHADER compute s SPIRV-HEX\n";
  for (const uint8_t byte : AsBytes(glsl.shaders[0].words)) text += fmt::format("{:#04x} ", byte);
  EXPECT_EQ(ParseScript(text + "\nEND").value().shaders[0].words, glsl.shaders[0].words);
}

TEST(Parse, TakesTextAsEditorsSaveIt) {
  EXPECT_EQ(FakeEngine().Run("\xef\xbb\xbf#!amber\r\nBUFFER\tb\xc3\xa9 DATA_TYPE int32 \\\r\n DATA 1 END\r\n"
                             "EXPECT b\xc3\xa9 IDX 0 EQ 2"),
            "line 4: \"b\xc3\xa9\" at byte 0: expected 2, found 1");
}

TEST(Parse, EveryDamagedScriptRunsOrNamesItsLine) {
  const std::string original = R"(#!amber
STRUCT s STRIDE 32
  vec3<float> a OFFSET 4
END
BUFFER a DATA_TYPE s SIZE 2 SERIES_FROM 1 INC_BY 2
IMAGE b FORMAT R8G8B8A8_UNORM MIP_LEVELS 2 DIM_2D WIDTH 2 HEIGHT 2 FILL 3
BUFFER c FORMAT R8G8B8A8_UNORM
SAMPLER d MAG_FILTER linear MAX_LOD 2.0
REPEAT 2
  COPY b TO c
  EXPECT a IDX 0 TOLERANCE 1% 2 EQ 1 3 5
  EXPECT c IDX 0 1 SIZE 2 1 EQ_RGB 3 3 3
  EXPECT b EQ_HISTOGRAM_EMD_BUFFER c TOLERANCE 0.1
END
)";
  ASSERT_EQ(FakeEngine().Run(original), "");
  Random random(1);
  for (int i = 0; i < 1000; ++i) {
    std::string text = original;
    const size_t start = random.Below(text.size());
    const size_t length = random.Below(4);
    text.replace(start, length, random.Pick({"", " ", "\n", "0", "-9", "\"", "\\", "#"}));
    EXPECT_THAT(FakeEngine().Run(text), testing::MatchesRegex("((invalid: |unsupported: )?line [0-9]+: .*)?")) << text;
  }
}

}  // namespace
}  // namespace shrike::amber
