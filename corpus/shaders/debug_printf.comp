#version 460
// Debug printf with no arguments, scalars and vectors, under divergence.
#extension GL_EXT_debug_printf : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Source { uvec4 source[32]; };
layout(binding = 1) writeonly buffer Result { uvec4 result[32]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  uvec4 v = source[id];
  debugPrintfEXT("start");
  for (uint i = 0u; i < (v.x & 3u); i++) debugPrintfEXT("round %u of %d", i, int(v.x & 3u));
  if ((v.y & 1u) != 0u) debugPrintfEXT("%v2u and %f", v.zw, float(v.y & 255u));
  result[id] = v + 1u;
}
