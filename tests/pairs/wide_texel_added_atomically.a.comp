#version 460
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 4) in;
layout(binding = 0, r64ui) uniform u64image2D nearest;
layout(binding = 1, r64i) uniform i64image2D counts;
layout(binding = 2) readonly buffer Depths { uint depths[]; };

void main() {
  const ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (gl_WorkGroupID.z != 0u) return;
  imageAtomicMax(nearest, pixel / 2, uint64_t(depths[pixel.x]) << 32 | uint64_t(pixel.x));
  imageStore(counts, pixel, imageLoad(counts, pixel) - 0x100000001l);
}
