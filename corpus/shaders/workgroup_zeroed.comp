#version 460
// Workgroup memory with a null initializer.
#extension GL_EXT_null_initializer : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uvec2 data[8]; };
struct Cell { uint value; bool written; };
shared Cell cells[8] = {};

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  if ((data[id].x & 1u) != 0u) cells[id] = Cell(data[id].y, true);
  barrier();
  data[id] = uvec2(cells[7u - id].value, cells[7u - id].written);
}
