#version 460
// 16-bit floats: arithmetic, conversions, matrices and storage.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) uniform Table { f16mat2 twist; float16_t bias; };
layout(location = 0) in f16vec4 h;
layout(location = 1) flat in ivec2 n;
layout(location = 0) out f16vec4 result;
layout(location = 1) out vec4 wide;
layout(location = 2) out uvec2 bits;

void main() {
  f16vec2 small = f16vec2(n & 63) * 0.25hf;
  result = f16vec4(twist * h.xy + bias, h.z / (small.x + 1.0hf), h.w < h.x ? fma(h.x, h.y, h.z) : -h.w);
  wide = vec4(h.xy, dot(small, h.zw), float16_t(float(n.x & 0xffff) / 3.0));
  bits = uvec2(packFloat2x16(small), uint16_t(small.y));
}
