#version 450
layout(location = 0) in vec4 p;
layout(xfb_buffer = 0, xfb_stride = 32) out;
layout(location = 0, xfb_offset = 0) out vec2 pair[2];
void main() { pair[0] = p.xy; pair[1] = p.zw; }
