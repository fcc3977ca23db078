#version 460
// Loads and stores on storage images of several shapes and formats.
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0, rgba8) uniform image2D plane;
layout(binding = 1, rg16f) uniform readonly image3D volume;
layout(binding = 2, rgba16i) uniform iimage1DArray lines;
layout(binding = 3, r11f_g11f_b10f) uniform readonly imageCube cube;
layout(binding = 4) uniform writeonly image2DArray formatless;
layout(binding = 5, rgba32f) uniform image2DMS samples;

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  ivec2 at = ivec2(gl_LocalInvocationID.xy);
  vec4 color = imageLoad(volume, at.xyx % imageSize(volume)) + imageLoad(cube, ivec3(at % imageSize(cube), 4));
  if (all(lessThan(at, imageSize(plane)))) imageStore(plane, at, imageLoad(plane, at).wzyx);
  if (all(lessThan(at, imageSize(lines)))) imageStore(lines, at, imageLoad(lines, at) / 2);
  if (all(lessThan(at, imageSize(formatless).xy))) imageStore(formatless, ivec3(at, 0), color);
  if (all(lessThan(at, imageSize(samples)))) {
    imageStore(samples, at, imageSamples(samples) - 1, imageLoad(samples, at, 0) + color);
  }
}
