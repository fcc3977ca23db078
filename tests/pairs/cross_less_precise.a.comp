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
  items[i].r = cross(vec3(x, y, z), vec3(0.3, 0.5, 0.7)).x;
  items[i].tag = i;
}
