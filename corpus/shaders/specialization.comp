#version 460
// Specialization constants, operations on them, and the sizes that they give.
layout(local_size_x_id = 0, local_size_x = 8) in;
layout(constant_id = 1) const int kCount = 3;
layout(constant_id = 2) const bool kFlip = true;
layout(constant_id = 3) const float kScale = 1.5;
const int kLength = (kCount & 3) * 2 + 1;
const ivec2 kPair = ivec2(kLength, kFlip ? -kCount : kCount << 2);
layout(binding = 0) buffer Data { ivec2 data[8]; float scaled[8]; };

void main() {
  uint id = gl_LocalInvocationIndex;
  if (gl_WorkGroupID != uvec3(0) || id >= 8u) return;
  int table[kLength];
  for (int i = 0; i < kLength; i++) table[i] = data[id].x * i;
  data[id] = kPair.yx + table[id % uint(kLength)] + int(gl_WorkGroupSize.x);
  scaled[id] *= kScale;
}
