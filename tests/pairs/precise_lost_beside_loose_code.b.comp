#version 450
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { float v[]; };
layout(binding = 0) readonly buffer I { vec4 e[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 p = e[i];
  float t = sqrt(abs(p.w)) * p.z + 1.0;
  float s = p.x * p.y - p.z;
  v[2u * i] = s;
  v[2u * i + 1u] = t;
}
