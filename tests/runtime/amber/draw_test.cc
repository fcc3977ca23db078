#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <string>

#include "tests/runtime/amber/fake_engine.h"

namespace shrike::amber {
namespace {

// One invocation's records.
struct Invocation {
  ByteSpan inputs;
  std::span<uint8_t> outputs;

  uint32_t Word(uint32_t offset) const { return LoadBits(inputs, offset, 4); }
  float Float(uint32_t offset) const { return std::bit_cast<float>(Word(offset)); }
  void Set(uint32_t offset, uint32_t word) const { StoreBits(outputs, offset, 4, word); }
};

FakeEngine::Function ForEachInvocation(const std::function<void(const Invocation&)>& body) {
  return [body](const Case& launch, Contents& contents) {
    for (uint32_t i = 0; i < launch.invocations; ++i) {
      body({ByteSpan(contents[launch.inputs->memory]).subspan(i * launch.inputs->stride),
            std::span(contents[launch.outputs->memory]).subspan(i * launch.outputs->stride)});
    }
  };
}

// The GLSL only declares the interface.
constexpr std::string_view kScript = R"(#!amber
SHADER vertex vertex GLSL
#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in uint extra;
layout(location = 0) out Block {{ float a, b; uint c; }};
void main() {{ {} }}
END
SHADER fragment fragment GLSL
#version 450
layout(location = 0) in Block {{ float a; noperspective float b; flat uint c; }};
layout(location = 0) out uint digit;
void main() {{}}
END
BUFFER corners DATA_TYPE vec2<float> DATA -1 -1  1 -1  -1 1  1 1 END
BUFFER slanted DATA_TYPE vec4<float> DATA -1 -1 0 1  3 -3 0 3  -1 1 0 1  3 3 0 3 END
BUFFER sinking DATA_TYPE vec3<float> DATA -1 -1 -1  1 -1 1  -1 1 -1  1 1 1 END
BUFFER indices DATA_TYPE uint16 DATA 0 1 3 2 END
BUFFER extra DATA_TYPE uint8 DATA 1 2 3 END
BUFFER picture FORMAT R8_UINT
PIPELINE graphics p
  ATTACH vertex
  ATTACH fragment
  FRAMEBUFFER_SIZE 4 4
  BIND BUFFER picture AS color LOCATION 0
  VERTEX_DATA corners LOCATION 0
  {}
END
RUN p {}
)";

// Passes on the position, gives x as the clip distance, `a` and `b`, and gives the index plus `extra` as `c`.
void ShadeVertex(const Invocation& vertex) {
  for (uint32_t i = 0; i < 4; ++i) vertex.Set(slot::kPosition + 4 * i, vertex.Word(LocationOffset(0, i)));
  for (const uint32_t offset : {slot::kClipDistance, LocationOffset(0), LocationOffset(1)}) {
    vertex.Set(offset, vertex.Word(LocationOffset(0)));
  }
  vertex.Set(LocationOffset(2), vertex.Word(slot::kVertexIndex) + vertex.Word(LocationOffset(1)));
}

class Draw : public testing::Test {
 protected:
  // Four rows of four digits. A fragment whose digit is above 9 is discarded.
  std::string Picture(const std::string& setup, const std::string& run, uint32_t (*digit)(const Invocation&)) {
    engine.functions[Stage::kVertex] = ForEachInvocation(ShadeVertex);
    engine.functions[Stage::kFragment] = ForEachInvocation([digit](const Invocation& fragment) {
      fragment.Set(LocationOffset(0), digit(fragment));
      fragment.Set(slot::kDiscarded, digit(fragment) > 9);
    });
    std::string failure = engine.Run(fmt::format(kScript, vertex_body, setup, run));
    if (!failure.empty()) return failure;
    std::string picture;
    for (const uint8_t pixel : engine.outcome.framebuffer->pixels) {
      picture += fmt::format("{}{}", picture.size() % 5 == 4 ? " " : "", pixel);
    }
    return picture;
  }

