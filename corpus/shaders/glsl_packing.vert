#version 460
// GLSL.std.450: packing and unpacking.
layout(location = 0) in uvec4 words;
layout(location = 0) out uvec4 packed_norms;
layout(location = 1) out uint packed_halves;
layout(location = 2) out vec4 unpacked[4];

void main() {
  vec4 v = (vec4(words & 63u) - 24.0) / 16.0;
  packed_norms = uvec4(packUnorm4x8(v), packSnorm4x8(v), packUnorm2x16(v.xy), packSnorm2x16(v.zw));
  packed_halves = packHalf2x16(v.xw);
  unpacked[0] = unpackUnorm4x8(words.x);
  unpacked[1] = unpackSnorm4x8(words.y);
  unpacked[2] = vec4(unpackUnorm2x16(words.z), unpackSnorm2x16(words.w));
  unpacked[3] = unpackHalf2x16(words.x & 0xbbffbbffu).xyyx;
}
