#version 450
layout(location = 1) in vec2 at;
layout(location = 2) flat in vec4 tint;
layout(location = 0) out vec4 ink;
void main() { ink = tint + at.xyxy; }
