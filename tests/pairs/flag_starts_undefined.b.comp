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
  bool large;
  if (x > 3u) large = true;
  items[i].r = large ? y + 1u : y;
  items[i].tag = i;
}
