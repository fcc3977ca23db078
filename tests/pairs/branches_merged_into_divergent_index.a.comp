#version 450
layout(local_size_x = 32) in;
struct Item {
  uint x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
layout(binding = 1) readonly buffer Source { uint word; } sources[4];
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint x = items[i].x, y = items[i].y, z = items[i].z;
  if ((i & 1u) == 0u) items[i].r = sources[0].word;
  else items[i].r = sources[1].word;
  items[i].tag = i;
}
