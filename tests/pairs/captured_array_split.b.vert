#version 450
layout(location = 0) in vec4 p;
layout(xfb_buffer = 0, xfb_stride = 32) out;
layout(location = 0, xfb_offset = 0) out vec2 first;
layout(location = 1, xfb_offset = 8) out vec2 second;
void main() { first = p.xy; second = p.zw; }
