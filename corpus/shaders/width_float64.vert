#version 460
// 64-bit floats: arithmetic, conversions, matrices and GLSL.std.450.
layout(binding = 0) uniform Table { dmat2x3 frame; };
layout(location = 0) in dvec3 d;
layout(location = 2) in ivec4 n;
layout(location = 0) out dvec4 results[5];
layout(location = 10) out vec2 narrow;
layout(location = 11) out ivec3 integers;

void main() {
  dvec4 positive = dvec4(n & 1023) / 16.0lf + 1.0lf;
  results[0] = dvec4(frame * d.xy, fma(d.x, d.y, d.z) / positive.x);
  results[1] = dvec4(sqrt(positive.x), inversesqrt(positive.y), length(d), mod(positive.z, 3.0lf));
  results[2] = dvec4(floor(d.x), ceil(d.y), roundEven(d.z), fract(positive.w));
  results[3] = dvec4(min(d.x, d.y), mix(d.y, d.z, 0.25lf), sign(d.z), packDouble2x32(uvec2(n.x, 0x40080000u)));
  int exponent;
  results[4] = dvec4(inverse(dmat2(positive.x, 0.5lf, 0.25lf, positive.y))[0], frexp(positive.z, exponent), ldexp(d.x, n.y & 7));
  narrow = vec2(d.x, positive.y / 3.0lf);
  integers = ivec3(positive.z, unpackDouble2x32(d.y).y, exponent);
}
