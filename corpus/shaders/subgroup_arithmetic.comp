#version 460
// Reductions and scans of integers, floats and Booleans, under divergence.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 40) in;
layout(binding = 0) buffer Data { uint source[40]; uvec4 result[40][3]; vec4 real[40]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uint v = source[id];
  result[id][0] = uvec4(subgroupAdd(v), subgroupInclusiveMul(v | 1u), subgroupExclusiveMin(v), subgroupMax(v));
  if ((v & 3u) == 1u) return;
  result[id][1] = uvec4(subgroupInclusiveAnd(v | 0xff00u), subgroupExclusiveOr(v), subgroupXor(v), subgroupMin(int(v)));
  result[id][2] = uvec4(subgroupExclusiveMax(int(v)), subgroupAnd(v > 1u), subgroupInclusiveOr(v == 2u), subgroupExclusiveXor(v > 7u));
  float f = float(v & 15u) * 0.5;
  real[id] = vec4(subgroupExclusiveAdd(f), subgroupMul(f > 5.0 ? 2.0 : 1.0), subgroupInclusiveMin(f), subgroupMax(f));
}
