#version 450
layout(local_size_x = 32) in;
struct Item {
  uint x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint x = items[i].x, y = items[i].y, z = items[i].z;
  uint high = 0u;
  uint word = (high << 16) | (x & 0xffffu);
  items[i].r = (word & 0xffffu) + high * 0u + (high & 0u);
  items[i].tag = i;
}
