#version 460
// Values that a loop swaps, carries and leaves behind, with constant and varying trip counts.
layout(location = 0) in uvec4 a;
layout(location = 0) out uvec4 result;

void main() {
  uint x = a.x, y = a.y, last = 0u;
  bool odd = false;
  for (int i = 0; i < 4; i++) {
    uint old = x;
    x = y;
    y = old + (a.z ^ a.w);
  }
  for (uint i = 9u; i > (a.z & 7u); i -= 2u) {
    last = x;
    x += i;
    odd = !odd;
    if (i < 3u) break;
  }
  result = uvec4(x, y, last, odd);
}
