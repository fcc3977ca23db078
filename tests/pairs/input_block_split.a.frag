#version 450
layout(location = 1) in Varyings { vec2 at; flat vec4 tint; } v;
layout(location = 0) out vec4 ink;
void main() { ink = v.tint + v.at.xyxy; }
