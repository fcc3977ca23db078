#version 460
// Whole structures copied between layouts, row-major stores, and a runtime array's length.
layout(local_size_x = 4) in;
struct Record { vec3 position; uint tag; mat2x3 frame; ivec2 pair[2]; };
layout(binding = 0, std140) readonly buffer Source { Record source[4]; };
layout(binding = 1, std430, row_major) buffer Target { uint lengths[4]; Record target[]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  lengths[id] = target.length();
  if (id >= target.length()) return;
  target[id] = source[3u - id];
  target[id].frame[source[id].tag & 1u] = source[id].position;
  target[id].pair[id & 1u].y += 1;
}
