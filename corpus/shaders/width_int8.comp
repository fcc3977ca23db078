#version 460
// 8-bit integers: arithmetic, conversions, packing, and three storage classes.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(push_constant) uniform Push { int8_t bias; };
layout(binding = 0) uniform Table { u8vec4 mask; };
layout(binding = 1) buffer Data { i8vec4 signed_data[8]; u8vec3 unsigned_data[8]; uint8_t single[8]; ivec2 wide[8]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  i8vec4 s = signed_data[id];
  u8vec3 u = unsigned_data[id];
  signed_data[id] = i8vec4(s.x * s.y + bias, s.z >> (s.w & int8_t(7)), max(s.x, s.w), s.y / int8_t(3));
  unsigned_data[id] = u8vec3(u.x - u.y, u.y % (u.z | uint8_t(1)), min(u.x, u.z)) & mask.xyz;
  single[id] = uint8_t(wide[id].x) + unpack8(uint(wide[id].y)).z;
  wide[id] = ivec2(pack32(s), s.x < s.y ? int(s.z) : int(u.z));
}
