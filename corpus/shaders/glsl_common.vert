#version 460
// GLSL.std.450: rounding, ranges, blends, and taking floats apart.
layout(location = 0) in vec4 a;
layout(location = 1) in int n;
layout(location = 0) out vec4 results[5];
layout(location = 5) out ivec2 exponents;

void main() {
  results[0] = vec4(floor(a.x), ceil(a.y), trunc(a.z), roundEven(a.w));
  results[1] = vec4(round(a.x), fract(a.y), sign(a.z), abs(a.w));
  results[2] = vec4(min(a.x, a.y), max(a.z, a.w), clamp(a.x, -1.0, 2.0), step(a.y, a.z));
  results[3] = vec4(mix(a.x, a.y, 0.25), smoothstep(-2.0, 2.0, a.z), fma(a.x, a.y, a.z), ldexp(a.w, (n & 7) - 4));
  float whole;
  results[4].xyz = vec3(modf(a.x, whole), frexp(a.yz, exponents));
  results[4].w = whole;
}
