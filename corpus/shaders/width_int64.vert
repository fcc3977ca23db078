#version 460
// 64-bit integers.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) uniform Table { int64_t bias; };
layout(location = 0) in uvec4 words;
layout(location = 1) in i64vec2 s;
layout(location = 0) out u64vec4 unsigned_result;
layout(location = 2) out i64vec4 signed_result;
layout(location = 4) out uvec2 narrow;
layout(location = 5) out vec2 real;

void main() {
  uint64_t a = pack64(words.xy), b = pack64(words.zw);
  unsigned_result = u64vec4(a * b + a, a / (b | 1ul), a % 1000003ul, (a << (words.x & 63u)) ^ (b >> (words.y & 63u)));
  signed_result = i64vec4(s.x - s.y * bias, s.x / ((s.y & 0xffffffffffl) + 1l), s.y >> (words.z & 63u),
                          min(abs(s.x >> 1), int64_t(int(words.w))) * sign(s.y));
  narrow = unpack32(a < b ? a : ~b).yx;
  real = vec2(s.x, a);
}
