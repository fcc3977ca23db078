#version 460
// Arrays of buffers, images and samplers, with constant, uniform and non-uniform indices.
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform Table { uvec4 row; } tables[3];
layout(binding = 1) readonly buffer List { uint items[4]; } lists[2];
layout(binding = 2) uniform texture2D images[4];
layout(binding = 3) uniform sampler samplers[2];
layout(set = 1, binding = 0) uniform sampler2D unbounded[];
layout(push_constant) uniform Push { uint choice; };
layout(location = 0) in uvec4 n;
layout(location = 0) out uvec4 integers;
layout(location = 1) out vec4 colors[2];

void main() {
  vec2 uv = (vec2(n.zw & 15u) + 0.25) / 16.0;
  integers = tables[2].row + tables[choice % 3u].row + lists[nonuniformEXT(n.x & 1u)].items[n.y & 3u];
  colors[0] = textureLod(nonuniformEXT(sampler2D(images[n.x & 3u], samplers[n.y & 1u])), uv, 0.0);
  colors[1] = textureLod(unbounded[nonuniformEXT(n.z & 1u)], uv, 0.0);
}
