#version 450
layout(local_size_x = 32) in;
struct Item {
  uint x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
layout(binding = 1) readonly buffer Table { uint table[4]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint x = items[i].x, y = items[i].y, z = items[i].z;
  uint k = i & 7u;
  if (k < 4u) items[i].r = table[k];
  items[i].tag = i;
}
