#version 460
// A geometry shader with several invocations, input blocks, and a varying number of strips.
layout(triangles, invocations = 2) in;
layout(triangle_strip, max_vertices = 6) out;
layout(location = 0) in Vertex { vec2 uv; flat uint flags; } vertices[];
layout(location = 0) out vec2 uv;

void main() {
  for (int strip = 0; strip < 2; strip++) {
    if (strip == 1 && (vertices[gl_InvocationID & 1].flags & 1u) != 0u) return;
    for (int i = 0; i < 3; i++) {
      gl_Position = gl_in[i].gl_Position + float(strip);
      gl_PrimitiveID = gl_PrimitiveIDIn;
      gl_Layer = gl_InvocationID;
      gl_ViewportIndex = strip;
      uv = vertices[(i + strip) % 3].uv;
      EmitVertex();
    }
    EndPrimitive();
  }
}
