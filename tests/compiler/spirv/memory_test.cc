// Layouts, pointers and calls, and where stage variables and images land.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "compiler/ir/walk.h"
#include "tests/compiler/spirv/modules.h"

namespace shrike::testing {
namespace {

const ir::Variable& Named(const ir::Shader& shader, std::string_view name) {
  for (const ir::VarId var : shader.variables.ids()) {
    if (shader[var].name == name) return shader[var];
  }
  throw std::runtime_error(fmt::format("no variable is named {}", name));
}

TEST(Memory, CopiesBetweenLayouts) {
  const SpirvProgram program = CompileMain("columns = Doubled(rows);", R"(
      struct Item { mat2 matrix; };
      layout(binding = 0, std140, row_major) buffer Rows { Item rows; };
      layout(binding = 0, std430) buffer Columns { layout(offset = 32) Item columns; };
      Item Doubled(const Item item) { return Item(item.matrix * 2); })");
  // The floats are denormals, so doubling one doubles its bits.
  EXPECT_EQ(Execute(program, {1, 2, 0, 0, 3, 4, 0, 0, 0, 0, 0, 0}), (Words{1, 2, 0, 0, 3, 4, 0, 0, 2, 6, 4, 8}));
}

TEST(Memory, WorkgroupVariablesStartAsZeroAndBlocksAlias) {
  EXPECT_EQ(Execute(CompileMain("data[0] = atomicAdd(total[1], 2) + total[1];", "shared uint total[2] = {};"), {9}),
            Words{2});
  const SpirvProgram aliased = CompileMain("pair = uvec2(3, 4); data[0] = second;",
                                           "shared A { uvec2 pair; }; shared B { layout(offset = 4) uint second; };");
  EXPECT_EQ(Execute(aliased, {0}), Words{4});
}

TEST(Memory, FollowsPhysicalPointers) {
  const SpirvProgram program = CompileMain("Link link = Link(1ul << 32); (link + 1).value = link.next.value + 1;", R"(
      layout(buffer_reference) buffer Link;
      layout(buffer_reference, buffer_reference_align = 16) buffer Link { Link next; uint value; };)");
  EXPECT_EQ(Execute(program, {16, 1, 0, 0, 0, 0, 41, 0}), (Words{16, 1, 0, 0, 0, 0, 42, 0}));
}

TEST(Memory, VariablePointersPassThroughSelectsMemoryAndCalls) {
  const Module module{.body = R"(
      %holder = OpVariable %holder_type Function
      %first = OpAccessChain %word %data %0 %4
      %second = OpFunctionCall %word %Next %first
      %low = OpULessThan %bool %lane %2
      %chosen = OpSelect %word %low %first %second
      OpStore %holder %chosen
      %held = OpLoad %word %holder
      %after = OpFunctionCall %word %Next %held
      %value = OpLoad %uint %after
      %distance = OpPtrDiff %uint %after %slot
      %is_null = OpPtrEqual %bool %held %null
      %sum = OpIAdd %uint %value %distance
      %result = OpSelect %uint %is_null %0 %sum
      OpStore %slot %result
      OpReturn)",
                      .declarations = R"(
      %holder_type = OpTypePointer Function %word
      %null = OpConstantNull %word
      %stepper = OpTypeFunction %word %word)",
                      .functions = R"(
      %Next = OpFunction %word None %stepper
      %pointer = OpFunctionParameter %word
      %start = OpLabel
      %next = OpPtrAccessChain %word %pointer %1
      OpReturnValue %next
      OpFunctionEnd)"};
  EXPECT_EQ(Execute(Assemble(module), {0, 0, 0, 0, 10, 20, 30}), (Words{25, 24, 34, 33, 10, 20, 30}));
}

// Lane N puts N + 5 in element N of a shared array, and then reads the first element or, if N is odd, its neighbour.
Words ReadNeighbours(std::string_view annotations, std::string_view variable, std::string_view indices) {
  const std::string body = fmt::format(R"(
      %own = OpAccessChain %shared_word %shared {0} %lane
      %start = OpAccessChain %shared_word %shared {0} %0
      %value = OpIAdd %uint %lane %5
      OpStore %own %value
      OpControlBarrier %2 %2 %shared_order
      %odd = OpBitwiseAnd %uint %lane %1
      %next = OpPtrAccessChain %shared_word %start %odd
      %seen = OpLoad %uint %next
      OpStore %slot %seen
      OpReturn)",
                                       indices);
  const std::string declarations = fmt::format(R"(
      %shared_order = OpConstant %uint 264
      %row = OpTypeArray %uint %4
      %holder = OpTypeStruct %row
      %shared_word = OpTypePointer Workgroup %uint
      %shared_type = OpTypePointer Workgroup {}
      %shared = OpVariable %shared_type Workgroup)",
                                               variable);
  return Execute(Assemble({.body = body,
                           .declarations = declarations,
                           .annotations = annotations,
                           .capabilities = "OpCapability WorkgroupMemoryExplicitLayoutKHR",
                           .interface = "%shared"}),
                 Words(4));
}