  FakeEngine engine;
  std::string vertex_body;
};

uint32_t One(const Invocation& /*fragment*/) { return 1; }
uint32_t Provoking(const Invocation& fragment) { return fragment.Word(LocationOffset(2)); }
uint32_t Perspective(const Invocation& fragment) { return std::lround(2 * fragment.Float(LocationOffset(0)) + 2); }
uint32_t Linear(const Invocation& fragment) { return std::lround(2 * fragment.Float(LocationOffset(1)) + 2); }
uint32_t Depth(const Invocation& fragment) { return std::lround(8 * fragment.Float(slot::kPosition + 8)); }
uint32_t DiscardLeft(const Invocation& fragment) { return fragment.Float(slot::kPosition) < 1 ? 10 : 1; }

const std::string kStrip = "DRAW_ARRAY AS TRIANGLE_STRIP";

TEST_F(Draw, CoversRectanglesAndViewports) {
  EXPECT_EQ(Picture("", "DRAW_RECT POS 1 2 SIZE 2 1", One), "0000 0000 0110 0000");
  EXPECT_EQ(Picture("", "DRAW_GRID POS 0 0 SIZE 3 2 CELLS 3 2", One), "1110 1110 0000 0000");
  EXPECT_EQ(Picture("VIEWPORT 1 0 SIZE 2 3", "DRAW_RECT POS -9 -9 SIZE 99 99", One), "0110 0110 0110 0000");
}

TEST_F(Draw, AssemblesPrimitives) {
  EXPECT_EQ(Picture("", kStrip, Provoking), "0001 0011 0111 1111");
  EXPECT_EQ(Picture("", "DRAW_ARRAY AS TRIANGLE_LIST START_IDX 1", One), "0001 0011 0111 1111");
  EXPECT_EQ(Picture("INDEX_DATA indices", "DRAW_ARRAY AS TRIANGLE_FAN INDEXED", Provoking), "1111 3111 3311 3331");
  EXPECT_EQ(
      Picture("VERTEX_DATA extra LOCATION 1 RATE instance", kStrip + " START_INSTANCE 1 INSTANCE_COUNT 2", Provoking),
      "3334 3344 3444 4444");
  EXPECT_THAT(Picture("", kStrip + " COUNT 5", One), testing::HasSubstr("location 0 has no element 4"));
}

// x runs from -1 to 3, and w from 1 to 3.
TEST_F(Draw, InterpolatesWithAndWithoutPerspective) {
  EXPECT_EQ(Picture("VERTEX_DATA slanted LOCATION 0", kStrip, Perspective), "0136 0136 0136 0136");
  EXPECT_EQ(Picture("VERTEX_DATA slanted LOCATION 0", kStrip, Linear), "1357 1357 1357 1357");
}

TEST_F(Draw, ClipsByDepthAndByDistance) {
  EXPECT_EQ(Picture("VERTEX_DATA sinking LOCATION 0", kStrip, Depth), "0026 0026 0026 0026");
  vertex_body = "gl_ClipDistance[0] = position.x;";
  EXPECT_EQ(Picture("", kStrip, One), "0011 0011 0011 0011");
}

TEST_F(Draw, DropsHelpersAndDiscardedFragments) {
  EXPECT_EQ(Picture("", kStrip + " COUNT 3", DiscardLeft), "0110 0100 0000 0000");
  const Case& launch = engine.launches.back();
  std::string helpers;
  for (uint32_t i = 0; i < launch.invocations; ++i) {
    const size_t offset = i * launch.inputs->stride + slot::kHelperInvocation;
    helpers += std::to_string(LoadBits(launch.contents[launch.inputs->memory], offset, 4));
  }
  EXPECT_EQ(helpers, "000001110111");
}

TEST(Clear, FillsEveryAttachmentAtItsLevel) {
  EXPECT_EQ(FakeEngine().Run(R"(#!amber
SHADER vertex vertex PASSTHROUGH
SHADER fragment fragment GLSL
#version 450
void main() {}
END
BUFFER a FORMAT B8G8R8A8_UNORM
BUFFER b FORMAT R32_SFLOAT MIP_LEVELS 2
PIPELINE graphics p
  ATTACH vertex
  ATTACH fragment
  FRAMEBUFFER_SIZE 1 1
  BIND BUFFER a AS color LOCATION 0
  BIND BUFFER b AS color LOCATION 1 BASE_MIP_LEVEL 1
END
CLEAR_COLOR p 255 2 3 4
CLEAR p
EXPECT a IDX 0 EQ 3 2 255 4
EXPECT b IDX 0 EQ 0 0 0 0 1
)"),
            "");
}

}  // namespace
}  // namespace shrike::amber
