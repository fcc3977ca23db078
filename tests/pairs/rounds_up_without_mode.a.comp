#version 450
layout(local_size_x = 32) in;
struct Item {
  float x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  float x = items[i].x, y = items[i].y, z = items[i].z;
  uint odd = 0x1000001u + 4u * i;
  items[i].r = float(odd);
  items[i].tag = i;
}
