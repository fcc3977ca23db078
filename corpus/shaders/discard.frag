#version 460
// Discards in a loop and in a call.
layout(location = 0) flat in uvec2 n;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 result;

float checked(uint bits) {
  if ((bits & 15u) == 3u) discard;
  return float(bits & 3u);
}

void main() {
  result = color;
  for (uint i = 0u; i < (n.x & 3u); i++) {
    if (((n.y >> i) & 7u) == 7u) discard;
    result[i] += checked(n.y + i);
  }
}
