#version 460
// 16-bit integers, in stage inputs and outputs too.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) uniform Table { u16vec2 steps; };
layout(location = 0) in i16vec4 s;
layout(location = 1) in u16vec4 u;
layout(location = 0) out i16vec4 signed_result;
layout(location = 1) out u16vec4 unsigned_result;
layout(location = 2) out ivec3 wide;
layout(location = 3) out vec2 real;

void main() {
  signed_result = i16vec4(s.x * s.y - s.z, s.w >> (u.x & 15us), clamp(s.x, -300s, 300s), abs(s.y / 5s) * sign(s.z));
  unsigned_result = u16vec4(u.xy + steps, u.z / (u.w | 1us), max(u.x, u.y) << (u.z & 15us));
  wide = ivec3(pack32(s.xy), s.z, u.w > u.x ? uint(u.y) : 0u);
  real = vec2(s.x, u.x);
}
