#version 460
// Scalar block layout, with vectors that straddle 16 bytes.
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 8) in;
struct Tight { uint first; uvec3 second; mat3x2 third; };
layout(binding = 0, scalar) uniform Source { uint bias; uvec3 triples[8]; mat3 basis; };
layout(binding = 1, scalar) buffer Target { uint unused; Tight items[8]; };

void main() {
  if (gl_WorkGroupID != uvec3(0)) return;
  uint id = gl_LocalInvocationIndex;
  items[id].second += triples[id ^ 1u] + bias;
  items[id].third[id % 3u] = basis[items[id].first % 3u].zx;
}
