#version 460
// Depth comparison with implicit and explicit LOD, projection and gathering.
layout(binding = 0) uniform sampler2DShadow plane;
layout(binding = 1) uniform sampler2DArrayShadow planes;
layout(binding = 2) uniform samplerCubeShadow cube;
layout(binding = 3) uniform samplerCubeArrayShadow cubes;
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 results[3];

void main() {
  vec3 direction = vec3(abs(p.x) + 0.5, p.yz);
  results[0] = vec4(texture(plane, p.xyz), textureLod(plane, p.xyz, 1.0), textureProj(plane, vec4(p.xyz, 2.0)),
                    textureProjLod(plane, vec4(p.xyz, 4.0), 0.0));
  results[1] = vec4(texture(planes, p), textureGrad(planes, p, vec2(0.25), vec2(0.0)), texture(cube, vec4(direction, p.w)),
                    texture(cubes, vec4(direction, 1.0), p.w));
  results[2] = textureGather(plane, p.xy, p.z);
}
