#version 460
// Shuffles, rotations and clustered reductions.
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_rotate : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uint source[32]; uvec4 result[32][3]; };

void main() {
  if (gl_WorkGroupID != uvec3(0) || gl_SubgroupSize < 8u || gl_SubgroupSize > 32u) return;
  uint id = gl_LocalInvocationIndex;
  uint v = source[id];
  uint lane = gl_SubgroupInvocationID;
  uint up = subgroupShuffleUp(v, 2u);
  uint down = subgroupShuffleDown(v, 3u);
  result[id][0] = uvec4(subgroupShuffle(v, v % gl_SubgroupSize), subgroupShuffleXor(v, 5u), lane >= 2u ? up : 0u,
                        lane + 3u < gl_SubgroupSize ? down : 0u);
  result[id][1] = uvec4(subgroupClusteredAdd(v, 4u), subgroupClusteredMax(v, 8u), subgroupClusteredXor(v, 2u),
                        subgroupClusteredMul(v, 1u));
  result[id][2] = uvec4(subgroupRotate(v, 3u), subgroupClusteredRotate(v, 1u, 4u), subgroupShuffleXor(bvec2(v & 1u, v & 2u), 1u));
}
