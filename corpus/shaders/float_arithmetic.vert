#version 460
// Basic arithmetic, comparisons and conversions, with and without contraction.
layout(location = 0) in vec4 a;
layout(location = 1) in ivec4 n;
layout(location = 0) out vec4 results[3];
layout(location = 3) out ivec4 integers;

void main() {
  precise float exact = a.x * a.y + a.z - a.w;
  results[0] = vec4(exact, a.x * a.y + a.z, -a.x / (abs(a.y) + 1.0), mod(a.z, 4.0));
  results[1] = vec4(n.xy, uvec2(n.zw)) * 0.5;
  results[2] = mix(a, a.wzyx, lessThan(a, a.yzwx));
  vec2 small = vec2(n.xy & 1023) * 0.375;
  integers = ivec4(small.x - 100.0, uint(small.y), isnan(a.x) || isinf(a.y), floatBitsToInt(a.z));
}
