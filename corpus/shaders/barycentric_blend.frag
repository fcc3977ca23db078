#version 460
#extension GL_EXT_fragment_shader_barycentric : require
layout(location = 0) pervertexEXT in vec2 corner[3];
layout(location = 0) out vec4 color;

void main() {
  const vec3 weight = gl_BaryCoordEXT;
  color = vec4(weight.x * corner[0] + weight.y * corner[1] + weight.z * corner[2], gl_BaryCoordNoPerspEXT.xy);
}
