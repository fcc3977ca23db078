#version 310 es
// RelaxedPrecision on floats, integers, inputs and outputs.
precision mediump float;
precision mediump int;
layout(location = 0) in vec4 color;
layout(location = 1) flat in int level;
layout(location = 0) out vec4 shaded;
layout(location = 1) out int doubled;

void main() {
  highp float scale = float(level & 7) * 0.125;
  lowp vec4 unit = clamp(color, 0.0, 1.0);
  shaded = unit * scale + vec4(dot(unit.xyz, vec3(0.25)));
  doubled = (level & 255) * 2;
}
