#version 450
layout(location = 0) centroid in vec4 tint;
layout(location = 0) out vec4 ink;
void main() { ink = tint; }
