#version 450
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 32) in;
struct Item {
  float x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
// RoundingModeRTZ
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4468], 4463, 32);
void main() {
  uint i = gl_GlobalInvocationID.x;
  float x = items[i].x, y = items[i].y, z = items[i].z;
  uint odd = 0x1000003u + 4u * i;
  items[i].r = float(odd + 1u);
  items[i].tag = i;
}
