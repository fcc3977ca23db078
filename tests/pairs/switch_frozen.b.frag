#version 450
layout(constant_id = 0) const bool GREY = false;
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 ink;
void main() { ink = tint; }
