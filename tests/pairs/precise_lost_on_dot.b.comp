#version 450
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { float v[]; };
layout(binding = 0) readonly buffer I { vec4 e[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 p = e[i];
  float s = dot(p.xy, p.zw);
  v[i] = s;
}
