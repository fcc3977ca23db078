#version 460
// Subgroup operations on 8-, 16- and 64-bit values.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(local_size_x = 12) in;
layout(binding = 0) buffer Data { uint64_t wide[12]; ivec4 narrow[12]; double real[12]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uint64_t v = wide[id];
  wide[id] = subgroupInclusiveAdd(v) ^ subgroupBroadcastFirst(v);
  narrow[id] = ivec4(subgroupExclusiveMin(int8_t(v)), subgroupAdd(uint16_t(v)), subgroupMax(float16_t(uint(v) & 255u)),
                     subgroupAllEqual(v >> 63));
  real[id] = subgroupExclusiveAdd(double(uint(v)));
}
