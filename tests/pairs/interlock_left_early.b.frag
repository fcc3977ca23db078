#version 460
#extension GL_ARB_fragment_shader_interlock : require
layout(pixel_interlock_ordered) in;
layout(binding = 0, r32ui) uniform coherent uimage2D picture;
layout(location = 0) flat in uint color;

void main() {
  const ivec2 pixel = ivec2(gl_FragCoord.xy);
  beginInvocationInterlockARB();
  const uvec4 old = imageLoad(picture, pixel);
  endInvocationInterlockARB();
  imageStore(picture, pixel, old * 3u + color);
}
