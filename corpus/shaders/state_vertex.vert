#version 460
// Attributes of each type with gaps between them, and a position to clip.
layout(push_constant) uniform Push { vec4 shift; };
layout(location = 1) in vec4 position;
layout(location = 3) in ivec3 signs;
layout(location = 4) in uvec2 n;
layout(location = 6) in vec4 weights[2];
layout(location = 2) out vec4 weight;
layout(location = 5) out ivec4 numbers[2];

void main() {
  gl_Position = position + shift;
  weight = weights[gl_VertexIndex & 1];
  numbers[n.x & 1] = ivec4(signs, n.y);
  numbers[~n.x & 1] = signs.zyxx;
}
