#version 460
// The built-ins of a fragment shader, and dual-source outputs.
in float gl_ClipDistance[2];
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 second;

void main() {
  color = gl_FrontFacing ? gl_FragCoord : vec4(gl_PointCoord, gl_SamplePosition);
  second = vec4(gl_PrimitiveID & 255, gl_Layer + gl_ViewportIndex, gl_ClipDistance[gl_SampleID & 1], gl_HelperInvocation);
  gl_FragDepth = gl_FragCoord.z * 0.5;
  gl_SampleMask[0] = gl_SampleMaskIn[0] | 2;
}
