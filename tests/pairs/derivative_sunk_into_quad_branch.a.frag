#version 450
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 ink;
void main() {
  ink = vec4(0.25);
  bool odd = ((int(gl_FragCoord.x) ^ int(gl_FragCoord.y)) & 2) != 0;
  vec2 slope = dFdxFine(at.xy);
  if (odd) ink.xy = slope;
}
