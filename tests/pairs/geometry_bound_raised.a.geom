#version 450
layout(points, invocations = 2) in;
layout(points, max_vertices = 1) out;
layout(location = 0, stream = 0) out vec4 tint;
void main() { tint = gl_in[0].gl_Position; EmitVertex(); }
