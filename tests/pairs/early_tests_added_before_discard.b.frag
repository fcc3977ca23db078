#version 450
layout(early_fragment_tests) in;
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 ink;
void main() { if (tint.a < 0.5) discard; ink = tint; }