TEST(Memory, IgnoresTheLayoutOfWorkgroupMemoryThatIsNoBlock) {
  const Words expected = {5, 6, 5, 6};
  EXPECT_EQ(ReadNeighbours("OpDecorate %shared_word ArrayStride 8", "%row", ""), expected);
  EXPECT_EQ(ReadNeighbours("OpDecorate %row ArrayStride 16", "%row", ""), expected);
  EXPECT_EQ(ReadNeighbours("OpDecorate %row ArrayStride 2  OpMemberDecorate %holder 0 Offset 3", "%holder", "%0"),
            expected);
}

TEST(Memory, HeedsTheLayoutOfAWorkgroupBlock) {
  // The pointer steps over two elements of the array at a time.
  constexpr std::string_view kBlock = R"(
      OpDecorate %holder Block
      OpMemberDecorate %holder 0 Offset 0
      OpDecorate %row ArrayStride 8
      OpDecorate %shared_word ArrayStride 16)";
  EXPECT_EQ(ReadNeighbours(kBlock, "%holder", "%0"), (Words{5, 7, 5, 7}));
}

TEST(Memory, AnOrderingAtomicIsFenced) {
  const auto fences = [](uint32_t semantics) {
    const std::string body = fmt::format("%old = OpAtomicIIncrement %uint %slot %1 %{}\n OpReturn", semantics);
    return CountOps(TranslateValid(Assemble({.body = body})), ir::Op::kBarrier);
  };
  EXPECT_EQ(fences(0), 0);
  EXPECT_EQ(fences(4), 1);
  EXPECT_EQ(fences(8), 2);
}

TEST(Memory, ACopyHeedsTheMemoryOperandsOfItsSource) {
  const auto access_of_load = [](std::string_view operands) {
    const std::string body =
        fmt::format("%first = OpAccessChain %word %data %0 %0\n OpCopyMemory %first %slot {}\n OpReturn", operands);
    const ir::Shader shader = TranslateValid(Assemble({.body = body}));
    const std::vector<ir::InstrId> instrs = AllInstrs(shader);
    const auto is_load = [&](ir::InstrId instr) { return shader[instr].op == ir::Op::kLoadDeref; };
    return shader[*std::ranges::find_if(instrs, is_load)].attrs.access;
  };
  EXPECT_EQ(access_of_load(""), ir::Access::kPlain);
  EXPECT_EQ(access_of_load("Aligned 1 None"), ir::Access::kPlain);
  EXPECT_EQ(access_of_load("Volatile"), ir::Access::kVolatile);
  EXPECT_EQ(access_of_load("None Volatile"), ir::Access::kVolatile);
  EXPECT_EQ(access_of_load("Aligned 4 Volatile"), ir::Access::kVolatile);
}

TEST(Interface, FragmentVariablesLieAtTheirLocations) {
  const ir::Shader shader = TranslateValid(Compile(R"(#version 450
      layout(location = 1) in Block { flat dvec3 wide; noperspective mat2 matrix; layout(location = 9) float last; } block;
      layout(location = 0, component = 2) in vec2 unused;
      layout(location = 0, index = 1) out vec4 color;
      void main() { color = vec4(block.last); gl_FragDepth = 0; })",
                                                   Stage::kFragment));
  EXPECT_EQ(Named(shader, "block.0").offset, LocationOffset(1));
  EXPECT_EQ(Named(shader, "block.0").interpolation, ir::Interpolation::kFlat);
  EXPECT_EQ(Named(shader, "block.1").offset, LocationOffset(3));
  EXPECT_EQ(Named(shader, "block.1").interpolation, ir::Interpolation::kNoPerspective);
  EXPECT_EQ(shader[Named(shader, "block.1").type].stride, 16);
  EXPECT_EQ(Named(shader, "block.2").offset, LocationOffset(9));
  EXPECT_EQ(Named(shader, "unused").offset, LocationOffset(0, 2));
  EXPECT_EQ(Named(shader, "color").offset, LocationOffset(kSecondSourceLocation));
  EXPECT_EQ(Named(shader, "gl_FragDepth").offset, slot::kFragDepth);
}

