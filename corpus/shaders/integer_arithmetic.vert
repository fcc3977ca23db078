#version 460
// Division, remainders, shifts, comparisons and the extended operations.
layout(location = 0) in ivec4 a;
layout(location = 1) in uvec4 b;
layout(location = 0) out ivec4 signed_results[4];
layout(location = 4) out uvec4 unsigned_results[4];

void main() {
  int divisor = (a.y | 1) == -1 ? 3 : a.y | 1;
  signed_results[0] = ivec4(a.x / divisor, (a.x & 0xffff) % ((a.y & 255) + 1), a.z / 7, a.w / -8);
  signed_results[1] = ivec4(abs(a.x >> 1), sign(a.y), min(a.z, a.w), clamp(a.x, -9, max(a.y, 9)));
  signed_results[2] = ivec4(a.x >> (b.x & 31u), a.y << (b.y & 31u), -a.z * a.w, ~a.x);
  imulExtended(a.xy, a.zw, signed_results[3].xy, signed_results[3].zw);
  unsigned_results[0] = uvec4(b.x / (b.y | 1u), b.x % (b.z | 1u), b.z / 10u, b.w % 16u);
  unsigned_results[1] = uvec4(min(b.x, b.y), clamp(b.z, 3u, max(b.w, 3u)), b.x >> (b.y & 31u), any(lessThan(b, b.yzwx)));
  uint carry, borrow;
  unsigned_results[2].xy = uvec2(uaddCarry(b.x, b.y, carry), usubBorrow(b.z, b.w, borrow));
  unsigned_results[2].zw = uvec2(carry, borrow);
  umulExtended(b.xy, b.zw, unsigned_results[3].xy, unsigned_results[3].zw);
}
