#version 450
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 32) in;
layout(binding = 1) buffer O { uint v[]; };
layout(constant_id = 1) const uint64_t STEP = 4ul;
void main() {
  uint i = gl_GlobalInvocationID.x;
  v[i] += uint(STEP);
}
