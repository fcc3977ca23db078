#version 460
// A reduction in workgroup memory across two subgroups, with a barrier in a loop and in a call.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[64]; };
shared uint sums[64];

void wait() {
  memoryBarrierShared();
  barrier();
}

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  sums[id] = data[id];
  for (uint reach = 32u; reach > 0u; reach >>= 1) {
    wait();
    if (id < reach) sums[id] += sums[id + reach];
  }
  barrier();
  data[id] = sums[0] - sums[63u - id];
}
