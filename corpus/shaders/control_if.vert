#version 460
// Nested and chained conditions, short circuits and early returns.
layout(location = 0) in ivec4 a;
layout(location = 0) out ivec4 result;

void main() {
  result = a;
  if ((a.x & 1) != 0) {
    if (a.y > a.z) result.x += 3; else result.y -= a.w;
  } else if ((a.x & 2) != 0 && ++result.z > 0) {
    result.w = a.y < 0 ? a.z : -a.z;
  } else if ((a.y & 1) == 0 || --result.w < 5) {
    return;
  }
  result ^= result.yzwx;
}
