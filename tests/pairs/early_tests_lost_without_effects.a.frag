#version 450
layout(early_fragment_tests) in;
layout(location = 0) in vec3 tint;
layout(location = 0) out vec3 ink;
void main() { ink = tint; }
