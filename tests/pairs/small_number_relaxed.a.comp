#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { float v[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  v[i] = float(i * 0u) + 0.25;
}
