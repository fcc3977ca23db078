#version 450
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 32) in;
struct Item {
  int x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
spirv_instruction(id = 138) int srem(int a, int b);  // OpSRem
void main() {
  uint i = gl_GlobalInvocationID.x;
  int x = items[i].x, y = items[i].y, z = items[i].z;
  int a = (x & 255) - 100;
  items[i].r = a - a / 7 * 7;
  items[i].tag = i;
}
