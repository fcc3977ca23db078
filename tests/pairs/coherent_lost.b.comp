#version 450
layout(local_size_x = 32) in;
struct Item {
  uint x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
layout(binding = 1) buffer Mail { uint mail[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint x = items[i].x, y = items[i].y, z = items[i].z;
  mail[i] = x;
  memoryBarrierBuffer();
  barrier();
  items[i].r = mail[i ^ 1u];
  items[i].tag = i;
}
