#version 460
// GLSL.std.450 on 16-bit floats.
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in ivec4 n;
layout(location = 0) out f16vec4 results[7];

void main() {
  f16vec4 unit = f16vec4((n & 63) - 32) / 64.0hf;
  f16vec4 positive = f16vec4(n & 63) / 8.0hf + 1.25hf;
  results[0] = f16vec4(sin(unit.x), cos(unit.y), atan(unit.z), asin(unit.w));
  results[1] = f16vec4(exp(unit.x), log2(positive.y), pow(positive.z, unit.w), tanh(unit.x));
  results[2] = f16vec4(sqrt(positive.x), inversesqrt(positive.y), length(positive), distance(unit.xy, positive.zw));
  results[3] = f16vec4(floor(positive.x), roundEven(positive.y), fract(positive.z), mod(positive.w, 1.5hf));
  results[4] = f16vec4(mix(unit.x, unit.y, unit.z), smoothstep(-1.0hf, 1.0hf, unit.w), clamp(unit.xy, 0.0hf, 0.25hf));
  results[5] = f16vec4(cross(unit.xyz, normalize(positive.xyz)), determinant(f16mat2(positive)));
  int exponent;
  float16_t whole;
  results[6].xy = f16vec2(frexp(positive.x, exponent), modf(positive.y, whole));
  results[6].zw = f16vec2(ldexp(unit.x, exponent), whole);
}
