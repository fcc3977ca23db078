#version 460
// Fine, coarse and unspecified derivatives, also after a divergent branch has merged.
layout(location = 0) in vec2 uv;
layout(location = 0) out vec3 results[3];

void main() {
  float v = uv.x;
  if (gl_FragCoord.x > gl_FragCoord.y) v += uv.y;
  results[0] = vec3(dFdx(v), dFdy(v), fwidth(v));
  results[1] = vec3(dFdxFine(v), dFdyFine(v), fwidthFine(v));
  results[2] = vec3(dFdxCoarse(uv.y), dFdyCoarse(uv.y), fwidthCoarse(uv.y));
}
