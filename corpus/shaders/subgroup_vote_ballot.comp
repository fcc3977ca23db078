#version 460
// Votes, ballots, broadcasts and masks, on a partial subgroup and under divergence.
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 40) in;
layout(binding = 0) buffer Data { uint source[40]; uvec4 result[40][4]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uint v = source[id];
  uint lane = gl_SubgroupInvocationID;
  uvec4 odd = subgroupBallot((v & 1u) != 0u || lane == 2u || gl_SubgroupSize < 4u);
  result[id][0] = uvec4(subgroupBallotBitCount(odd), subgroupBallotInclusiveBitCount(odd),
                        subgroupBallotExclusiveBitCount(odd), subgroupBallotBitExtract(odd, lane ^ 1u));
  result[id][1] = uvec4(subgroupBallotFindLSB(odd), subgroupBallotFindMSB(odd), subgroupInverseBallot(odd),
                        subgroupBroadcast(v, 0u) + gl_SubgroupID + gl_NumSubgroups);
  result[id][2] = uvec4(gl_SubgroupEqMask.x ^ gl_SubgroupGeMask.x, gl_SubgroupGtMask.x, gl_SubgroupLeMask.x, gl_SubgroupLtMask.x);
  subgroupBarrier();
  if ((v & 6u) != 0u) {
    result[id][3] = uvec4(subgroupElect(), uint(subgroupAll(v > 3u)) + 2u * uint(subgroupAny(v == 2u)),
                          subgroupAllEqual(v & 2u), subgroupBroadcastFirst(v));
  }
}
