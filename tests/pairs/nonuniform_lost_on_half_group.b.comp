#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { uint v[]; };
layout(binding = 0) readonly buffer I { uint w; } src[4];
layout(push_constant) uniform P { uint base; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  v[i] = src[((i >> 4) & 3u)].w;
}
