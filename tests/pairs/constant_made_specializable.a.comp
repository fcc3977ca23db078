#version 450
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { uint v[]; };
const uint STEP = 4u;
void main() {
  uint i = gl_GlobalInvocationID.x;
  v[i] = v[i] * STEP + STEP;
}
