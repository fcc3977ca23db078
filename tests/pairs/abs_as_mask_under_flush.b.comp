#version 450
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 32) in;
struct Item {
  float x, y, z, r;
  uint tag;
};
layout(binding = 0) buffer Items { Item items[]; };
// DenormFlushToZero
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4465], 4460, 32);
void main() {
  uint i = gl_GlobalInvocationID.x;
  float x = items[i].x, y = items[i].y, z = items[i].z;
  items[i].r = uintBitsToFloat(floatBitsToUint(x) & 0x7fffffffu);
  items[i].tag = i;
}
