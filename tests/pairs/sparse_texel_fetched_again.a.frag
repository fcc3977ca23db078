#version 460
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) flat in ivec2 place;
layout(location = 0) out vec4 color;

void main() {
  vec4 texel;
  const int code = sparseTexelFetchARB(picture, place & 1, 0, texel);
  color = sparseTexelsResidentARB(code) ? texel : vec4(0.5);
}
