#version 460
// Loads of what was just stored, stores that are overwritten, and neighbouring words, around branches and a barrier.
layout(local_size_x = 4) in;
struct Cell { uint a, b, c, d; };
layout(binding = 0) buffer Cells { Cell cells[]; };
shared Cell tiles[5];

void main() {
  const uint i = gl_LocalInvocationIndex;
  const uint g = gl_GlobalInvocationID.x;
  tiles[i + 1].a = 0;
  tiles[i + 1].b = cells[g].a + cells[g].b;
  if ((cells[g].c & 1) != 0) tiles[i + 1].a = cells[g].d; else tiles[i + 1].a = tiles[i + 1].b;
  cells[g].d = 1;
  for (uint k = 0; k < (tiles[i + 1].a & 3); k++) tiles[i + 1].b += k;
  cells[g].d = tiles[i + 1].a;
  barrier();
  cells[g].a = tiles[(i ^ 1) + 1].b;
  cells[g].b = cells[g].a * tiles[(i ^ 2) + 1].a;
}
