#version 460
// Every kind of loop, with break and continue at two levels.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Source { uvec4 source[32]; };
layout(binding = 1) writeonly buffer Result { uvec4 result[32]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uvec4 v = source[id];
  for (uint i = 0u; i < (v.x & 7u); i++) {
    if (((v.y >> i) & 1u) != 0u) continue;
    uint j = 0u;
    while (true) {
      if (j++ >= (v.y & 3u)) break;
      if (j == i) continue;
      v.z += i * j;
    }
    if ((v.z & 15u) == 9u) break;
  }
  uint rounds = v.y & 3u;
  do {
    v.w = v.w * 3u + 1u;
    if ((v.w & 2u) != 0u) continue;
    v.w >>= 1;
  } while (rounds-- > 0u);
  result[id] = v;
}
