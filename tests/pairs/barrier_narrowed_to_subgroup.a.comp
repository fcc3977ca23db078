#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 64) in;
struct Item {
  uint x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
shared uint tile[64];
void main() {
  uint i = gl_GlobalInvocationID.x;
  uint x = items[i].x, y = items[i].y, z = items[i].z;
  uint lane = gl_LocalInvocationIndex;
  tile[lane] = x;
  barrier();
  items[i].r = tile[63u - lane];
  items[i].tag = i;
}
