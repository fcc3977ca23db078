#version 450
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { uint v[]; };
layout(binding = 0) buffer S { coherent uint flag; uint plain; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  v[i] = plain; atomicAdd(flag, 1u);
}
