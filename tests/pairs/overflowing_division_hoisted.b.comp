#version 450
layout(local_size_x = 32) in;
struct Item {
  int x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  int x = items[i].x, y = items[i].y, z = items[i].z;
  int divisor = y | 1;
  int quotient = x / divisor;
  if (divisor != -1) items[i].r = quotient;
  items[i].tag = i;
}
