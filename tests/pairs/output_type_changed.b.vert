#version 450
layout(location = 0) in vec4 p;
layout(location = 0) flat out uvec4 tint;
void main() { gl_Position = p; tint = floatBitsToUint(p * p); }
