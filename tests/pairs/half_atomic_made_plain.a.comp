#version 460
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { float16_t least[2]; float16_t sums[]; };

void main() {
  const uint own = gl_GlobalInvocationID.x;
  const float16_t old = atomicAdd(sums[own], float16_t(own));
  atomicMin(least[own & 1u], old);
}
