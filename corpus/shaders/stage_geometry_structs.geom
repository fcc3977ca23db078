#version 460
// Emits from a function and a loop, of an array of structs, with outputs that are overwritten and read back.
layout(points) in;
layout(line_strip, max_vertices = 4) out;
layout(location = 0) in ivec4 n[];
layout(location = 0) out ivec4 color;
struct Stop { ivec4 color; int weights[2]; };

void Emit(int weight) {
  color *= weight;
  EmitVertex();
}

void main() {
  Stop stops[2];
  for (int i = 0; i < 4; i++) {
    stops[i & 1].color = n[0] + i;
    stops[i & 1].weights[i >> 1] = n[0][i];
  }
  for (int i = 0; i <= (n[0].x & 3); i++) {
    color = ivec4(0);
    color = stops[i >> 1].color;
    Emit(stops[i & 1].weights[n[0].y & 1]);
  }
}
