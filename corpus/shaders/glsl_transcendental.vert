#version 460
// GLSL.std.450: angles, exponentials and roots, inside their domains.
layout(location = 0) in ivec4 n;
layout(location = 0) out vec4 results[6];

void main() {
  vec4 unit = vec4((n & 255) - 128) / 160.0;
  vec4 positive = vec4(n & 255) / 32.0 + 1.25;
  results[0] = vec4(sin(unit.x), cos(unit.y), tan(unit.z), radians(positive.w));
  results[1] = vec4(asin(unit.x), acos(unit.y), atan(unit.z), atan(unit.w, positive.x));
  results[2] = vec4(sinh(unit.x), cosh(unit.y), tanh(unit.z), degrees(unit.w));
  results[3] = vec4(asinh(unit.x), acosh(positive.y), atanh(unit.z), pow(positive.w, unit.x));
  results[4] = vec4(exp(unit.x), exp2(unit.y), log(positive.z), log2(positive.w));
  results[5] = vec4(sqrt(positive.xy), inversesqrt(positive.zw));
}
