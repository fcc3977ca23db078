#version 460
// Explicit LOD and gradients, integer images, and a separate image and sampler passed to a function.
layout(binding = 0) uniform texture2D plane;
layout(binding = 1) uniform sampler filtering;
layout(binding = 2) uniform isampler1DArray lines;
layout(binding = 3) uniform usampler3D volume;
layout(binding = 4) uniform samplerCube cube;
layout(location = 0) in uvec4 n;
layout(location = 0) out vec4 results[3];
layout(location = 3) out ivec4 integers;

vec4 level(texture2D image, sampler how, vec2 uv, float lod) { return textureLod(sampler2D(image, how), uv, lod); }

void main() {
  vec4 p = (vec4(n & 63u) + 0.25) / 32.0;
  results[0] = level(plane, filtering, p.xy, p.z);
  results[1] = textureGradOffset(sampler2D(plane, filtering), p.xy, p.zw / 4.0, vec2(0.0, 0.125), ivec2(-1, 3));
  results[2] = textureGrad(cube, p.xyz - 1.0, vec3(0.25, 0.0, 0.0), p.wzy / 8.0);
  integers = textureLodOffset(lines, p.xy, 1.0, 2) + ivec4(textureProjLod(volume, vec4(p.xyz, 2.0), 0.0));
}
