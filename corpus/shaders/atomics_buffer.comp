#version 460
// Every integer atomic on a buffer: shared counters whose order does not matter, and private cells.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Source { uvec2 source[16]; };
layout(binding = 1) buffer Totals { uint sum, both, either, parity, low, high; int signed_low, signed_high; };
layout(binding = 2) buffer Cells { uint cells[16]; uvec3 before[16]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uvec2 v = source[id];
  atomicAdd(sum, v.x);
  atomicAnd(both, v.x | v.y);
  atomicOr(either, v.x & v.y);
  atomicXor(parity, v.y);
  atomicMin(low, v.x);
  atomicMax(high, v.x);
  atomicMin(signed_low, int(v.y));
  atomicMax(signed_high, int(v.y));
  before[id].x = atomicExchange(cells[id], v.x & 1u);
  before[id].y = atomicCompSwap(cells[id], v.y & 1u, 77u);
  before[id].z = atomicAdd(cells[id], 1u);
}
