#version 450
layout(local_size_x = 32) in;
struct Item {
  uint x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
shared uint sum;
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint x = items[i].x, y = items[i].y, z = items[i].z;
  if (gl_LocalInvocationIndex == 0u) sum = 0u;
  barrier();
  atomicAdd(sum, x);
  barrier();
  items[i].r = sum;
  items[i].tag = i;
}
