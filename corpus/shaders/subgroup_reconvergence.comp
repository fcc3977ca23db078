#version 460
// Maximal reconvergence: which lanes are together in a loop, at its break, and after it.
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { uvec4 data[32]; };

void main() [[maximally_reconverges]] {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uint key = data[id].x & 3u;
  uvec4 seen = uvec4(0);
  for (uint turn = 0u; turn < 4u; turn++) {
    seen.x += subgroupBallot(true).x;
    if (subgroupBroadcastFirst(key) == key) {
      seen.y = subgroupBallot(true).x;
      break;
    }
    if ((id & 1u) != 0u) continue;
    seen.z ^= subgroupBallot(true).x;
  }
  seen.w = subgroupBallot(true).x;
  data[id] = seen;
}
