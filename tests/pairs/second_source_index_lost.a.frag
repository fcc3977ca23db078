#version 450
layout(location = 0) in vec4 tint;
layout(location = 0, index = 0) out vec4 ink;
layout(location = 0, index = 1) out vec4 weight;
void main() { ink = tint; weight = tint.aaaa; }
