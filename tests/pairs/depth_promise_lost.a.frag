#version 450
layout(depth_greater) out float gl_FragDepth;
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 ink;
void main() { ink = tint; gl_FragDepth = tint.x; }
