#version 450
layout(triangles, fractional_odd_spacing, cw) in;
layout(location = 0) in vec4 shift[];
void main() { gl_Position = gl_in[0].gl_Position + shift[0]; }
