#version 450
layout(local_size_x = 32) in;
struct Item {
  double x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  double x = items[i].x, y = items[i].y, z = items[i].z;
  items[i].r = double(unpackHalf2x16(packHalf2x16(vec2(x * y + 0.1lf))).x);
  items[i].tag = i;
}
