#version 460
// Gathers of each component, with constant, varying and four offsets.
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform usampler2DArray planes;
layout(binding = 2) uniform samplerCube cube;
layout(location = 0) in ivec4 n;
layout(location = 0) out vec4 results[4];
layout(location = 4) out uvec4 integers;

void main() {
  vec3 p = (vec3(n.xyz & 63) + 0.25) / 32.0;
  results[0] = textureGather(plane, p.xy);
  results[1] = textureGatherOffset(plane, p.xy, (n.zw & 7) - 4, 1);
  results[2] = textureGatherOffsets(plane, p.xy, ivec2[](ivec2(0, 1), ivec2(-2, 0), ivec2(3, 3), ivec2(1, -1)), 2);
  results[3] = textureGather(cube, p - 1.0, 3);
  integers = textureGatherOffset(planes, p, ivec2(1, 0), 1);
}
