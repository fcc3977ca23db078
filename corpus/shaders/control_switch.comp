#version 460
// Fall-through, a default in the middle, shared labels, and exits from a switch inside a loop.
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Source { uvec4 source[32]; };
layout(binding = 1) writeonly buffer Result { uvec4 result[32]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uvec4 v = source[id];
  for (uint i = 0u; i < 3u; i++) {
    switch ((v.x >> (3u * i)) & 7u) {
      case 0u:
        v.y += 1u;
      case 1u:
      case 5u:
        v.y *= 3u;
        if ((v.z & 1u) != 0u) break;
        v.z += 7u;
      default:
        v.w ^= v.y;
      case 2u:
        v.z--;
        break;
      case 3u:
        continue;
      case 4u:
        switch (v.y & 1u) {
          case 0u:
            result[id] = v.wzyx;
            return;
        }
    }
    v.w += i;
  }
  result[id] = v;
}
