#version 460
#extension GL_EXT_fragment_shading_rate : require
layout(location = 0) in vec4 position;

void main() {
  gl_Position = position;
  gl_PrimitiveShadingRateEXT = position.z > 0.5 ? gl_ShadingRateFlag2VerticalPixelsEXT : 0;
}
