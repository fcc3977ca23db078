#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Items { float items[32], others[32]; };
void main() {
  uint i = gl_LocalInvocationID.x;
  float x = items[i];
  precise float sum = x + 1.0;
  items[i] = sum;
  if (false) others[i] = x * 3.0 + 2.0;
}
