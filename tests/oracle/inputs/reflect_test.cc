#include "oracle/inputs/reflect.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "oracle/inputs/make_case.h"
#include "runtime/image/format.h"
#include "runtime/source/shader_file.h"

namespace shrike::oracle {
namespace {

using enum DataType::Kind;

Interface ReflectGlsl(const std::string& extension, const std::string& body) {
  const std::string text = "#version 460\n" + body;
  return Reflect(LoadShaderFile("test." + extension, AsBytes(text)).value().at(0)).value();
}

const ResourceNeed& Binding(const Interface& interface, uint32_t binding) {
  const auto found = std::ranges::find(interface.resources, binding, &ResourceNeed::binding);
  return interface.resources.at(found - interface.resources.begin());
}

TEST(ReflectTest, ReadsBufferLayouts) {
  const Interface interface = ReflectGlsl("comp", R"(
      layout(local_size_x = 4, local_size_y = 2) in;
      layout(set = 1, binding = 2) buffer B { int i; layout(row_major) mat2x3 m; vec3 tail[]; } b[3];
      void main() { b[b[0].i].tail[0] = b[1].m[0]; })");
  EXPECT_THAT(interface.workgroup_size, ::testing::ElementsAre(4, 2, 1));
  EXPECT_EQ(interface.index_limit, 3);
  const ResourceNeed& need = Binding(interface, 2);
  EXPECT_EQ(need.set, 1);
  EXPECT_EQ(need.count, 3);
  const std::vector<DataField>& fields = interface.types[need.buffer.value()].fields;
  const auto shape = [&](const DataField& field) {
    const DataType& type = interface.types[field.type];
    return std::tuple(field.offset, type.kind, type.count, type.stride);
  };
  EXPECT_EQ(shape(fields.at(0)), std::tuple(0, kInt, 1, 0));
  EXPECT_EQ(shape(fields.at(1)), std::tuple(8, kMatrix, 3, 8));
  EXPECT_EQ(shape(fields.at(2)), std::tuple(32, kArray, 0, 16));
}

TEST(ReflectTest, ALoopCounterSetsNoIndexLimit) {
  const Interface interface = ReflectGlsl("comp", R"(
      layout(binding = 0) buffer B { int a[2]; };
      void main() { for (int i = 0; i < 2; ++i) a[i] += i; })");
  EXPECT_EQ(interface.index_limit, 0);
}

TEST(ReflectTest, ReadsImagesAndFragmentInputs) {
  const Interface interface = ReflectGlsl("frag", R"(
      layout(binding = 0) uniform textureCubeArray shadow;
      layout(binding = 1) uniform samplerShadow compare;
      layout(binding = 2, rg16i) uniform iimage3D volume;
      layout(binding = 3, input_attachment_index = 0) uniform subpassInputMS attachment;
      layout(location = 1, component = 2) flat in float depth;
      layout(location = 0) out vec4 color;
      void main() {
        color = texture(samplerCubeArrayShadow(shadow, compare), vec4(1), depth) + imageLoad(volume, ivec3(0)) +
                subpassLoad(attachment, 1);
      })");
  const ImageNeed& shadow = Binding(interface, 0).image.value();
  EXPECT_TRUE(shadow.depth && shadow.arrayed && shadow.dim == ImageDim::kCube);
  EXPECT_TRUE(Binding(interface, 1).sampler);
  EXPECT_EQ(Binding(interface, 2).image->format, image::FindFormat("R16G16_SINT")->format);
  EXPECT_TRUE(Binding(interface, 3).image->input_attachment && Binding(interface, 3).image->multisampled);
  ASSERT_EQ(interface.inputs.size(), 1);
  EXPECT_EQ(interface.inputs[0].offset, LocationOffset(1, 2));
  EXPECT_TRUE(interface.inputs[0].flat);
  EXPECT_FALSE(interface.prints);
}

TEST(ReflectTest, ReadsPrimitives) {
  const Interface interface = ReflectGlsl("geom", R"(
      #extension GL_EXT_debug_printf : require
      layout(lines_adjacency, invocations = 2) in;
      layout(points, max_vertices = 5) out;
      layout(location = 3) out vec2 uv;
      void main() { uv = gl_in[3].gl_Position.xy; debugPrintfEXT("%f", uv.x); EmitVertex(); })");
  const Case launch = MakeCase(interface, 0, InputStyle::kOneInvocation).value();
  EXPECT_EQ(launch.invocations, 2);
  EXPECT_EQ(launch.vertices_per_primitive, 4);
  EXPECT_EQ(launch.max_emitted_vertices, 5);
  EXPECT_EQ(launch.emitted->stride, LocationOffset(4));
  EXPECT_TRUE(launch.print_log);
}

TEST(ReflectTest, IntegersThatBecomePointersAreAddresses) {
  const Interface interface = ReflectGlsl("comp", R"(
      #extension GL_EXT_buffer_reference : require
      #extension GL_EXT_buffer_reference_uvec2 : require
      layout(buffer_reference) buffer Node;
      layout(buffer_reference) buffer Node { Node next; float values[40]; };
      layout(push_constant) uniform P { uvec2 address; };
      void main() { Node(address).next.values[39] = 1; })");
  const Case launch = MakeCase(interface, 0, InputStyle::kSmall).value();
  const auto follow = [&](const Bytes& from) { return launch.contents.at((LoadBits(from, 0, 8) >> 32) - 1); };
  EXPECT_GE(follow(follow(launch.contents[launch.push_constants.value()])).size(), 8 + 40 * 4);
}

}  // namespace
}  // namespace shrike::oracle
