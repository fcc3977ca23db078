#version 460
// Uniform and storage texel buffers.
layout(local_size_x = 8) in;
layout(binding = 0) uniform samplerBuffer colors;
layout(binding = 1, rgba32f) uniform imageBuffer target;
layout(binding = 2, r32ui) uniform uimageBuffer counts;

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  int id = int(gl_LocalInvocationIndex);
  vec4 color = texelFetch(colors, id % textureSize(colors));
  if (id < imageSize(target)) imageStore(target, id, imageLoad(target, id) + color);
  imageAtomicMax(counts, id / 2 % imageSize(counts), uint(id) << 28);
}
