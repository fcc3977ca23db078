#version 450
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { uint v[]; };
layout(binding = 0, r32ui) uniform uimage2D board;
layout(binding = 2) buffer R { uint ready; };
void main() {
  if (atomicOr(ready, 0u) == 1u) return;
  memoryBarrier();
  uint i = gl_GlobalInvocationID.x;
  v[i] = imageLoad(board, ivec2(0)).x;
}
