#version 460
// Workgroup blocks with explicit layouts, which alias each other.
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uvec2 data[8]; };
shared Words { uvec2 words[8]; };
shared Halves { layout(offset = 4) uint16_t halves[30]; };
shared Bytes { uint8_t bytes[64]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  words[id] = data[id];
  barrier();
  data[id] = uvec2(halves[data[id].x % 30u], bytes[data[id].y & 63u]);
}
