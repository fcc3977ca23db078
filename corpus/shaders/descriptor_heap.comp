#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;
layout(descriptor_heap) buffer Words { uint words[]; } buffers[];

void main() {
  const uint own = gl_GlobalInvocationID.x;
  buffers[0].words[own] = buffers[1].words[own] * 3u;
}