TEST(Interface, TessellationControlHasVerticesAndPatches) {
  const ir::Shader shader = TranslateValid(Compile(R"(#version 450
      layout(vertices = 3) out;
      layout(location = 0) out vec2 corner[];
      layout(location = 1) patch out float weights[2];
      void main() {
        corner[gl_InvocationID] = gl_in[gl_InvocationID].gl_Position.xy;
        gl_TessLevelInner[1] = weights[1];
      })",
                                                   Stage::kTessControl));
  EXPECT_EQ(shader.info.output_vertices, 3);
  EXPECT_EQ(Named(shader, "gl_InvocationID").mode, ir::Mode::kInput);
  EXPECT_EQ(Named(shader, "gl_in.1").mode, ir::Mode::kVertexInput);
  EXPECT_EQ(Named(shader, "gl_in.1").offset, slot::kPointSize);
  EXPECT_EQ(Named(shader, "corner").mode, ir::Mode::kVertexOutput);
  EXPECT_TRUE(shader[Named(shader, "corner").type].is_leaf());
  EXPECT_EQ(Named(shader, "weights").mode, ir::Mode::kPatchOutput);
  EXPECT_EQ(Named(shader, "gl_TessLevelInner").mode, ir::Mode::kPatchOutput);
}

TEST(Interface, RecordsFeedbackAndPrintFormats) {
  const ir::Shader shader = TranslateValid(Compile(R"(#version 450
      #extension GL_EXT_debug_printf : require
      layout(location = 2, xfb_buffer = 1, xfb_stride = 32, xfb_offset = 8) out vec2 pairs[2];
      void main() { debugPrintfEXT("%v2f %f", pairs[0], 1.0lf); })",
                                                   Stage::kVertex));
  const std::vector<ir::FeedbackOutput> feedback = {{LocationOffset(2), 8, 0, 1, 8, 32},
                                                    {LocationOffset(3), 8, 0, 1, 16, 32}};
  EXPECT_EQ(shader.info.feedback, feedback);
  ASSERT_EQ(shader.info.print_formats.size(), 1);
  EXPECT_EQ(shader.info.print_formats[0].text, "%v2f %f");
  EXPECT_EQ(CountOps(shader, ir::Op::kPrint), 5);
}

TEST(Interface, DescribesImagesAndPassesArraysOfThem) {
  const ir::Shader shader = TranslateValid(Compile(R"(#version 450
      layout(set = 1, binding = 2) uniform texture2D maps[3];
      layout(binding = 3) uniform samplerShadow comparer;
      layout(binding = 4, r32i) uniform iimageCubeArray counts;
      layout(binding = 5, input_attachment_index = 0) uniform usubpassInputMS earlier;
      layout(location = 0) out vec4 color;
      vec4 Shadows(texture2D all[3], int which) {
        const ivec2 kOffsets[4] = {ivec2(0), ivec2(1), ivec2(2), ivec2(3)};
        return textureGatherOffsets(sampler2DShadow(all[which], comparer), vec2(0), 0.5, kOffsets);
      }
      void main() { color = Shadows(maps, imageAtomicAdd(counts, ivec3(0), 1)) + subpassLoad(earlier, 1); })",
                                                   Stage::kFragment));
  const ir::Variable& maps = Named(shader, "maps");
  EXPECT_EQ(std::tuple(maps.set, maps.binding, maps.count, maps.depth, maps.sampler), std::tuple(1, 2, 3, true, false));
  EXPECT_TRUE(Named(shader, "comparer").sampler);
  const ir::Variable& counts = Named(shader, "counts");
  EXPECT_EQ(std::tuple(counts.dim, counts.arrayed, counts.texel, counts.format),
            std::tuple(ImageDim::kCube, true, TexelKind::kInt, Format{99}));
  EXPECT_EQ(Named(shader, "earlier").usage, ir::ImageUsage::kAttachment);
  EXPECT_EQ(Named(shader, "FragCoord").offset, slot::kPosition);
  EXPECT_EQ(CountOps(shader, ir::Op::kTexGather), 4);
}

}  // namespace
}  // namespace shrike::testing
