#version 460
// Fetches inside the queried sizes, multisampled images, and LOD queries.
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform isampler3D volume;
layout(binding = 2) uniform sampler2DMSArray samples;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(location = 0) flat in uvec4 n;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 results[3];
layout(location = 3) out ivec4 integers[2];

void main() {
  int level = int(n.w % uint(textureQueryLevels(plane)));
  results[0] = texelFetchOffset(plane, ivec2(n.xy % uvec2(textureSize(plane, level))) - 1, level, ivec2(1));
  results[1] = texelFetch(samples, ivec3(n.xyz % uvec3(textureSize(samples))), int(n.w % uint(textureSamples(samples))));
  results[2] = textureQueryLod(plane, uv).xyxy;
  integers[0] = texelFetch(volume, ivec3(n.xyz % uvec3(textureSize(volume, 0))), 0);
  integers[1] = ivec4(textureSize(cubes, 0), level);
}
