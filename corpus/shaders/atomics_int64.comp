#version 460
// Atomics on 64-bit integers.
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint64_t sum; int64_t low; uint64_t cells[8]; uint64_t before[8]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uint64_t v = before[id];
  atomicAdd(sum, v);
  atomicMin(low, int64_t(v));
  before[id] = atomicExchange(cells[id], v & 0x100000001ul);
  before[id] ^= atomicCompSwap(cells[id], 1ul, v);
}
