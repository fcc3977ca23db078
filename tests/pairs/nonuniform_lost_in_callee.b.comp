#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { uint v[]; };
layout(binding = 0) readonly buffer I { uint w; } src[4];
layout(push_constant) uniform P { uint base; };
uint Fetch(uint k) { return src[(k & 3u)].w; }
void main() {
  uint i = gl_GlobalInvocationID.x;
  v[i] = Fetch(i);
}
