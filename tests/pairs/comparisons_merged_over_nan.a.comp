#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer B { uint v[]; };
layout(binding = 1) buffer C { uint plain[]; };
shared bool below[32];
void main() {
  uint i = gl_GlobalInvocationID.x, lane = gl_LocalInvocationIndex;
  float x = float(v[i] & 3u), limit = uintBitsToFloat(v[i] | 0x7fc00000u);
  below[lane] = x < limit;
  bool small = x < 2.0;
  bool under = below[lane];
  v[i] = uint(small || under);
  plain[i] += i;
}
