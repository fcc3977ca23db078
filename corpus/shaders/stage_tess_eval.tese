#version 460
// A tessellation evaluation shader with per-vertex and per-patch inputs.
layout(triangles, fractional_odd_spacing, cw) in;
layout(location = 0) in vec2 uvs[];
layout(location = 1) patch in vec4 lift;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 levels;

void main() {
  gl_Position = lift;
  uv = vec2(0.0);
  for (int i = 0; i < min(gl_PatchVerticesIn, 3); i++) {
    gl_Position += gl_TessCoord[i] * gl_in[i].gl_Position;
    uv += gl_TessCoord[i] * uvs[i];
  }
  levels = vec3(gl_TessLevelOuter[gl_PrimitiveID & 3], gl_TessLevelInner[0], gl_TessLevelInner[1]);
}
