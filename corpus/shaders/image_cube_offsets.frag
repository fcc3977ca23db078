#version 460
// Cubes with each kind of LOD, offsets in fetches and gathers near and far, and gradients of zero.
layout(binding = 0) uniform samplerCube cube;
layout(binding = 1) uniform samplerCubeArray cubes;
layout(binding = 2) uniform sampler2D plane;
layout(location = 0) in vec4 p;
layout(location = 1) flat in ivec2 n;
layout(location = 0) out vec4 results[7];

void main() {
  results[0] = texture(cube, p.xyz);
  results[1] = textureLod(cubes, p, 1.25);
  results[2] = textureGrad(cube, p.wzy, vec3(0.125, 0.0, 0.25), p.xyz);
  results[3] = textureGatherOffset(plane, p.xy, (n & 7) - 4);
  results[4] = textureGatherOffset(plane, p.zw * 256.0, ivec2(-7, 5), 1);
  results[5] = texelFetchOffset(plane, (n & 1) + 1, 0, ivec2(-1, 1));
  results[6] = textureGrad(plane, p.xy, vec2(0.0), vec2(0.0));
}
