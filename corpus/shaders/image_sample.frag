#version 460
// Implicit-LOD sampling of each kind of image, with bias, offsets and projection.
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler2D plane;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform sampler2DArray planes;
layout(binding = 5) uniform samplerCubeArray cubes;
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 results[7];

void main() {
  vec3 direction = vec3(p.xy, abs(p.z) + 0.5);
  results[0] = texture(line, p.x);
  results[1] = textureOffset(plane, p.xy, ivec2(1, -2), 0.5);
  results[2] = texture(volume, p.xyz);
  results[3] = texture(cube, direction);
  results[4] = texture(planes, p.xyz);
  results[5] = texture(cubes, vec4(direction, p.w));
  results[6] = textureProj(plane, direction);
}
