#version 460
// A histogram in workgroup memory.
layout(local_size_x = 48) in;
layout(binding = 0) buffer Data { uint data[48]; };
shared uint bins[4];
shared int largest;

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  if (id < 4u) bins[id] = 0u;
  if (id == 47u) largest = -5;
  barrier();
  atomicAdd(bins[data[id] & 3u], 1u);
  atomicMax(largest, int(data[id]));
  barrier();
  data[id] = bins[id & 3u] + uint(largest);
}
