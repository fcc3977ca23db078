#version 460
// Two vertex streams, captured by transform feedback.
layout(lines_adjacency) in;
layout(points, max_vertices = 4) out;
layout(location = 0) in int keys[];
layout(location = 0, stream = 0, xfb_buffer = 0, xfb_offset = 0) out int even;
layout(location = 1, stream = 1, xfb_buffer = 1, xfb_offset = 4) out int odd;

void main() {
  for (int i = 0; i < 4; i++) {
    if ((keys[i] & 1) == 0) {
      even = keys[i];
      EmitStreamVertex(0);
    } else {
      odd = keys[i] + i;
      EmitStreamVertex(1);
      EndStreamPrimitive(1);
    }
  }
}
