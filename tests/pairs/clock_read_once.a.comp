#version 460
#extension GL_ARB_shader_clock : require
#extension GL_EXT_shader_realtime_clock : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uvec4 data[]; };

void main() {
  const uint own = gl_GlobalInvocationID.x;
  const uvec2 start = clock2x32ARB();
  data[own].xy = data[own].xy * 3u + 1u;
  data[own].zw = uvec2(clock2x32ARB().x - start.x, clockRealtime2x32EXT().y);
}
