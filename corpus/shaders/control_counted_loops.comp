#version 450
// Loops with known counts and bounds, invariant code, and ifs that can merge.
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint words[8]; };

void main() {
  uint lane = gl_LocalInvocationIndex;
  uint x = words[lane];
  uint sum = 0;
  uint parts[3];
  for (int i = 0; i < 3; ++i) parts[i] = x >> i;
  for (uint i = 0; i < min(lane, 3u); ++i) sum += parts[i] * (x + 5u);
  for (uint bit = 8; bit != 0; bit >>= 1) {
    if ((x & bit) != 0) continue;
    if (lane == bit) break;
    sum += bit;
  }
  int left = 2;
  do {
    for (int j = 0; j <= left; ++j) sum = sum * 3u + lane;
  } while (--left > 0);

  bool low = lane < 4;
  if (low) words[lane] = sum; else sum ^= x;
  if (low) sum += words[lane]; else words[lane] = 1;
  if (lane > 1) {
    if (lane != 5) words[lane] += sum;
  }
}
