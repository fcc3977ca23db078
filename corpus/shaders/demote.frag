#version 460
// A demoted invocation still feeds derivatives; a terminated one ends.
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
layout(location = 0) in float value;
layout(location = 0) out vec2 result;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  if ((pixel.x + pixel.y) % 3 == 0) demote;
  float marked = helperInvocationEXT() ? value + 8.0 : value;
  result = vec2(dFdxFine(marked), dFdyFine(marked));
  if (pixel.x % 5 == 4) terminateInvocation;
  result *= 2.0;
}
