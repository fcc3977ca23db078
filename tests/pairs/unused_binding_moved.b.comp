#version 450
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { uint v[]; };
layout(binding = 2) uniform U { uint w; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  v[i] = i;
}
