#version 450
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 ink;
layout(location = 1) flat in int kind;
void main() {
  ink = vec4(0.25);
  vec2 slope = dFdxFine(at.xy);
  if (kind > 2) ink.xy = slope;
}
