#version 460
// Atomics on storage images.
layout(local_size_x = 8) in;
layout(binding = 0, r32ui) uniform uimage2D sums;
layout(binding = 1, r32i) uniform iimage3D lows;
layout(binding = 2, r32ui) uniform uimage1D cells;
layout(binding = 3) buffer Data { uvec4 data[8]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  int id = int(gl_LocalInvocationIndex);
  uvec4 v = data[id];
  imageAtomicAdd(sums, ivec2(v.xy % uvec2(imageSize(sums))), v.z);
  imageAtomicMin(lows, ivec3(v.xyz % uvec3(imageSize(lows))), int(v.w));
  if (id >= imageSize(cells)) return;
  data[id].x = imageAtomicExchange(cells, id, v.x & 1u);
  data[id].y = imageAtomicCompSwap(cells, id, v.y & 1u, v.z);
  data[id].z = imageAtomicXor(cells, id, v.w);
  data[id].w = imageAtomicOr(cells, id, 4u);
}
