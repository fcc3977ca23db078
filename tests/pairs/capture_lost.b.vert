#version 450
layout(location = 0) in vec4 p;
layout(location = 0) out vec2 pair[2];
void main() { pair[0] = p.xy; pair[1] = p.zw; }
